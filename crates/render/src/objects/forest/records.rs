//! Packs a stand's trees into pages of texels, which `shaders/objects/impostor.wesl` unpacks.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use escarp_material::{Painter, Square, Surface, Swatch};
use escarp_population::{Rectangle, Tree};
use escarp_scene::Box3;
use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};

use super::thinning::place_of;
use crate::objects::cells::luck;

/// As in the shader: the trees in a page, which starts with a header, and the metres that positions are counted in.
pub(super) const PAGE_TREES: usize = 63;
const STEP: f64 = 1.0 / 32.0;
/// Trees are listed in strips of this many metres, so that those of a page stand together.
const STRIP: f64 = 64.0;
/// The ground is painted for the trees on texels of about this many metres.
const GROUND_TEXEL: f64 = 16.0;

/// One texel.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Record {
    /// From the page's corner: east, south and up.
    place: [u16; 3],
    kind: u8,
    yaw: u8,
    /// A logarithm, or 0 where there is no tree.
    scale: u8,
    girth_and_crowding: u8,
    ground_normal: [u8; 2],
    ground_colour: [u8; 3],
    luck: u8,
}

/// Trees that are culled and drawn together.
pub(super) struct Page {
    pub bounds: Box3,
    pub texels: [Record; PAGE_TREES + 1],
}

/// What the terrain looks like from afar, over one stand.
struct Backdrop {
    square: Square,
    texel: DVec2,
    colours: Vec<[u8; 4]>,
    normals: Vec<[u8; 4]>,
}

impl Backdrop {
    fn new(surface: &Surface, swatches: &[Swatch], [min, max]: Rectangle) -> Self {
        let cell = surface.pyramid.cell();
        let level = (GROUND_TEXEL / cell.min_element()).log2().round() as i32;
        let texel = cell * f64::from(level).exp2();
        let [first, last] = [min, max].map(|corner| (corner / texel).floor().as_ivec2());
        let square = Square { level, origin: first, side: (last - first).max_element() as usize + 1 };
        let painter = Painter::new(surface, square);
        // Plain shading has no swatches.
        let colours = if swatches.is_empty() { vec![[0; 4]; square.side.pow(2)] } else { painter.colours(swatches) };
        Self { square, texel, colours, normals: painter.normals(true) }
    }

    fn index(&self, at: DVec2) -> usize {
        let within = ((at / self.texel).as_ivec2() - self.square.origin).as_usizevec2();
        within.y.min(self.square.side - 1) * self.square.side + within.x.min(self.square.side - 1)
    }
}

/// Of the `trees` that stand in a `rectangle`.
pub(super) fn pages(surface: &Surface, swatches: &[Swatch], rectangle: Rectangle, mut trees: Vec<Tree>) -> Vec<Page> {
    if trees.is_empty() {
        return Vec::new();
    }
    let backdrop = Backdrop::new(surface, swatches, rectangle);
    trees.sort_by_cached_key(|tree| {
        let (strip, along) = ((tree.foot.x / STRIP) as i64, tree.foot.z as i64);
        (strip, if strip % 2 == 0 { along } else { -along })
    });
    trees.chunks(PAGE_TREES).map(|trees| page(trees, &backdrop)).collect()
}

fn page(trees: &[Tree], backdrop: &Backdrop) -> Page {
    let corner = trees.iter().map(|tree| tree.foot).fold(DVec3::INFINITY, DVec3::min).floor().as_ivec3();
    let mut texels = [Record::zeroed(); PAGE_TREES + 1];
    texels[0] = bytemuck::cast(corner.extend(0));
    for (index, tree) in trees.iter().enumerate() {
        texels[place_of(index)] = record(tree, corner, backdrop);
    }
    let boxes = trees.iter().map(|tree| tree.sphere.bounds());
    Page { bounds: Box3::around(boxes.flat_map(|bounds| [bounds.min, bounds.max])), texels }
}

fn record(tree: &Tree, corner: IVec3, backdrop: &Backdrop) -> Record {
    let (right, height) = (tree.basis.x_axis, tree.basis.y_axis.length());
    let girth = ((right.length() / height - 0.76) / 0.03).round().clamp(0.0, 15.0) as u8;
    let crowding = (tree.crowding * 10.0).round().min(15.0) as u8;
    let ground = backdrop.index(tree.foot.xz());
    let ([red, green, blue, _], [east, south, ..]) = (backdrop.colours[ground], backdrop.normals[ground]);
    Record {
        place: ((tree.foot - corner.as_dvec3()) / STEP).round().xzy().as_u16vec3().into(),
        kind: tree.kind,
        yaw: ((-right.z).atan2(right.x) / TAU * 256.0).round() as i32 as u8,
        scale: ((height.log2() + 5.0) * 24.0).round().max(1.0) as u8,
        girth_and_crowding: girth | crowding << 4,
        ground_normal: [east, south],
        ground_colour: [red, green, blue],
        luck: (luck(tree.foot.xz()) >> 24) as u8,
    }
}

//! Props' shadows from the sun: two cascaded shadow maps around the eye. The terrain's own shadows are not in them.
//!
//! Each is toroidal, so that as the eye moves only a strip is redrawn, after Acton, "CSM Scrolling" (2012). Props that
//! move, and a game's own casters, have layers apart.

use escarp_population::Seen;
use escarp_quadtree::Selection;
use glam::{UVec2, Vec3, Vec3Swizzles};

use super::Casting;
use super::lattice::{Lattice, MARGIN, TEXELS};
use super::tiles::{Coverage, Redraw, Tiles};
use crate::gpu::texture;
use crate::objects::pipelines::Source;

/// Each cascade's radius, as a share of the range.
const RADII: [f64; CASCADES] = [1.0 / 6.0, 1.0];
const CASCADES: usize = 2;

/// What the shaders need to read one cascade, for positions that are measured from the eye.
#[derive(Clone, Copy)]
pub(in crate::objects) struct SunLookup {
    pub offset: Vec3,
    pub scale: f32,
    pub forward: Vec3,
    /// How many layers there are, of all cascades.
    pub layers: u32,
}

impl SunLookup {
    /// For cascades that serve nothing.
    pub const NONE: [Self; CASCADES] =
        [Self { offset: Vec3::ZERO, scale: 1e6, forward: Vec3::NEG_Y, layers: 0 }; CASCADES];
}

struct Cascade {
    lattice: Option<Lattice>,
    /// Of still props, and of moving ones.
    layers: [Tiles; 2],
}

impl Default for Cascade {
    fn default() -> Self {
        Self { lattice: None, layers: [false, true].map(Tiles::blank) }
    }
}

impl Cascade {
    /// Keeps its lattice if that will do, and otherwise starts afresh.
    fn follow(&mut self, &Selection { origin, settled, .. }: &Selection, half_width: f64, to_sun: Vec3) -> Lattice {
        let lattice = match self.lattice.filter(|lattice| lattice.reaches(origin, half_width, settled)) {
            Some(kept) if !kept.is_behind(to_sun, settled) => return kept,
            Some(old) if !settled => old.turned(origin, to_sun),
            _ => Lattice::new(origin, half_width, to_sun),
        };
        self.layers.iter_mut().for_each(Tiles::forget);
        *self.lattice.insert(lattice)
    }
}

#[derive(Default)]
pub(in crate::objects) struct SunShadows {
    /// Each cascade's still props and then, once any prop has moved, each one's moving props.
    pub maps: Option<wgpu::TextureView>,
    has_moving_layers: bool,
    cascades: [Cascade; CASCADES],
}

impl SunShadows {
    /// Has every map drawn again when it is next needed.
    pub fn forget(&mut self) {
        self.cascades.iter_mut().for_each(|cascade| cascade.lattice = None);
    }

    /// A cascade that ends short of the nearest thing seen is left as it is.
    pub fn update(
        &mut self,
        casting: &mut Casting,
        seen: Seen,
        selection: &Selection,
        to_sun: Vec3,
    ) -> [SunLookup; CASCADES] {
        if !(to_sun.y > 0.0 && (1.0..=1e6).contains(&seen.shadow_range)) {
            return SunLookup::NONE;
        }
        let anything_moves = || seen.population.scene().stamp(0.0, true) != 0 || !casting.own.spheres.is_empty();
        if !self.has_moving_layers && anything_moves() {
            *self = Self { has_moving_layers: true, ..Self::default() };
        }
        let layers = (CASCADES * (1 + usize::from(self.has_moving_layers))) as u32;
        std::array::from_fn(|index| {
            let (radius, eye) = (f64::from(seen.shadow_range) * RADII[index], selection.origin);
            let lattice = match seen.visible.nearest() < radius || casting.own.has_meshes {
                true => self.update_cascade(index, casting, selection, radius * MARGIN, to_sun, layers),
                false => Lattice::new(eye, radius * MARGIN, to_sun),
            };
            let tile = lattice.in_tiles(lattice.to_map(eye).xy()).floor().as_i64vec2();
            let offset = (lattice.lens().as_dmat3() * (eye - lattice.middle_for(tile))).as_vec3();
            SunLookup { offset, scale: lattice.half_width.recip() as f32, forward: -lattice.to_sun, layers }
        })
    }

    fn update_cascade(
        &mut self,
        index: usize,
        casting: &mut Casting,
        selection: &Selection,
        half_width: f64,
        to_sun: Vec3,
        layers: u32,
    ) -> Lattice {
        let cascade = &mut self.cascades[index];
        let lattice = cascade.follow(selection, half_width, to_sun);
        let coverage = Coverage::around(selection.origin, &lattice);
        for (tiles, layer) in cascade.layers.iter_mut().zip((index as u32..layers).step_by(CASCADES)) {
            if let Some(Redraw { is_partial, batches }) = tiles.update(casting, &lattice, coverage, selection.settled) {
                let make = || texture::depth_array(casting.device, "escarp sun shadows", UVec2::splat(TEXELS), layers);
                casting.add_pass(self.maps.get_or_insert_with(make), layer, Source::Sun, is_partial, batches);
            }
        }
        lattice
    }
}

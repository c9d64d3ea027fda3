//! Tiled forward shading, with the tiles laid on the ground: a grid around the eye, whose cells list the lamps that
//! reach them. So sorting out lamps costs the same however many patches and props there are.
//!
//! `shaders/lighting/lamps.wesl` reads it from one table of texels: a header, the cells, the lamps, and the lists.

use escarp_population::Seen;
use escarp_scene::{Box3, Light, SeenLight};
use glam::{DVec3, UVec2, UVec4, Vec2, Vec3, Vec3Swizzles};
use wgpu::TextureFormat;

use super::shadows::{LampLookup, SunLookup};
use crate::gpu::squeeze::squeezed;
use crate::gpu::texture::{self, Region};

/// As in the shader: texels in a row.
const ROW: usize = 512;
/// Cells along a side, for the square root of each lamp, and at most.
const SIDE_A_LAMP: f32 = 4.0;
const LONGEST_SIDE: u32 = 128;
/// With these, the table fits any adapter.
const MOST_LAMPS: usize = 100_000;
const MOST_LISTED: usize = 500_000;
/// The most lamps without shadows that one cell lists.
const MOST_UNSHADOWED: u32 = 1023;
/// The outer share of a spot's angle, over which it fades.
const PENUMBRA: f32 = 0.35;

/// How much of its light a lamp gives when those that go out by day are `turned_up` this far. `None` if it is out.
pub(super) fn share_lit(light: &Light, turned_up: f32) -> Option<f32> {
    Some(if light.shines_by_day { 1.0 } else { turned_up }).filter(|&share| share > 0.0)
}

/// A lamp that is seen.
struct Lamp {
    relative: Vec3,
    /// The squeezed corners of what it lights.
    min: Vec2,
    max: Vec2,
    has_shadows: bool,
    /// The colour and one over the squared range; the cone's axis times its sharpness, and what is added to its cosine;
    /// and how to read its shadows.
    texels: [UVec4; 3],
}

impl Lamp {
    fn new(
        seen: Seen,
        eye: DVec3,
        &SeenLight { id, tight_box }: &SeenLight,
        shadows: Option<LampLookup>,
        turned_up: f32,
    ) -> Option<Self> {
        let light = seen.population.scene().light(id)?;
        let colour = seen.population.lamp(id)?.colour * share_lit(light, turned_up)?;
        let cone = light.cone.map_or(floats(Vec3::ZERO, 1.0), |cone| {
            let sharpness = ((cone.angle * (1.0 - PENUMBRA)).cos() - cone.angle.cos()).max(1e-6).recip();
            floats(cone.direction.normalize() * sharpness, -cone.angle.cos() * sharpness)
        });
        let LampLookup { layers, zoom, near, texel } = shadows.unwrap_or_default();
        let texels = [floats(colour, light.range.powi(-2) as f32), cone, tagged(Vec3::new(zoom, near, texel), layers)];
        let Box3 { min, max } = tight_box;
        let [min, max] = [min, max].map(|corner| squeezed((corner - eye).xz().as_vec2()));
        Some(Self { relative: (light.position - eye).as_vec3(), min, max, has_shadows: shadows.is_some(), texels })
    }
}

fn tagged(vector: Vec3, tag: u32) -> UVec4 {
    glam::UVec3::from_array(vector.to_array().map(f32::to_bits)).extend(tag)
}

fn floats(vector: Vec3, last: f32) -> UVec4 {
    tagged(vector, last.to_bits())
}

/// From squeezed positions to cells. Whatever is outside falls in the border.
#[derive(Clone, Copy)]
struct Layout {
    scale: f32,
    offset: Vec2,
    side: u32,
}

impl Layout {
    const ONE_CELL: Self = Self { scale: 0.0, offset: Vec2::ZERO, side: 1 };

    /// With `inner` cells across all the lamps, and an empty border.
    fn around(lamps: &[Lamp], inner: u32) -> Self {
        let min = lamps.iter().fold(Vec2::INFINITY, |min, lamp| min.min(lamp.min));
        let max = lamps.iter().fold(Vec2::NEG_INFINITY, |max, lamp| max.max(lamp.max));
        let scale = (inner as f32 - 0.1) / (max - min).max_element().max(1e-3);
        Self { scale, offset: 1.05 - min * scale, side: inner + 2 }
    }

    /// The first and the last cell that a lamp reaches, with some room for rounding.
    fn reach(self, lamp: &Lamp) -> [UVec2; 2] {
        let cell =
            |at: Vec2, room: f32| (at * self.scale + self.offset + room).as_uvec2().min(UVec2::splat(self.side - 1));
        [cell(lamp.min, -0.01), cell(lamp.max, 0.01)]
    }

    fn listed(self, lamps: &[Lamp]) -> usize {
        lamps
            .iter()
            .map(|lamp| self.reach(lamp))
            .map(|[first, last]| (last - first + 1).element_product() as usize)
            .sum()
    }

    #[inline]
    fn each_cell(self, lamp: &Lamp, mut visit: impl FnMut(usize)) {
        let [first, last] = self.reach(lamp);
        for row in first.y..last.y + 1 {
            (first.x..last.x + 1).for_each(|column| visit((row * self.side + column) as usize));
        }
    }
}

#[derive(Default)]
pub(super) struct LightGrid {
    lamps: Vec<Lamp>,
    table: Vec<UVec4>,
    texture: Option<wgpu::TextureView>,
}

impl LightGrid {
    /// `shadows` has one for each lamp that is seen, and with none at all, nothing is lit. Unless `is_bounded`, every
    /// lamp falls on everything.
    pub fn build(
        &mut self,
        seen: Seen,
        eye: DVec3,
        sun: [SunLookup; 2],
        shadows: &[Option<LampLookup>],
        turned_up: f32,
        is_bounded: bool,
    ) {
        let lights = seen.visible.lights().iter().zip(shadows);
        self.lamps.clear();
        self.lamps.extend(lights.filter_map(|(light, &shadows)| Lamp::new(seen, eye, light, shadows, turned_up)));
        self.lamps.sort_by_key(|lamp| !lamp.has_shadows);
        self.lamps.truncate(MOST_LAMPS);

        let layout = if is_bounded { self.finest_layout() } else { Layout::ONE_CELL };
        self.table.clear();
        self.table.extend(sun.iter().flat_map(|it| [floats(it.offset, it.scale), tagged(it.forward, it.layers)]));
        self.table.push(tagged(layout.offset.extend(layout.scale), layout.side));
        self.list_lamps(layout);
    }

    fn finest_layout(&self) -> Layout {
        let most = (((self.lamps.len() as f32).sqrt() * SIDE_A_LAMP) as u32).min(LONGEST_SIDE);
        let sides = std::iter::successors(Some(most), |side| Some(side / 2)).take_while(|&side| side > 0);
        let mut layouts = sides.map(|inner| Layout::around(&self.lamps, inner));
        layouts.find(|layout| layout.listed(&self.lamps) <= MOST_LISTED).unwrap_or(Layout::ONE_CELL)
    }

    /// By a counting sort. A cell has where its list starts, where those without shadows do, and where it ends.
    fn list_lamps(&mut self, layout: Layout) {
        let (first_cell, table) = (self.table.len(), &mut self.table);
        let first_lamp = first_cell + layout.side.pow(2) as usize;
        table.resize(first_lamp, UVec4::ZERO);
        for lamp in &self.lamps {
            let count = if lamp.has_shadows { UVec4::X } else { UVec4::Y };
            layout.each_cell(lamp, |cell| table[first_cell + cell] += count);
            table.extend(lamp.texels);
        }
        let mut end = table.len() as u32;
        for cell in &mut table[first_cell..first_lamp] {
            let (first, unshadowed) = (end, end + cell.x);
            end = unshadowed + cell.y.min(MOST_UNSHADOWED);
            // The last says where the next lamp goes.
            *cell = UVec4::new(first, unshadowed, end, first);
        }
        table.resize((end as usize).next_multiple_of(ROW), UVec4::ZERO);
        for (lamp, address) in self.lamps.iter().zip((first_lamp as u32..).step_by(3)) {
            layout.each_cell(lamp, |cell| {
                let UVec4 { z: end, w: next, .. } = table[first_cell + cell];
                if next < end {
                    table[next as usize] = tagged(lamp.relative, address);
                    table[first_cell + cell].w += 1;
                }
            });
        }
    }

    pub fn lamp_count(&self) -> u32 {
        self.lamps.len() as u32
    }

    pub fn upload(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> &wgpu::TextureView {
        let size = UVec2::new(ROW as u32, (self.table.len() / ROW) as u32);
        self.texture.take_if(|view| texture::size(view).y < size.y);
        let view = self.texture.get_or_insert_with(|| {
            let size = size.map(u32::next_power_of_two);
            texture::flat(device, "escarp lamps", size, TextureFormat::Rgba32Uint, texture::SAMPLED)
        });
        texture::write(queue, view, Region::whole(size), &self.table);
        view
    }
}

//! The water pass.

use escarp_material::Surface;
use escarp_shaders::Program;
use escarp_tiles::Cover;
use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::environment::Environment;
use crate::light_map::Lattice;
use crate::pipeline::{self, Recipe, Slot};
use crate::texture::{self, Region};
use crate::{Draw, Targets};

/// As in `shaders/water.wgsl`.
const SPOKES: u32 = 48;
/// Enough to reach 4,000 km.
const RINGS: u32 = 22;
/// Elevation models give the sea a flat floor at its surface, so water is taken to deepen at least this fast.
const LEAST_SHELF_SLOPE: f32 = 0.035;
/// Deeper water looks no different, and a small range keeps the precision of 16 bits.
const DEEPEST: f32 = 200.0;
/// Metres above the water.
const WELL_INLAND: f32 = 20.0;

/// Draws a level sheet of water over the ground, in high dynamic range.
pub struct Water {
    pipeline: wgpu::RenderPipeline,
    depths: wgpu::BindGroup,
}

impl Water {
    /// `None` if the terrain has no water level.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        terrain: &impl AsRef<Surface>,
        targets: Targets,
    ) -> Option<Self> {
        let surface = terrain.as_ref();
        let lattice = Lattice::for_light(&surface.pyramid, device.limits().max_texture_dimension_2d);
        let depths = depths(surface, surface.water_level?, lattice);
        let mut halves = vec![f16::ZERO; depths.len()];
        halves.convert_from_f32_slice(&depths);
        let view =
            texture::flat(device, "escarp water depths", lattice.size, wgpu::TextureFormat::R16Float, texture::SAMPLED);
        texture::write(queue, &view, Region::whole(lattice.size), &halves);

        let groups = [&Environment::layout(device), &pipeline::layout(device, &[Slot::Texture])];
        let mut recipe = Recipe { writes_depth: Some(false), ..Recipe::new(Program::Water, "fragment", &groups) };
        recipe.blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        recipe.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        let depths = pipeline::bind(device, groups[1], [wgpu::BindingResource::TextureView(&view)]);
        Some(Self { pipeline: recipe.build(device, targets), depths })
    }

    /// Blends over what is there, so draw it after the terrain and the sky.
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &draw.environment, &[]);
        pass.set_bind_group(1, &self.depths, &[]);
        pass.draw(0..2 * (SPOKES + 1), 0..RINGS);
    }
}

/// Whether nearly all the map's edge is under water, which should then go on to the horizon.
pub(crate) fn surrounds(surface: &Surface) -> bool {
    let Some(level) = surface.water_level else { return false };
    let lattice = Lattice::within(&surface.pyramid, 129);
    let heights = lattice.heights(&surface.pyramid, f32::MIN);
    let rows = || heights.chunks(lattice.size.x as usize);
    let flanks = rows().flat_map(|row| [&row[0], &row[row.len() - 1]]);
    let edge: Vec<_> = rows().take(1).chain(rows().next_back()).flatten().chain(flanks).collect();
    edge.iter().filter(|&&&height| height < level).count() * 10 >= edge.len() * 9
}

/// Metres of water at each sample; negative on land.
fn depths(surface: &Surface, level: f32, lattice: Lattice) -> Vec<f32> {
    let width = lattice.size.x as usize;
    let mut depths = lattice.heights(&surface.pyramid, level - DEEPEST);
    depths.iter_mut().for_each(|depth| *depth = (level - *depth).clamp(-DEEPEST, DEEPEST));
    let mut shelf: Vec<_> = depths.iter().map(|&depth| if depth > 0.0 { DEEPEST } else { 0.0 }).collect();
    // A chamfer distance from the shore: once from the north-west, and once back.
    let step = lattice.cell.as_vec2() * LEAST_SHELF_SLOPE;
    let diagonal = step.length();
    for _ in 0..2 {
        for start in (width..shelf.len()).step_by(width) {
            let (above, row) = shelf[start - width..start + width].split_at_mut(width);
            for x in 1..width - 1 {
                if row[x] > 0.0 {
                    let corners = above[x - 1].min(above[x + 1]) + diagonal;
                    row[x] = row[x].min(above[x] + step.y).min(corners).min(row[x - 1] + step.x);
                }
            }
            (row[0], row[width - 1]) = (row[0].min(row[1]), row[width - 1].min(row[width - 2]));
        }
        shelf.reverse();
    }
    let deepen = |(depth, shelf): (&mut f32, f32)| *depth = depth.max(shelf - diagonal);
    depths.iter_mut().zip(shelf).filter(|(depth, _)| **depth > 0.0).for_each(deepen);
    // Where land ends at a hole, one can see under it, and the water should go on there.
    if surface.pyramid.bounds().cover >= Cover::Holed {
        depths.iter_mut().filter(|depth| **depth < -WELL_INLAND).for_each(|depth| *depth = WELL_INLAND);
    }
    depths
}

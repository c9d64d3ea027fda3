//! One view's decals, as `shaders/terrain/decals.wesl` reads them: measured from near its eye, and sorted into slabs.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};
use wgpu::BindingResource::{self, Sampler, TextureView};

use super::{Decal, Decals, Images};
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline;
use crate::gpu::squeeze::squeezed;
use crate::terrain::layer_textures::TEXTURE_PERIOD;

/// Along each axis, as in the shader. The first and the last are empty, and take all that lies beyond the others.
const SLABS: usize = 48;
/// Metres that the eye may go from the anchor, before the table is made again.
const LEASH: f64 = 16.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Entry {
    axes: [Vec2; 2],
    tint: [f32; 4],
    centre: Vec2,
    roughness: f32,
    layer: u32,
}

impl Entry {
    fn new(decal: &Decal, anchor: DVec2, images: &Images) -> Self {
        let right = Vec2::from_angle(decal.heading);
        Self {
            axes: [right / decal.size.x, right.perp() / decal.size.y],
            tint: (decal.tint.truncate() * decal.tint.w).extend(decal.tint.w).into(),
            centre: (decal.centre - anchor).as_vec2(),
            roughness: decal.roughness,
            layer: images.layer_of(&decal.image).expect("every decal's image is uploaded"),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Uniform {
    anchor_in_period: Vec2,
    scale: Vec2,
    offset: Vec2,
    padding: [u32; 2],
    masks: [[[u32; Decal::MOST / 32]; SLABS]; 2],
    decals: [Entry; Decal::MOST],
}

impl Uniform {
    fn new(decals: &[Decal], anchor: DVec2, images: &Images) -> Self {
        let corners = || decals.iter().map(|decal| squeezed_corners(decal, anchor));
        let min = corners().fold(Vec2::INFINITY, |all, [min, _]| all.min(min));
        let max = corners().fold(Vec2::NEG_INFINITY, |all, [_, max]| all.max(max));
        // A slab is kept much wider than the rounding of a squeezed position.
        let scale = (SLABS as f32 - 2.2) / (max - min).max(1e-2 * min.abs().max(Vec2::ONE));
        let (anchor_in_period, offset) = (anchor.rem_euclid(DVec2::splat(TEXTURE_PERIOD.into())), 1.1 - min * scale);
        let mut uniform = Self { anchor_in_period: anchor_in_period.as_vec2(), scale, offset, ..Self::zeroed() };
        for (index, (decal, [min, max])) in decals.iter().zip(corners()).enumerate() {
            uniform.decals[index] = Entry::new(decal, anchor, images);
            let [first, last] = [min * scale + offset - 0.05, max * scale + offset + 0.05].map(|it| it.as_usizevec2());
            for (axis, slabs) in uniform.masks.iter_mut().enumerate() {
                let reached = slabs.iter_mut().take(last[axis] + 1).skip(first[axis]);
                reached.for_each(|mask| mask[index / 32] |= 1 << (index % 32));
            }
        }
        uniform
    }
}

/// Of the box around `decal`.
fn squeezed_corners(decal: &Decal, anchor: DVec2) -> [Vec2; 2] {
    let (right, centre) = (Vec2::from_angle(decal.heading), (decal.centre - anchor).as_vec2());
    let half = (right.abs() * decal.size.x + right.perp().abs() * decal.size.y) / 2.0;
    [centre - half, centre + half].map(squeezed)
}

pub(crate) struct DecalTable {
    uniform: wgpu::Buffer,
    /// Of the decals that it holds.
    edition: Option<u64>,
    anchor: DVec2,
    group: KeptGroup,
}

impl DecalTable {
    pub fn new(device: &wgpu::Device) -> Self {
        let uniform = pipeline::buffer(device, "escarp decals", size_of::<Uniform>(), wgpu::BufferUsages::UNIFORM);
        Self { uniform, edition: None, anchor: DVec2::ZERO, group: KeptGroup::default() }
    }

    /// Brings it up to date for an `eye`, and gives a group of the `maps` and the decals, unless there are none.
    pub fn bind(
        &mut self,
        gpu: &GpuContext,
        layout: &wgpu::BindGroupLayout,
        maps: &[BindingResource],
        decals: &Decals,
        eye: DVec2,
    ) -> Option<wgpu::BindGroup> {
        let images = decals.images.as_ref()?;
        if self.edition != Some(decals.edition) || self.anchor.distance(eye) > LEASH {
            (self.edition, self.anchor) = (Some(decals.edition), eye);
            gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&Uniform::new(&decals.list, eye, images)));
        }
        let own = [self.uniform.as_entire_binding(), Sampler(&images.sampler), TextureView(&images.texture)];
        Some(self.group.bind_parts(&gpu.device, "escarp maps and decals", layout, [maps, &own]))
    }
}

#[test]
fn the_uniform_is_as_large_as_in_the_shader() {
    use escarp_shaders::{Additions, Cut, Dressing, Light, Material, Program, Reach};
    let additions = Additions { dressing: Dressing { has_decals: true, has_hook: false }, ..Default::default() };
    let program = Program::Terrain(Material::Plain, Light::Sun, Reach::Any, Cut::Nothing);
    let wgsl = program.shader_with(Default::default(), additions).wgsl;
    assert_eq!(crate::gpu::layout_check::uniform_size(&wgsl, "decal_table"), size_of::<Uniform>());
}

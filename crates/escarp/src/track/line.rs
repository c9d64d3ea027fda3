//! Draws a track on the ground. Each texel of a grid holds the segment that is nearest to it, so `line.wgsl` finds a
//! pixel's exact distance from the line, which stays sharp from any height.

use glam::{DVec2, UVec2, Vec2};
use wgpu::util::DeviceExt;

use super::{Track, thinned};
use crate::SurfaceHook;

/// The most texels along the track's longer side, and along the track itself.
const SIDE: f64 = 1000.0;
const LONGEST: f64 = 200_000.0;
/// The least metres in a texel.
const FINEST: f64 = 2.0;
/// How many texels from the line its segments are known. The line is never wider.
const REACH: f32 = 8.0;
/// In texels. A shorter segment might be no texel's nearest.
const SHORTEST_SEGMENT: f64 = 1.5;
const NO_SEGMENT: Segment = [Vec2::splat(-1e3), Vec2::splat(-2e3)];
const LABEL: Option<&str> = Some("escarp track");

/// Its ends, in texels.
type Segment = [Vec2; 2];

impl Track {
    /// What paints it on the ground as an orange line, given to
    /// [`Compositor::set_surface_hook`](crate::Compositor::set_surface_hook). The line widens with distance.
    pub fn surface_hook(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> SurfaceHook {
        let grid = SegmentGrid::of(self);
        let (layout, group) = grid.upload(device, queue);
        let (corner, texel) = (grid.corner.as_vec2(), grid.texel as f32);
        let constants = format!(
            "const CORNER = vec2f({:?}, {:?});\nconst TEXEL = {texel:?};\nconst REACH = {REACH:?};\n",
            corner.x, corner.y
        );
        SurfaceHook { wgsl: constants + include_str!("line.wgsl"), group: Some((layout, group)) }
    }
}

struct SegmentGrid {
    /// The middle of the first texel.
    corner: DVec2,
    /// Metres between texels.
    texel: f64,
    size: UVec2,
    nearest: Vec<Segment>,
}

impl SegmentGrid {
    fn of(track: &Track) -> Self {
        let points = || track.stretches.iter().flatten().copied();
        let (min, max) = (points().fold(DVec2::INFINITY, DVec2::min), points().fold(DVec2::NEG_INFINITY, DVec2::max));
        let texel = ((max - min).max_element() / SIDE).max(track.length() / LONGEST).max(FINEST);
        let margin = f64::from(REACH + 2.0);
        let size = ((max - min) / texel + 2.0 * margin + 1.0).ceil().as_uvec2();
        let nearest = vec![NO_SEGMENT; size.element_product() as usize];
        let mut grid = Self { corner: min - margin * texel, texel, size, nearest };
        for stretch in &track.stretches {
            let points = thinned(stretch.iter().map(|&at| (at - grid.corner) / texel), SHORTEST_SEGMENT);
            points.windows(2).for_each(|pair| grid.add([pair[0].as_vec2(), pair[1].as_vec2()]));
        }
        grid
    }

    /// A piece at a time, so that a long diagonal does not visit the whole grid.
    fn add(&mut self, segment @ [start, end]: Segment) {
        let pieces = (start.distance(end) / REACH).ceil().max(1.0);
        for piece in 0..pieces as u32 {
            let [from, to] = [piece, piece + 1].map(|step| start.lerp(end, step as f32 / pieces));
            let [first, last] = [from.min(to) - REACH, from.max(to) + REACH + 1.0].map(|it| it.as_uvec2());
            for texel in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))) {
                let nearest = &mut self.nearest[(texel.y * self.size.x + texel.x) as usize];
                if distance(segment, texel.as_vec2()) < distance(*nearest, texel.as_vec2()) {
                    *nearest = segment;
                }
            }
        }
    }

    fn upload(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
        let descriptor = wgpu::TextureDescriptor {
            label: LABEL,
            size: wgpu::Extent3d { width: self.size.x, height: self.size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Float,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texels = bytemuck::cast_slice(&self.nearest);
        let texture = device.create_texture_with_data(queue, &descriptor, Default::default(), texels);
        let ty = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let slot = wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None };
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: LABEL, entries: &[slot] });
        let view = texture.create_view(&Default::default());
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) }];
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: LABEL, layout: &layout, entries });
        (layout, group)
    }
}

fn distance([start, end]: Segment, point: Vec2) -> f32 {
    let along = end - start;
    let share = (point - start).dot(along) / along.length_squared().max(1e-12);
    point.distance(start + along * share.clamp(0.0, 1.0))
}

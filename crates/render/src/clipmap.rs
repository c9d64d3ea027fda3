//! A stack of wrapping windows around the eye, painted a page at a time as patches come into view.
//! `shaders/surface_maps.wgsl` is the other half.

use std::ops::Range;

use bytemuck::Pod;
use escarp_material::Square;
use escarp_quadtree::Aabb;
use escarp_tiles::Pyramid;
use glam::{DVec2, IVec2, UVec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::texture::{self, Region};

const PAGE: u32 = 128;
/// The widest window, which every adapter allows.
const WIDEST: u32 = 2048;
/// The last layer serves every distance beyond its own through these. The others need only two, but Mesa gives
/// each 2×2 block of pixels one mip, which at a silhouette can be any.
const MIPS: u32 = 5;
/// Texels past a patch that filtering may read, at the coarsest mip.
const MARGIN: f32 = (1 << (MIPS - 1)) as f32;
/// Allows for the GPU's distances differing a little from the CPU's.
const SLACK: f32 = 1.01;
/// The share of a patch's distance by which the ground around it is covered too.
const SPARE: f32 = 0.06;

/// The geometry that a set of clipmaps shares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    /// The [`Square::level`] of the first layer.
    pub finest: i32,
    /// The layer that holds the whole map.
    pub last_layer: u32,
    /// Texels along a window's side.
    pub window: u32,
}

/// A [`Shape`] around one eye.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub shape: Shape,
    /// In texels of the first layer.
    pub eye: DVec2,
    pub texels_per_metre: DVec2,
    /// The first layer serves up to twice this many metres, the next up to four times, and so on.
    pub finest_range: f32,
    map_texels: DVec2,
}

impl Placement {
    /// Aims for a texel to a pixel, as far as the widest window allows.
    pub fn new(pyramid: &Pyramid, finest: i32, eye: DVec2, focal_length: f32) -> Self {
        let texel = pyramid.cell() * f64::from(finest).exp2();
        let map_texels = pyramid.extent() / texel;
        // A layer reaches twice its range to each side, and pages at the rim are only partly used.
        let overhead = PAGE as f32 + 2.0 * MARGIN;
        let texels_to_range = focal_length.min((WIDEST as f32 - overhead) / 4.0 / SLACK / SLACK);
        let for_view = (4.0 * SLACK * texels_to_range + overhead) as u32;
        let for_map = map_texels.max_element().ceil() as u32 + 2 * PAGE;
        let window = for_view.min(for_map).next_power_of_two().clamp(4 * PAGE, WIDEST);
        let last_layer = (map_texels.max_element() / f64::from(window - 2 * PAGE)).log2().ceil().max(0.0) as u32;
        let finest_range = texels_to_range * texel.min_element() as f32;
        let shape = Shape { finest, last_layer, window };
        Self { shape, eye: eye / texel, texels_per_metre: texel.recip(), finest_range, map_texels }
    }

    /// The layer that serves ground `distance` metres away.
    pub fn layer_at(&self, distance: f32) -> u32 {
        ((distance / self.finest_range) as u32).max(1).ilog2().min(self.shape.last_layer)
    }

    /// Within this many metres, the first layer has not begun to blend into the next.
    pub fn first_layer_range(&self) -> f32 {
        // `LAYER_BLEND` in `shaders/locate_any.wgsl` starts the blend at three times the squared range.
        self.finest_range * 3.0_f32.sqrt() / SLACK
    }

    /// The layers that serve the part of `aabb` within `reach` metres.
    fn layers(&self, aabb: &Aabb, reach: f32) -> Range<u32> {
        self.layer_at(aabb.nearest() / SLACK)..self.layer_at(aabb.farthest().min(reach) * SLACK) + 1
    }

    /// The first and last pages of `layer` that the pixels in `aabb` may read.
    fn pages(&self, aabb: &Aabb, layer: u32, reach: f32) -> [IVec2; 2] {
        let is_last = layer == self.shape.last_layer;
        let reach = SLACK * if is_last { reach } else { reach.min(self.finest_range * (2 << layer) as f32) };
        [(aabb.min.xz().max(glam::Vec2::splat(-reach)), -MARGIN), (aabb.max.xz().min(glam::Vec2::splat(reach)), MARGIN)]
            .map(|(corner, margin)| {
                let texel = (corner.as_dvec2() * self.texels_per_metre + self.eye).clamp(DVec2::ZERO, self.map_texels);
                ((texel.as_ivec2() >> layer) + margin as i32) >> PAGE.ilog2()
            })
    }
}

pub(crate) struct Clipmap {
    pub view: wgpu::TextureView,
    /// A view with no mips is cheaper to sample.
    pub first_mip: wgpu::TextureView,
    shape: Shape,
    layers: u32,
    /// For each layer and each place in its window, the page that it holds.
    held: Vec<Option<IVec2>>,
}

impl Clipmap {
    /// Has only the first `layers` of the shape. Integer formats are not filtered, and so get no mips.
    pub fn new(
        device: &wgpu::Device,
        label: &'static str,
        format: wgpu::TextureFormat,
        shape: Shape,
        layers: u32,
    ) -> Self {
        let mips = if format.sample_type(None, None) == Some(wgpu::TextureSampleType::Uint) { 1 } else { MIPS };
        let side = if layers == 0 { 1 << mips } else { shape.window };
        let view = texture::array(device, label, format, side, [layers.max(1), mips]);
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        let first_mip = view.texture().create_view(&wgpu::TextureViewDescriptor {
            dimension,
            mip_level_count: Some(1),
            ..Default::default()
        });
        Self { view, first_mip, shape, layers, held: vec![None; (layers * (shape.window / PAGE).pow(2)) as usize] }
    }

    pub fn fits(&self, shape: Shape, layers: u32) -> bool {
        (self.shape, self.layers) == (shape, layers)
    }

    /// Paints, on all cores, whatever is missing for the ground in `boxes` within `reach` metres. Returns how
    /// many pages that was.
    pub fn cover<'a, T: Pod + Send>(
        &mut self,
        queue: &wgpu::Queue,
        placement: &Placement,
        (boxes, reach): (impl Iterator<Item = &'a Aabb>, f32),
        paint: impl Fn(Square) -> Vec<T> + Sync,
    ) -> u32 {
        let across = self.shape.window / PAGE;
        let place = |page: IVec2| page.as_uvec2() & (across - 1);
        let mut missing = Vec::new();
        // Patches are far smaller than pages, so most lie in ground that the one before has covered.
        let mut covered = Aabb { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        for aabb in boxes {
            if aabb.min.cmpge(covered.min).all() && aabb.max.cmple(covered.max).all() {
                continue;
            }
            let spare = SPARE * aabb.nearest().max(placement.finest_range);
            covered = Aabb { min: aabb.min - spare, max: aabb.max + spare };
            let aabb = &covered;
            for layer in placement.layers(aabb, reach).filter(|&layer| layer < self.layers) {
                let [first, last] = placement.pages(aabb, layer, reach);
                for page in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z))) {
                    let held = &mut self.held[((layer * across + place(page).y) * across + place(page).x) as usize];
                    if held.replace(page) != Some(page) {
                        missing.push((layer, page));
                    }
                }
            }
        }
        missing.par_iter().for_each(|&(layer, page)| {
            for mip in 0..self.view.texture().mip_level_count() {
                let (level, side) = (self.shape.finest + (layer + mip) as i32, PAGE >> mip);
                let texels = paint(Square { level, origin: page * side as i32, side: side as usize });
                let region = Region { origin: place(page) * side, size: UVec2::splat(side), layer, mip };
                texture::write(queue, &self.view, region, &texels);
            }
        });
        missing.len() as u32
    }
}

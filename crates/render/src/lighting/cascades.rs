//! Light and water depths in wrapping windows around the eye, each twice as coarse as the last.
//! `shaders/cascades.wgsl` is the other half.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use escarp_material::Surface;
use escarp_quadtree::Selection;
use escarp_tiles::{Layout, Pyramid};
use glam::{DVec2, UVec2, Vec3Swizzles};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use wgpu::TextureFormat;

use crate::gpu::texture::{self, Region};
use crate::gpu::upload::{Jobs, Piece, Uploads};
use crate::lighting::water_depth;
use crate::lighting::window::{Window, samples};
use crate::terrain::clipmap::shape::Acuity;
use crate::{LightMap, Sun};

/// A window is cast afresh once the eye is this many texels from its middle, and is of no use from this many.
const DRIFT: f64 = 56.0;
const MOST_DRIFT: f64 = 96.0;
/// Texels at a window's rim that are never read.
const RIM: f64 = 8.0;
/// A sun that has moved by fewer radians than this is never worth waiting for.
const SMALL_TURN: f32 = 0.02;
/// While tiles keep coming, a window is cast from them at most once in this many frames.
const FRAMES_BETWEEN_REFINEMENTS: u64 = 12;
const FORMATS: [(&str, TextureFormat); 2] =
    [("escarp light", TextureFormat::Rg8Unorm), ("escarp water depths", TextureFormat::R16Float)];
/// In either format.
type Texel = [u8; 2];

/// The geometry of the cascades.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LightShape {
    /// The level of the first.
    first: u32,
    count: u32,
    pub side: u32,
    /// Light, and any water.
    maps: usize,
}

impl LightShape {
    /// It holds a level of 1,025 samples.
    pub const WIDEST: u32 = 1088;

    /// With as many cascades as it takes for the last to hold the whole map.
    pub fn over(surface: &Surface, first: u32, side: u32) -> Self {
        let across = |level| samples(surface.pyramid.layout(), level).max_element();
        let count = (first..).take_while(|&level| across(level) > side).count() as u32 + 1;
        let maps = 1 + usize::from(surface.water_level.is_some());
        Self { first, count, side: side.min(across(first).next_multiple_of(64)), maps }
    }

    pub fn bytes(self, device: &wgpu::Device) -> u64 {
        texture::array_bytes(device, FORMATS[0].1, self.side, [self.count, 1]) * self.maps as u64
    }
}

/// `Cascades` in `shaders/cascades.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct CascadesUniform([[f32; 2]; 6]);

impl CascadesUniform {
    /// For one texel that serves everywhere.
    pub const NONE: Self = Self([[0.0; 2], [0.0; 2], [0.0; 2], [0.0; 2], [0.0, 1.0], [0.0; 2]]);
}

/// What one cascade was cast from.
#[derive(Clone)]
struct Cast {
    window: Window,
    sun: Sun,
    revision: u64,
    loaded: Vec<u32>,
    /// The arrivals of the heights that `loaded` was last compared with, and whether they were better.
    checked: (u64, bool),
    frame: u64,
}

pub(crate) struct Cascades {
    pub shape: LightShape,
    /// Light, and any water depths.
    pub maps: Vec<wgpu::TextureView>,
    held: Vec<Option<Cast>>,
    is_coming: Vec<bool>,
    jobs: Jobs<(usize, Cast)>,
    frame: u64,
    /// No finer cascade is read.
    least: usize,
    /// How many cascades are out of date.
    pub pending: u32,
}

impl Cascades {
    pub fn new(device: &wgpu::Device, shape: LightShape) -> Self {
        let (LightShape { side, count, .. }, formats) = (shape, &FORMATS[..shape.maps]);
        let maps = formats.iter().map(|&(label, format)| texture::array(device, label, format, side, [count, 1]));
        let bytes = Jobs::<()>::bytes_for(UVec2::splat(side), size_of::<Texel>() as u32) * shape.maps as u64;
        let (held, is_coming) = (vec![None; count as usize], vec![false; count as usize]);
        Self { shape, maps: maps.collect(), held, is_coming, jobs: Jobs::new(bytes, 2), frame: 0, least: 0, pending: 0 }
    }

    /// Casts at once what the frame must have, and starts on the most urgent of the rest.
    pub fn update(&mut self, uploads: &mut Uploads, surface: &Arc<Surface>, selection: &Selection, sun: Sun) {
        profiling::scope!("update light");
        let (pyramid, LightShape { first, side, .. }) = (&surface.pyramid, self.shape);
        let (layout, eye, last) = (pyramid.layout(), selection.origin.xz(), self.held.len() - 1);
        self.frame += 1;
        for (index, cast) in self.jobs.collect(uploads, usize::from(!selection.settled)) {
            (self.held[index], self.is_coming[index]) = (Some(cast), false);
        }
        let first_cell = layout.cell() * f64::from(first).exp2();
        self.least = (Acuity::of(&selection.detail).least_level(first_cell) as usize).min(last);

        let (mut at_once, mut wishes) = (Vec::new(), Vec::new());
        for index in self.least..=last {
            let level = first + index as u32;
            let ideal = Window::ideal_origin(layout, level, side, eye);
            let drift = |cast: &Cast| (cast.window.origin.as_dvec2() - ideal).abs().max_element();
            let window = Window::around(layout, level, side, eye);
            let Some(held) = self.held[index].as_mut().filter(|held| drift(held) <= MOST_DRIFT) else {
                if selection.settled || pyramid.is_whole() || index == last {
                    at_once.push((index, window));
                } else {
                    // The coarser goes first, since the finer is of no use without it.
                    wishes.push(((0, (last - index) as u64), index, window));
                    self.least = index + 1;
                }
                continue;
            };
            let is_changed = held.sun != sun || held.revision != pyramid.revision();
            let is_improvable =
                held.is_improvable(pyramid, selection.settled || self.frame as usize % (last + 1) == index);
            let has_turned = held.sun.direction().distance(sun.direction()) > SMALL_TURN;
            if selection.settled && (is_changed || is_improvable || held.window != window)
                || pyramid.is_whole() && has_turned
            {
                at_once.push((index, window));
            } else if drift(held) > DRIFT {
                wishes.push(((1, index as u64), index, window));
            } else if is_changed || is_improvable && self.frame - held.frame >= FRAMES_BETWEEN_REFINEMENTS {
                wishes.push(((2, held.frame), index, held.window));
            }
        }

        let maps = &self.maps;
        for pair in at_once.chunks(2) {
            let cast = |&(index, window): &(usize, Window)| cast(surface, sun, window, maps, index as u32);
            uploads.put(pair.par_iter().flat_map_iter(cast).collect());
        }
        at_once
            .into_iter()
            .for_each(|(index, window)| self.held[index] = Some(Cast::new(pyramid, window, sun, self.frame)));
        let is_unsure = |held: &Cast| held.checked.1 || held.checked.0 != pyramid.arrivals();
        let unsure = self.held[self.least..].iter().flatten().filter(|held| !pyramid.is_whole() && is_unsure(held));
        self.pending = (wishes.len() + unsure.count()) as u32;

        let free = wishes.into_iter().filter(|&(_, index, _)| !self.is_coming[index] && self.jobs.has_room());
        if let Some((_, index, window)) = free.min_by_key(|&(urgency, ..)| urgency) {
            let (surface, maps, frame) = (surface.clone(), self.maps.clone(), self.frame);
            self.is_coming[index] = true;
            self.jobs.start(uploads.device, move || {
                let about = (index, Cast::new(&surface.pyramid, window, sun, frame));
                (about, cast(&surface, sun, window, &maps, index as u32))
            });
        }
    }

    /// For positions that are measured from `origin`. The cascades lie around the nearest point on the map.
    pub fn uniform(&self, layout: &Layout, origin: DVec2) -> CascadesUniform {
        let (centre, side) = (origin.max(DVec2::ZERO).min(layout.extent()), f64::from(self.shape.side));
        let per_metre = (layout.cell() * f64::from(self.shape.first).exp2() * side).recip();
        let (windows, reach) = (centre * per_metre, (side / 2.0 - MOST_DRIFT - RIM).max(1.0) / side);
        let scale_and_least = DVec2::new(4.0 / (reach * reach), (2.0 * self.least as f64).exp2());
        let last_and_half_texel = DVec2::new((self.shape.count - 1).into(), 0.5 / side);
        let offset = (origin - centre) * per_metre;
        let pairs = [per_metre, offset, windows.floor(), windows.fract(), scale_and_least, last_and_half_texel];
        CascadesUniform(pairs.map(|pair| pair.as_vec2().into()))
    }
}

impl Cast {
    fn new(pyramid: &Pyramid, window: Window, sun: Sun, frame: u64) -> Self {
        let (revision, checked) = (pyramid.revision(), (pyramid.arrivals(), false));
        Self { window, sun, revision, loaded: window.loaded(pyramid), checked, frame }
    }

    /// Whether finer heights have come since. Unless told to `look`, it says what it last found.
    fn is_improvable(&mut self, pyramid: &Pyramid, look: bool) -> bool {
        if look && self.checked.0 != pyramid.arrivals() {
            let is_better = self.window.loaded(pyramid).iter().zip(&self.loaded).any(|(now, then)| now < then);
            self.checked = (pyramid.arrivals(), is_better);
        }
        self.checked.1
    }
}

/// The whole of one layer of each of `maps`.
fn cast(surface: &Surface, sun: Sun, window: Window, maps: &[wgpu::TextureView], layer: u32) -> Vec<Piece> {
    profiling::scope!("cast light");
    let side = maps[0].texture().width();
    let sound = |water| {
        let mut halves = vec![f16::ZERO; window.size.element_product() as usize];
        halves.convert_from_f32_slice(&water_depth::depths(surface, water, window));
        wrapped(bytemuck::cast_slice(&halves), window, side)
    };
    let light = wrapped(&LightMap::new(surface, sun, window, side).texels, window, side);
    let region = Region { layer, ..Region::whole(UVec2::splat(side)) };
    let filled = maps.iter().zip([light].into_iter().chain(surface.water_level.map(sound)));
    filled.map(|(view, bytes)| Piece { view: view.clone(), region, bytes }).collect()
}

/// Puts each texel at its place on the map, modulo `side`.
fn wrapped(texels: &[Texel], window: Window, side: u32) -> Vec<u8> {
    let (side, west) = (side as usize, (window.origin.x % side) as usize);
    let mut square = vec![Texel::default(); side * side];
    for (z, row) in (window.origin.y as usize..).zip(texels.chunks(window.size.x as usize)) {
        let (before, after) = row.split_at(row.len().min(side - west));
        square[z % side * side + west..][..before.len()].copy_from_slice(before);
        square[z % side * side..][..after.len()].copy_from_slice(after);
    }
    square.into_flattened()
}

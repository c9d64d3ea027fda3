//! A view's light: toroidal windows around the eye, each twice as coarse as the last. This decides what each frame
//! uploads and casts. `shaders/lighting/cascades.wesl` reads the result.

use std::ops::Range;
use std::sync::Arc;

use escarp_material::Surface;
use escarp_quadtree::Selection;
use escarp_tiles::Layout;
use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::Sun;
use crate::gpu::recorder::Recorder;
use crate::lighting::cascade::{Cascade, Surroundings};
use crate::lighting::pages::PageMaps;
use crate::lighting::shadow_heights::{ShadowHeights, ShadowPipelines};
use crate::lighting::shape::LightShape;
use crate::lighting::sweep::{HeightRange, Sweep};
use crate::lighting::uniform::CascadesUniform;

/// Shadows follow the sun in steps of at least this many radians, which is a twentieth of their soft edges.
const LEAST_TURN: f32 = 0.0005;
/// They catch up exactly once it has stood still for this many frames.
const FRAMES_TO_REST: u32 = 8;
/// Shadows that are further than this many radians behind a moving sun count as pending.
const VISIBLE_TURN: f32 = 0.002;
/// A round casts every cascade for one place of the sun, and is spread over at most this many frames.
const FRAMES_A_ROUND: usize = 2;

/// What a frame asks of the light.
pub(crate) struct LightRequest<'a> {
    pub surface: &'a Arc<Surface>,
    pub selection: &'a Selection,
    pub sun: Sun,
    /// No pixel is small enough to show a finer cascade.
    pub finest: u32,
}

pub(crate) struct Cascades {
    pub shape: LightShape,
    queue: wgpu::Queue,
    cascades: Vec<Cascade>,
    pages: PageMaps,
    shadows: ShadowHeights,
    /// The cascades that this round has yet to cast. It goes from coarse to fine, as the shadows of far mountains do.
    round: Range<usize>,
    /// Toward the sun: for this round, and as of the last frame.
    to_sun: Vec3,
    latest_to_sun: Vec3,
    is_moonlit: bool,
    frames_at_rest: u32,
    range: HeightRange,
    /// Whether the inspector may have cut the last casts short.
    last_collected: usize,
    was_inspected: bool,
    is_new: bool,
    /// No finer cascade is read.
    least: usize,
    bytes: u64,
    /// How many cascades are out of date.
    pub pending: u32,
    /// Of the last update.
    pub draw_calls: u32,
}

impl Cascades {
    pub fn new(pipelines: &ShadowPipelines, queue: &wgpu::Queue, surface: &Surface, shape: LightShape) -> Self {
        let pages = PageMaps::new(&pipelines.device, shape);
        Self {
            shape,
            queue: queue.clone(),
            cascades: (0..shape.count).map(|index| Cascade::new(surface, shape, shape.first + index)).collect(),
            shadows: ShadowHeights::new(pipelines, shape, &pages),
            pages,
            round: 0..0,
            to_sun: Vec3::NEG_Y,
            latest_to_sun: Vec3::NEG_Y,
            is_moonlit: false,
            frames_at_rest: 0,
            range: HeightRange::holding(surface),
            last_collected: 0,
            was_inspected: false,
            is_new: true,
            least: 0,
            bytes: Self::bytes_for(&pipelines.device, shape),
            pending: 0,
            draw_calls: 0,
        }
    }

    /// Whether the shadows are the moon's.
    pub fn is_moonlit(&self) -> bool {
        self.is_moonlit
    }

    /// The sun, the sky and the shadow's height at each texel.
    pub fn light_map(&self) -> &wgpu::TextureView {
        &self.shadows.map
    }

    pub fn water_depths(&self) -> Option<&wgpu::TextureView> {
        self.pages.water_depths.as_ref()
    }

    pub fn bytes_for(device: &wgpu::Device, shape: LightShape) -> u64 {
        PageMaps::bytes(device, shape) + ShadowHeights::bytes(device, shape)
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// For positions that are measured from `origin`.
    pub fn uniform(&self, layout: &Layout, origin: DVec3) -> CascadesUniform {
        CascadesUniform::new(layout, self.shape, self.least, origin).with_shadows(self.range, self.to_sun, origin)
    }

    /// Only a view's first frame and settled ones wait for anything.
    pub fn update(&mut self, recorder: &mut Recorder, request: &LightRequest) {
        profiling::scope!("update light");
        let LightRequest { surface, selection, .. } = *request;
        let around = &Surroundings { surface, scheduler: &selection.scheduler, eye: selection.origin.xz() };
        let (last, is_new) = (self.cascades.len() - 1, std::mem::take(&mut self.is_new));
        let finest = (request.finest as usize).min(last);
        if selection.settled || is_new {
            // Finer heights than the last cascade's would still be on their way.
            self.settle(around, if selection.settled || surface.pyramid.is_whole() { finest } else { last });
        }
        if !selection.settled {
            self.stream(around, finest);
        }

        let range = HeightRange::holding(surface);
        let is_inspected = recorder.inspection.is_some();
        let was_inspected = std::mem::replace(&mut self.was_inspected, is_inspected);
        let is_spoilt = std::mem::replace(&mut self.range, range) != range || is_inspected || was_inspected;
        if is_spoilt {
            self.cascades.iter_mut().for_each(|cascade| cascade.is_changed = true);
        }
        let at_once = selection.settled || is_new || is_spoilt;
        self.is_moonlit = request.sun.is_moonlit();
        self.follow_sun(request.sun.key_light(), at_once);
        let quota = if at_once { usize::MAX } else { (last + 1 - finest).div_ceil(FRAMES_A_ROUND) };
        self.cast(recorder, surface, finest, quota);

        let is_late = |&index: &usize| !self.serves(index, around);
        self.least = (finest..last).rfind(is_late).map_or(finest, |late| late + 1);
        self.pending = self.count_pending(surface, finest);
    }

    fn settle(&mut self, around: &Surroundings, finest: usize) {
        for (layer, cascade) in self.cascades.iter_mut().enumerate().skip(finest) {
            cascade.settle(around, |painted| self.pages.upload(&self.queue, layer as u32, painted));
        }
    }

    /// Uploads at most one batch, and keeps the jobs going. The cascades take turns, from coarse to fine.
    fn stream(&mut self, around: &Surroundings, finest: usize) {
        let turn = self.last_collected.clamp(finest, self.cascades.len());
        let mut layers = (finest..turn).rev().chain((turn..self.cascades.len()).rev());
        if let Some((layer, painted)) = layers.find_map(|layer| Some((layer, self.cascades[layer].collect()?))) {
            self.last_collected = layer;
            self.pages.upload(&self.queue, layer as u32, &painted);
        }
        self.cascades[finest..].iter_mut().rev().for_each(|cascade| cascade.advance(around));
    }

    /// Starts a round if the last has ended, or if it must be done `at_once`.
    fn follow_sun(&mut self, sun: Sun, at_once: bool) {
        // All night it stays in one place, and so nothing is cast.
        let to_sun = Some(sun.direction()).filter(|to_sun| to_sun.y > 0.0 && to_sun.is_finite()).unwrap_or(Vec3::NEG_Y);
        let is_still = std::mem::replace(&mut self.latest_to_sun, to_sun) == to_sun;
        self.frames_at_rest = if is_still { self.frames_at_rest.saturating_add(1) } else { 0 };
        if at_once || self.round.is_empty() {
            self.round = 0..self.cascades.len();
            let must_be_exact = at_once || self.frames_at_rest >= FRAMES_TO_REST;
            if to_sun != self.to_sun && (must_be_exact || to_sun.distance(self.to_sun) > LEAST_TURN) {
                self.to_sun = to_sun;
                self.cascades.iter_mut().for_each(|cascade| cascade.is_changed = true);
            }
        }
    }

    /// Goes on with the round, for up to `quota` cascades.
    fn cast(&mut self, recorder: &mut Recorder, surface: &Surface, finest: usize, mut quota: usize) {
        self.draw_calls = 0;
        while quota > 0
            && let Some(index) = self.round.next_back()
        {
            let Some(window) = self.cascades[index].held.filter(|_| index >= finest) else {
                // These sit the round out, and so would show an earlier sun.
                self.cascades[..=index].iter_mut().for_each(|cascade| cascade.is_changed = true);
                self.shadows.forget(index);
                self.round = 0..0;
                break;
            };
            if std::mem::take(&mut self.cascades[index].is_changed) {
                self.shadows.cast(recorder, &self.queue, index, Sweep::new(surface, window, self.to_sun));
                self.draw_calls += ShadowHeights::PASSES_A_CAST;
                self.cascades[..index].iter_mut().for_each(|finer| finer.is_changed = true);
                quota -= 1;
            }
        }
    }

    /// Whether a cascade has light and water as far around the eye as it is read.
    fn serves(&self, index: usize, around: &Surroundings) -> bool {
        let both =
            self.shadows.window(index).zip(self.cascades[index].held).and_then(|(cast, held)| cast.overlap(held));
        both.is_some_and(|both| both.covers(around.surface.pyramid.layout(), around.eye, self.shape.reach()))
    }

    fn count_pending(&self, surface: &Surface, finest: usize) -> u32 {
        let lag = self.to_sun.distance(self.latest_to_sun);
        let is_sun_moving = self.frames_at_rest == 0;
        let is_behind = if is_sun_moving { lag > VISIBLE_TURN } else { lag > 0.0 };
        // While the sun moves, there is always a round under way.
        let is_pending = |it: &&Cascade| is_behind || it.is_pending(surface) || it.is_changed && !is_sun_moving;
        self.cascades[finest..].iter().filter(is_pending).count().max(self.least - finest) as u32
    }
}

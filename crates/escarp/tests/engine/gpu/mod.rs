//! Tests that draw. `WGPU_BACKEND` picks the back end, and they fail unless the adapter's name holds any
//! `ESCARP_EXPECT_ADAPTER`.

mod anisotropy;
mod culling;
mod dressing;
mod embedding;
mod game;
mod geometry;
mod layers;
mod light_meter;
mod material_lod;
mod own_shaders;
mod pages;
mod passes;
mod picture;
mod post;
mod props;
mod queries;
mod shadows;
mod sky;
mod streaming;
mod sunlight;
mod surroundings;
mod track;
mod water;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use escarp::{CameraPath, DrawCounters, Gpu, Look, Offscreen, PatchList, Settings, Shading, Terrain, View, wgpu};
use escarp_quadtree::{Advice, PatchGrain};
use glam::{DVec2, DVec3, UVec2};

use picture::Picture;

/// A device with exactly the published limits and no optional feature. Tests take turns, since OpenGL has one context.
fn gpu() -> MutexGuard<'static, Gpu> {
    static GPU: LazyLock<Mutex<Gpu>> = LazyLock::new(|| {
        let adapter = Gpu::headless().unwrap_or_else(|error| panic!("{error}")).adapter;
        let (name, expected) = (adapter.get_info().name, std::env::var("ESCARP_EXPECT_ADAPTER").unwrap_or_default());
        assert!(name.contains(&expected), "the adapter is {name}, and not {expected}");
        Mutex::new(Gpu::with(adapter, wgpu::Features::empty(), escarp::required_limits()).unwrap())
    });
    GPU.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One with whichever optional features the adapter has, for a test that holds the turn. It has an instance of its own,
/// since two devices would spoil each other's state in one OpenGL context.
fn with_optional_features(_turn: &Gpu) -> Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());
    GPU.clone()
}

/// Whether vertices snap to a 16th of a pixel, which is all that Vulkan asks. Mesa and GPUs snap to a 256th.
fn snaps_coarsely(gpu: &Gpu) -> bool {
    gpu.adapter.get_info().name.contains("SwiftShader")
}

/// Snapping moves a surface by a small part of a pixel, so the ray through a pixel's middle plus any of these may be
/// the one that was drawn.
fn nudges(gpu: &Gpu) -> Vec<DVec2> {
    let sides = [DVec2::ZERO, DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y].map(|side| side * 0.02);
    let sixteenths = crate::map::lattice(UVec2::splat(5)).map(|step| (step - 2).as_dvec2() / 16.0);
    let is_coarse = snaps_coarsely(gpu);
    sides.into_iter().chain(sixteenths.filter(|_| is_coarse)).collect()
}

/// How far past the `nearest` and `farthest` of the nudged rays' hits a drawn depth may lie. A steep triangle that has
/// snapped coarsely over a pixel is extrapolated to it.
fn overshoot(is_coarse: bool, nearest: f64, farthest: f64) -> f64 {
    if is_coarse && farthest.is_finite() { (farthest - nearest) / 4.0 } else { 0.0 }
}

fn has_multi_draw(gpu: &Gpu) -> bool {
    gpu.device.features().contains(wgpu::Features::MULTI_DRAW_INDIRECT_COUNT)
}

fn focal_length(view: &View) -> f64 {
    f64::from(view.size.y) / 2.0 * f64::from(view.projection.y_axis.y)
}

fn shaded(shading: Shading) -> Look {
    Look { shading, ..Look::default() }
}

/// Looks straight down with north at the top, from a height at which a pixel spans `pixel` metres of the `ground`.
fn from_above(ground: DVec3, pixel: f64, size: UVec2) -> View {
    let view = View::look_at(ground + DVec3::Y, ground, 1.0, size).unwrap();
    View { eye: ground + DVec3::Y * focal_length(&view) * pixel, ..view }
}

fn with_fov(view: View, fov_y: f32) -> View {
    let projection = View::look_at(DVec3::ZERO, DVec3::X, fov_y, view.size).unwrap().projection;
    View { projection, ..view }.with_near(view.near().unwrap())
}

/// The views from the tour's stops.
fn tour(terrain: &Terrain, size: UVec2) -> Vec<View> {
    let CameraPath { fov_y_deg, poses, .. } = CameraPath::tour(terrain);
    poses.iter().map(|pose| terrain.with_fitted_near_plane(pose.view(fov_y_deg, size).unwrap())).collect()
}

/// The ray through a point of the picture, in pixels from its top left. It goes one metre along the view axis.
fn ray(view: &View, pixel: DVec2) -> DVec3 {
    let aside = (pixel - view.size.as_dvec2() / 2.0) / focal_length(view);
    view.basis.as_dmat3() * DVec3::new(aside.x, -aside.y, -1.0)
}

/// The middle of each pixel, top row first.
fn pixel_centres(size: UVec2) -> impl Iterator<Item = DVec2> {
    crate::map::lattice(size).map(|pixel| pixel.as_dvec2() + 0.5)
}

/// With no jitter or history, so that a live frame can be compared with a settled one.
fn frame_by_frame(look: Look) -> Look {
    Look { anti_aliasing: escarp::AntiAliasing::Fxaa, ..look }
}

/// A terrain, and all that it takes to draw it.
struct Studio {
    terrain: Terrain,
    offscreen: Offscreen,
    patches: PatchList,
    /// In place of what the renderer would advise, so that either is tested on any adapter.
    grain: PatchGrain,
    drawn: DrawCounters,
}

impl Studio {
    fn new(gpu: &Gpu, terrain: Terrain, size: UVec2, look: Look) -> Self {
        let offscreen = Offscreen::new(gpu, &terrain, size, frame_by_frame(look)).unwrap();
        Self {
            terrain,
            offscreen,
            patches: PatchList::default(),
            grain: PatchGrain::Patches,
            drawn: DrawCounters::default(),
        }
    }

    fn set_look(&mut self, look: Look) {
        self.offscreen.compositor.set_look(frame_by_frame(look)).unwrap();
    }

    fn insist_on_grain(&self) {
        self.patches.advise(Advice { grain: self.grain, ..self.patches.advice() });
    }

    /// Each grain by turns.
    fn with_grain_for(self, seed: u64) -> Self {
        Self { grain: [PatchGrain::Patches, PatchGrain::Runs][seed as usize % 2], ..self }
    }

    fn draw(&mut self, view: &View) -> Picture {
        self.draw_with(view, Settings::default())
    }

    fn draw_with(&mut self, view: &View, settings: Settings) -> Picture {
        self.terrain.settings = settings;
        self.insist_on_grain();
        self.terrain.select_settled(view, &mut self.patches);
        self.drawn = self.offscreen.draw(&self.patches, view).unwrap();
        Picture { size: view.size, pixels: self.offscreen.pixels().unwrap() }
    }

    /// Of the last picture.
    fn depths(&mut self) -> Vec<f64> {
        self.offscreen.depths().unwrap().into_iter().map(f64::from).collect()
    }
}

/// Clears the targets, and has `record` draw into them.
fn submit_pass(
    gpu: &Gpu,
    colour: &wgpu::TextureView,
    depth: Option<&wgpu::TextureView>,
    record: impl FnOnce(&mut wgpu::RenderPass),
) {
    let ops = Default::default();
    let colour = wgpu::RenderPassColorAttachment { view: colour, ops, depth_slice: None, resolve_target: None };
    let depth_stencil_attachment = depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(Default::default()),
        stencil_ops: None,
    });
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(colour)],
        depth_stencil_attachment,
        ..Default::default()
    }));
    gpu.queue.submit([encoder.finish()]);
}

//! Where a stack of wrapping windows lies around the eye, and which of its pages a box of ground reads.
//! `shaders/surface_maps.wgsl` is the other half.

use std::ops::RangeInclusive;

use escarp_quadtree::{Aabb, View};
use escarp_tiles::Layout;
use glam::{DVec2, IVec2, Vec2, Vec3Swizzles};

/// Texels along a page's side.
pub(crate) const PAGE: u32 = 128;
/// The last layer serves every distance beyond its own through these. The others need only two, but Mesa gives
/// each 2×2 block of pixels one mip, which at a silhouette can be any.
pub(crate) const MIPS: u32 = 5;
/// The sides that a window may have. Every adapter allows the first.
pub(crate) const WINDOWS: [u32; 6] = [2048, 1536, 1024, 768, 512, 384];
/// Texels that are a whole number of windows of any side.
const LAP: u32 = 6144;
/// Texels past a patch that filtering may read, at the coarsest mip.
const MARGIN: i32 = 1 << (MIPS - 1);
/// What a window needs besides the ground in reach, since pages at the rim are only partly used.
const OVERHEAD: f32 = PAGE as f32 + 2.0 * MARGIN as f32;
/// Allows for the GPU's distances differing a little from the CPU's.
const SLACK: f32 = 1.01;

/// The geometry of a clipmap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    /// The [`Square::level`](escarp_material::Square::level) of the first layer.
    pub finest: i32,
    pub layers: u32,
    /// Texels along a window's side.
    pub window: u32,
}

impl Shape {
    /// With as many layers as it takes for the last to hold the whole map. A small map gets a narrower window.
    pub fn over(layout: &Layout, finest: i32, window: u32) -> Self {
        let texels = f64::from(layout.size().max_element() - 1) / f64::from(finest).exp2();
        let window = window.min(window_of_at_least(texels as f32 + 2.0 * PAGE as f32));
        let layers = (texels / f64::from(window - 2 * PAGE)).log2().ceil().max(0.0) as u32 + 1;
        Self { finest, layers, window }
    }

    pub fn last_layer(self) -> u32 {
        self.layers - 1
    }

    /// The size in metres of the first layer's texels.
    pub fn texel(self, layout: &Layout) -> DVec2 {
        layout.cell() * f64::from(self.finest).exp2()
    }
}

/// The narrowest window that reaches `texels` from the eye, or else the widest.
pub(crate) fn window_reaching(texels: f32) -> u32 {
    window_of_at_least(2.0 * SLACK * SLACK * texels + OVERHEAD)
}

fn window_of_at_least(texels: f32) -> u32 {
    WINDOWS.into_iter().rfind(|&window| window as f32 >= texels).unwrap_or(WINDOWS[0])
}

/// How finely a view sees the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Acuity {
    /// How many of its own texels from the eye a layer should start to serve, for a texel to a pixel.
    pub texels: f32,
    /// No pixel is narrower than this many metres.
    pub pixel: f32,
}

impl Acuity {
    pub fn of(view: &View) -> Self {
        match view.is_orthographic() {
            true => Self { texels: view.size.as_vec2().length() / 2.0, pixel: view.focal_length().recip() },
            false => Self { texels: view.focal_length(), pixel: 0.0 },
        }
    }

    /// How many times a `texel` can double before it is wider than the narrowest pixel.
    pub fn least_level(self, texel: DVec2) -> u32 {
        ((self.pixel / texel.max_element() as f32) as u32).max(1).ilog2()
    }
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
    /// No pixel reads a finer layer. Past the last layer, it counts that one's mips.
    pub least_layer: u32,
    map_texels: DVec2,
}

impl Placement {
    /// Aims for a texel to a pixel, as far as the window allows.
    pub fn new(layout: &Layout, shape: Shape, eye: DVec2, acuity: Acuity) -> Self {
        let texel = shape.texel(layout);
        // A layer reaches twice its range to each side. One that holds the whole map has no such limit.
        let window = if shape.layers == 1 { WINDOWS[0] } else { shape.window };
        let texels_to_range = acuity.texels.min((window as f32 - OVERHEAD) / 4.0 / SLACK / SLACK);
        Self {
            shape,
            eye: eye / texel,
            texels_per_metre: texel.recip(),
            finest_range: texels_to_range * texel.min_element() as f32,
            least_layer: acuity.least_level(texel),
            map_texels: layout.extent() / texel,
        }
    }

    /// The layer that serves ground `distance` metres away.
    fn layer_at(&self, distance: f32) -> u32 {
        ((distance / self.finest_range) as u32).max(1).ilog2().max(self.least_layer).min(self.shape.last_layer())
    }

    /// The coarsest layer that may serve ground within `distance` metres.
    pub fn last_layer_within(&self, distance: f32) -> u32 {
        self.layer_at(distance * SLACK)
    }

    /// The layer that serves all ground from `nearest` to `farthest` metres away with no blending, if there is one.
    /// None finer than `least` is read.
    #[inline]
    pub fn sole_layer(&self, nearest: f32, farthest: f32, least: u32) -> Option<u32> {
        let layer = self.layer_at(nearest / SLACK).max(least);
        // `LAYER_BLEND` in `shaders/locate_any.wgsl` starts the blend at 3.5 times the squared range.
        let blend_starts = self.finest_range * (1_u64 << layer.min(63)) as f32 * 3.5_f32.sqrt();
        (farthest * SLACK < blend_starts && layer < self.shape.layers).then_some(layer)
    }

    /// The layers that serve the part of `aabb` within `reach` metres.
    pub fn layers(&self, aabb: &Aabb, reach: f32) -> RangeInclusive<u32> {
        self.layer_at(aabb.nearest() / SLACK)..=self.last_layer_within(aabb.farthest().min(reach))
    }

    /// The first and last pages of `layer` that the pixels in `aabb` within `reach` metres may read.
    pub fn pages(&self, aabb: &Aabb, layer: u32, reach: f32) -> [IVec2; 2] {
        let is_last = layer == self.shape.last_layer();
        let reach = SLACK * if is_last { reach } else { reach.min(self.finest_range * (2 << layer) as f32) };
        [(aabb.min, -MARGIN), (aabb.max, MARGIN)].map(|(corner, margin)| {
            let corner = corner.xz().max(Vec2::splat(-reach)).min(Vec2::splat(reach));
            let texel = (corner.as_dvec2() * self.texels_per_metre + self.eye).clamp(DVec2::ZERO, self.map_texels);
            ((texel.as_ivec2() >> layer) + margin) >> PAGE.ilog2()
        })
    }

    /// For patches that read no coarser layer than `last`: the eye in windows of the first layer, less the laps that
    /// come to whole windows in all of theirs, and would only cost precision.
    pub fn eye_in_windows(&self, last: u32) -> Vec2 {
        (self.eye.rem_euclid(DVec2::splat(f64::from(LAP) * f64::from(1 << last))) / f64::from(self.shape.window))
            .as_vec2()
    }

    /// The rest of `map_coordinates` in `shaders/surface_maps.wgsl`, for patches that read no finer layer than `least`.
    #[inline]
    pub fn limits(&self, least: u8) -> Vec2 {
        let with_last = 1.0 + (self.shape.last_layer() as f32 + 0.5) / 64.0;
        Vec2::new(self.finest_range.powi(-2), (1_i64 << (2 * least.min(31))) as f32 * with_last)
    }

    /// How far a page's middle is from the eye, in the texels of its own layer.
    pub fn texels_to(&self, layer: u32, page: IVec2) -> f32 {
        ((page.as_dvec2() + 0.5) * f64::from(PAGE)).distance(self.eye / f64::from(1 << layer)) as f32
    }
}

/// Every page from the first to the last.
pub(crate) fn each_page([first, last]: [IVec2; 2]) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}

//! Where a stack of wrapping windows lies around the eye, and which of its pages a box of ground reads.
//! `shaders/surface_maps.wgsl` is the other half.

use std::ops::RangeInclusive;

use escarp_quadtree::{Aabb, View};
use escarp_tiles::Layout;
use glam::{DVec2, IVec2, Vec2, Vec3Swizzles};

/// Texels along a page's side.
pub(crate) const PAGE: u32 = 128;
/// The last level serves every distance beyond its own through these. The others need only two, but Mesa gives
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
    /// The [`Square::level`](escarp_material::Square::level) of the first level.
    pub finest: i32,
    pub levels: u32,
    /// Texels along a window's side.
    pub window: u32,
}

impl Shape {
    /// With as many levels as it takes for the last to hold the whole map. A small map gets a narrower window.
    pub fn over(layout: &Layout, finest: i32, window: u32) -> Self {
        let texels = f64::from(layout.size().max_element() - 1) / f64::from(finest).exp2();
        let window = window.min(window_of_at_least(texels as f32 + 2.0 * PAGE as f32));
        let levels = (texels / f64::from(window - 2 * PAGE)).log2().ceil().max(0.0) as u32 + 1;
        Self { finest, levels, window }
    }

    pub fn last_level(self) -> u32 {
        self.levels - 1
    }

    /// The size in metres of the first level's texels.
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
    /// How many of its own texels from the eye a level should start to serve, for a texel to a pixel.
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
    /// In texels of the first level.
    pub eye: DVec2,
    pub texels_per_metre: DVec2,
    /// The first level serves up to twice this many metres, the next up to four times, and so on.
    pub finest_range: f32,
    /// No pixel reads a finer level. Past the last level, it counts that one's mips.
    pub least_level: u32,
    map_texels: DVec2,
}

impl Placement {
    /// Aims for a texel to a pixel, as far as the window allows.
    pub fn new(layout: &Layout, shape: Shape, eye: DVec2, acuity: Acuity) -> Self {
        let texel = shape.texel(layout);
        // A level reaches twice its range to each side. One that holds the whole map has no such limit.
        let window = if shape.levels == 1 { WINDOWS[0] } else { shape.window };
        let texels_to_range = acuity.texels.min((window as f32 - OVERHEAD) / 4.0 / SLACK / SLACK);
        Self {
            shape,
            eye: eye / texel,
            texels_per_metre: texel.recip(),
            finest_range: texels_to_range * texel.min_element() as f32,
            least_level: acuity.least_level(texel),
            map_texels: layout.extent() / texel,
        }
    }

    /// The level that serves ground `distance` metres away.
    fn level_at(&self, distance: f32) -> u32 {
        ((distance / self.finest_range) as u32).max(1).ilog2().max(self.least_level).min(self.shape.last_level())
    }

    /// The coarsest level that may serve ground within `distance` metres.
    pub fn last_level_within(&self, distance: f32) -> u32 {
        self.level_at(distance * SLACK)
    }

    /// The level that serves all ground from `nearest` to `farthest` metres away with no blending, if there is one.
    /// None finer than `least` is read.
    #[inline]
    pub fn sole_level(&self, nearest: f32, farthest: f32, least: u32) -> Option<u32> {
        let level = self.level_at(nearest / SLACK).max(least);
        // `LAYER_BLEND` in `shaders/locate_any.wgsl` starts the blend at 3.5 times the squared range.
        let blend_starts = self.finest_range * (1_u64 << level.min(63)) as f32 * 3.5_f32.sqrt();
        (farthest * SLACK < blend_starts && level < self.shape.levels).then_some(level)
    }

    /// The levels that serve the part of `aabb` within `reach` metres.
    pub fn levels(&self, aabb: &Aabb, reach: f32) -> RangeInclusive<u32> {
        self.level_at(aabb.nearest() / SLACK)..=self.last_level_within(aabb.farthest().min(reach))
    }

    /// The first and last pages of `level` that the pixels in `aabb` within `reach` metres may read.
    pub fn pages(&self, aabb: &Aabb, level: u32, reach: f32) -> [IVec2; 2] {
        let is_last = level == self.shape.last_level();
        let reach = SLACK * if is_last { reach } else { reach.min(self.finest_range * (2 << level) as f32) };
        [(aabb.min, -MARGIN), (aabb.max, MARGIN)].map(|(corner, margin)| {
            let corner = corner.xz().max(Vec2::splat(-reach)).min(Vec2::splat(reach));
            let texel = (corner.as_dvec2() * self.texels_per_metre + self.eye).clamp(DVec2::ZERO, self.map_texels);
            ((texel.as_ivec2() >> level) + margin) >> PAGE.ilog2()
        })
    }

    /// For patches that read no coarser level than `last`: the eye in windows of the first level, less the laps that
    /// come to whole windows in all of theirs, and would only cost precision.
    pub fn eye_in_windows(&self, last: u32) -> Vec2 {
        (self.eye.rem_euclid(DVec2::splat(f64::from(LAP) * f64::from(1 << last))) / f64::from(self.shape.window))
            .as_vec2()
    }

    /// The rest of `map_coordinates` in `shaders/surface_maps.wgsl`, for patches that read no finer level than `least`.
    #[inline]
    pub fn limits(&self, least: u8) -> Vec2 {
        let with_last = 1.0 + (self.shape.last_level() as f32 + 0.5) / 64.0;
        Vec2::new(self.finest_range.powi(-2), (1_i64 << (2 * least.min(31))) as f32 * with_last)
    }

    /// How far a page's middle is from the eye, in the texels of its own level.
    pub fn texels_to(&self, level: u32, page: IVec2) -> f32 {
        ((page.as_dvec2() + 0.5) * f64::from(PAGE)).distance(self.eye / f64::from(1 << level)) as f32
    }
}

/// Every page from the first to the last.
pub(crate) fn each_page([first, last]: [IVec2; 2]) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}

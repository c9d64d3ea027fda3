//! How many levels a clipmap has, how wide they are, and how far each serves.

use escarp_quadtree::View;
use escarp_tiles::Layout;
use glam::DVec2;

/// Texels along a page's side.
pub(crate) const PAGE: u32 = 128;
/// The sides that a view may want its windows to have. Every adapter allows the first.
pub(crate) const WINDOWS: [u32; 6] = [2048, 1536, 1024, 768, 512, 384];
/// Texels past a patch that filtering may read.
pub(super) const MARGIN: i32 = 2;
/// A page is painted when it is this many texels out of reach, so that it is there in time.
pub(super) const LOOK_AHEAD: f32 = 14.0;
/// What a window needs besides the ground in reach, since pages at the rim are only partly used.
const OVERHEAD: f32 = PAGE as f32 + 2.0 * (MARGIN as f32 + LOOK_AHEAD);
/// Allows for the GPU's distances differing a little from the CPU's.
pub(super) const SLACK: f32 = 1.01;
/// The last level serves every distance beyond its own. The map spans at most this share of its window, so that
/// from on the map those are not much beyond.
const LAST_SHARE: f64 = 0.55;

/// The geometry of a clipmap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ClipmapShape {
    /// The [`Square::level`](escarp_material::Square::level) of level 0.
    pub finest: i32,
    /// How many it holds at a time.
    pub levels: u32,
    /// Texels along a window's side.
    pub window: u32,
}

impl ClipmapShape {
    /// With as many levels as it takes for the last to hold the whole map. A small map gets a narrower window.
    pub fn over(layout: &Layout, finest: i32, window: u32) -> Self {
        let texels = map_texels(layout, finest);
        let window = window.min(window_of_at_least(texels as f32 + 2.0 * PAGE as f32));
        let in_last = f64::from(window - 2 * PAGE).min(f64::from(window) * LAST_SHARE);
        // One level must serve while another is painted to take over from it.
        Self { finest, levels: (texels / in_last).log2().ceil().max(1.0) as u32 + 1, window }
    }

    /// A clipmap to go with this one that reaches only `reach` metres, in a window of at most `widest` texels.
    pub fn reaching(self, layout: &Layout, acuity: Acuity, reach: f32, widest: u32) -> Self {
        let window = window_reaching(reach / self.texel(layout).min_element() as f32).min(widest).min(self.window);
        let whole = Self::over(layout, self.finest, window);
        let levels = (reach / whole.finest_range(layout, acuity)).log2().ceil().max(1.0) as u32;
        Self { levels: levels.min(whole.levels), ..whole }
    }

    /// The size in metres of level 0's texels.
    pub fn texel(self, layout: &Layout) -> DVec2 {
        layout.cell() * f64::from(self.finest).exp2()
    }

    /// Level 0 serves up to twice this many metres, the next up to four times, and so on. It aims for a texel to a
    /// pixel, as far as the window allows.
    pub fn finest_range(self, layout: &Layout, acuity: Acuity) -> f32 {
        // A level reaches twice its range to each side. One that holds the whole map has no such limit.
        let holds_the_map = map_texels(layout, self.finest) <= f64::from(self.window - 2 * PAGE);
        let window = if holds_the_map { WINDOWS[0] } else { self.window };
        acuity.texels.min((window as f32 - OVERHEAD) / 4.0 / SLACK / SLACK) * self.texel(layout).min_element() as f32
    }
}

/// Along the map's longer side.
fn map_texels(layout: &Layout, finest: i32) -> f64 {
    f64::from(layout.size().max_element() - 1) / f64::from(finest).exp2()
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

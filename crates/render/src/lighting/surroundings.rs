//! The ground beyond a window, more coarsely with distance, and the shadows that it casts into the window.

use escarp_material::Surface;
use glam::{DVec2, Vec2};

use crate::lighting::window::{Field, Window};

/// Each ring is this many levels coarser than the last, and reaches four times as far.
const LEVELS_A_RING: u32 = 2;
const RING_SIDE: u32 = 576;
/// The last reaches 16 times the width of the widest window.
const RINGS: usize = 3;

/// The top of a shadow, and the metres back to what casts it.
#[derive(Clone, Copy)]
pub(crate) struct Shadow {
    pub height: f32,
    pub distance: f32,
}

impl Shadow {
    /// Lower than any ground, and still safe to add and interpolate.
    pub const NONE: Self = Self { height: -1e12, distance: 0.0 };
}

/// Wider and wider windows, each with its highest point.
pub(crate) struct Surroundings(Vec<(Field, f32)>);

impl Surroundings {
    pub fn of(surface: &Surface, window: Window) -> Self {
        let (layout, middle) = (surface.pyramid.layout(), window.middle());
        let wider = |inner: &Window| {
            (!inner.holds_the_map(layout))
                .then(|| Window::around(layout, inner.level + LEVELS_A_RING, RING_SIDE, middle))
        };
        let ring = |window: Window| {
            let field = window.lit_surface(surface);
            let highest = field.values.iter().fold(f32::MIN, |most, &height| if height > most { height } else { most });
            (field, highest)
        };
        Self(std::iter::successors(Some(window), wider).skip(1).take(RINGS).map(ring).collect())
    }

    /// Marches from the point `ground` along the unit vector `to_light`, where light rises by `rise` a metre, in steps
    /// of `stride` of each ring's cells. Shadows lower than `floor` are of no interest.
    pub fn shadow(&self, ground: DVec2, to_light: Vec2, rise: f32, stride: f32, floor: f32) -> Shadow {
        let (mut shadow, mut distance) = (Shadow::NONE, 0.0);
        for (ring, highest) in &self.0 {
            let cell = ring.window.cell.as_vec2();
            let (start, per_metre) = (ring.locate(ground), to_light / cell);
            let step = stride / per_metre.abs().max_element();
            while highest - distance * rise > shadow.height.max(floor) {
                let Some(height) = ring.between(start + per_metre * distance) else { break };
                if height - distance * rise > shadow.height {
                    shadow = Shadow { height: height - distance * rise, distance };
                }
                distance += step;
            }
        }
        shadow
    }
}

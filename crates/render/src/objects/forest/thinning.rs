//! How far a forest reaches, and how it thins out on the way.
//!
//! Each time the distance doubles, half of the trees narrow to nothing while the rest double in width. That keeps the
//! cover and the skyline, as in Cook and others, "Stochastic Simplification of Aggregate Detail" (2007).

use escarp_population::Woods;

use super::records::PAGE_TREES;
use crate::objects::frame::PropFrame;
use crate::objects::lod::Handover;

/// As in `shaders/objects/impostor.wesl`.
pub(super) const MOST_HALVINGS: usize = 2;
/// A forest has first been halved at this many metres, unless the radius of its largest trees spans more pixels there.
const HALVED: f64 = 1700.0;
const HALVED_PIXELS: f64 = 10.0;
/// In metres, whatever the picture's size: trees of a few pixels still make the skyline.
const FARTHEST: f64 = 4000.0;

/// In metres from the eye.
#[derive(Clone, Copy, Default)]
pub(in crate::objects) struct Thinning {
    /// Where half of the trees are left.
    pub halved: f64,
    /// Where the last have merged into the ground.
    pub reach: f64,
}

impl Thinning {
    pub fn of(woods: &Woods, frame: &PropFrame) -> Self {
        let (detail, share) = (&frame.selection.detail, f64::from(frame.plant_detail()));
        let halved = match detail.is_orthographic() {
            true => 2.0 * FARTHEST,
            false => (woods.radius * f64::from(detail.focal_length()) / HALVED_PIXELS).max(HALVED * share),
        };
        let least_reach = 2.0 * f64::from(Handover::of(frame).distance);
        Self { halved, reach: (FARTHEST * share).min(woods.reach).max(least_reach) }
    }

    /// How many times the trees have been halved by this distance.
    pub(super) fn halvings_at(self, distance: f64) -> usize {
        (0..MOST_HALVINGS).take_while(|&halving| distance >= self.halved * f64::from(1 << halving)).count()
    }
}

/// How many of a page's places are left after so many `halvings`. They are its first.
pub(super) fn places_left(halvings: usize) -> u32 {
    PAGE_TREES as u32 >> halvings
}

/// The texel of a page's tree with this `index`. Neighbours get places far apart, so any first few are evenly spread.
pub(super) fn place_of(index: usize) -> usize {
    (index + 1).reverse_bits() >> PAGE_TREES.leading_zeros()
}

#[test]
fn each_halving_leaves_every_other_tree() {
    for halvings in 0..=MOST_HALVINGS {
        let places = 1..=places_left(halvings) as usize;
        let left = (0..PAGE_TREES).filter(|&index| places.contains(&place_of(index)));
        assert!(left.eq(((1 << halvings) - 1..PAGE_TREES).step_by(1 << halvings)));
    }
}

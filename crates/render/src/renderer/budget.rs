//! Shares GPU memory between views, by narrowing their windows until they all fit.

use escarp_material::Surface;

use crate::lighting::cascades::Cascades;
use crate::lighting::shape::LightShape;
use crate::renderer::wants::Wants;
use crate::terrain::clipmap::shape::{ClipmapShape, window_reaching};
use crate::terrain::clipmap::surface_maps::MapPlan;
use crate::terrain::ground;

/// The widest that each kind of window may be.
struct Widths {
    looks: u32,
    weights: u32,
    light: u32,
}

/// For each step. The weights give way first, since all that they choose is which texture adds detail far off.
const WIDTHS: [Widths; 11] = [
    Widths { looks: 2048, weights: 2048, light: 1088 },
    Widths { looks: 2048, weights: 1024, light: 1088 },
    Widths { looks: 2048, weights: 640, light: 1088 },
    Widths { looks: 1920, weights: 640, light: 1088 },
    Widths { looks: 1792, weights: 640, light: 1088 },
    Widths { looks: 1536, weights: 640, light: 1088 },
    Widths { looks: 1280, weights: 512, light: 1088 },
    Widths { looks: 1024, weights: 512, light: 1088 },
    Widths { looks: 768, weights: 384, light: 832 },
    Widths { looks: 512, weights: 384, light: 576 },
    Widths { looks: 384, weights: 384, light: 320 },
];
/// Up to this step, only the surface maps narrow, and by about one level at most. Large worlds are meant to run so.
const LAST_ORDINARY_STEP: u32 = 7;
/// By this step, the fewest levels hold the largest map.
const LAST_STEP: u32 = WIDTHS.len() as u32 + 26;
/// Holes in shadows need less detail than those in view.
const CASTERS_WINDOW: u32 = 512;
/// At least this share is kept for heights.
const HEIGHTS_SHARE: f64 = 0.215;

/// What a view gets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Plan {
    pub maps: MapPlan,
    pub light: Option<LightShape>,
    pub ground: Option<ClipmapShape>,
}

impl Plan {
    /// Step 0 is all that is wanted. The first steps narrow the windows, and the rest drop their finest levels.
    fn new(surface: &Surface, wants: &Wants, step: u32) -> Self {
        let (layout, rung) = (surface.pyramid.layout(), (step as usize).min(WIDTHS.len() - 1));
        let widest = &WIDTHS[rung];
        let dropped = (step - rung as u32).min(layout.top().level + wants.finest.unsigned_abs());
        let wanted = if wants.looks.is_empty() { CASTERS_WINDOW } else { window_reaching(2.0 * wants.acuity.texels) };
        let shape = ClipmapShape::over(layout, wants.finest + dropped as i32, wanted.min(widest.looks));
        let weights =
            (wants.splat_range > 0.0).then(|| shape.reaching(layout, wants.acuity, wants.splat_range, widest.weights));
        let light = wants.light.then(|| LightShape::over(surface, dropped.min(layout.top().level), widest.light));
        let ground = wants.ground.then(|| ground::shape(surface, step.saturating_sub(LAST_ORDINARY_STEP)));
        Self { maps: MapPlan { shape, looks: wants.looks, weights }, light, ground }
    }

    fn bytes(&self, device: &wgpu::Device) -> u64 {
        let ground = self.ground.map(|shape| (ground::CONTENTS, shape));
        let clipmaps = self.maps.clipmaps().into_iter().chain([ground]).flatten();
        let maps = clipmaps.flat_map(|(contents, shape)| contents.iter().map(move |map| map.bytes(device, shape)));
        maps.sum::<u64>() + self.light.map_or(0, |light| Cascades::bytes_for(device, light))
    }
}

/// One view's part of the budget.
pub(crate) struct Share {
    wants: Wants,
    pub plan: Plan,
    /// Whether it is less than even a large world ordinarily gets.
    pub is_narrowed: bool,
}

/// How a budget is spent.
#[derive(Default)]
pub(crate) struct Split {
    budget: u64,
    /// For each view.
    pub shares: Vec<Share>,
    /// What the plans leave.
    pub heights: u64,
}

impl Split {
    /// At the first step at which all the views fit, or else the last.
    pub fn new(device: &wgpu::Device, surface: &Surface, views: &[Wants], budget: u64, least_heights: u64) -> Self {
        let left =
            |step| budget.saturating_sub(views.iter().map(|it| Plan::new(surface, it, step).bytes(device)).sum());
        let reserve = least_heights.max((budget as f64 * HEIGHTS_SHARE) as u64);
        let step = (0..LAST_STEP).find(|&step| left(step) >= reserve).unwrap_or(LAST_STEP);
        let share = |&wants: &Wants| {
            let [plan, ordinary] = [step, step.min(LAST_ORDINARY_STEP)].map(|step| Plan::new(surface, &wants, step));
            Share { wants, plan, is_narrowed: plan != ordinary }
        };
        Self { budget, shares: views.iter().map(share).collect(), heights: left(step) }
    }

    /// Whether it is what [`Self::new`] would give again.
    pub fn is_for(&self, views: impl Iterator<Item = Wants>, budget: u64) -> bool {
        self.budget == budget && self.shares.iter().map(|share| share.wants).eq(views)
    }
}

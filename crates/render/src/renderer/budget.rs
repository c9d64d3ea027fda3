//! Shares GPU memory between views, by narrowing their windows until they all fit.

use escarp_material::Surface;

use crate::lighting::cascades::LightShape;
use crate::terrain::clipmap::content::Content;
use crate::terrain::clipmap::placement::{Acuity, Placement, Shape, WINDOWS, window_reaching};
use crate::terrain::ground;

/// The sides of the light's windows that go with each of [`WINDOWS`].
const LIGHT_WINDOWS: [u32; 6] = [1088, 1088, 1088, 832, 576, 320];
/// Holes in shadows need less detail than those in view.
const CASTERS_WINDOW: u32 = 512;
/// At least one part in this many is kept for heights.
const HEIGHTS_SHARE: u64 = 6;
/// Up to this step, only the surface maps narrow, and by about one mip at most. Large worlds are meant to run so.
pub(crate) const LAST_ORDINARY_STEP: u32 = 2;
/// By this step, one level holds the largest map.
const LAST_STEP: u32 = 32;

/// What a view would like.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Wants {
    pub acuity: Acuity,
    /// Normals and any colours. Shadow casters have none.
    pub looks: &'static [Content],
    /// The level of the first level.
    pub finest: i32,
    pub splat_range: f32,
    /// Whether distant ground takes its light from the colour map.
    pub baked_sun: bool,
    pub light: bool,
    /// Whether the game's own shaders read it.
    pub ground: bool,
}

/// What a view gets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Plan {
    pub shape: Shape,
    pub looks: &'static [Content],
    pub weights: Option<Shape>,
    pub light: Option<LightShape>,
    pub ground: Option<Shape>,
}

impl Plan {
    /// Step 0 is all that is wanted. The first steps narrow the windows, and the rest drop their finest levels.
    pub fn new(surface: &Surface, wants: &Wants, step: u32) -> Self {
        let (layout, rung) = (surface.pyramid.layout(), (step as usize).min(WINDOWS.len() - 1));
        let dropped = (step - rung as u32).min(layout.top().level + wants.finest.unsigned_abs());
        let wanted = if wants.looks.is_empty() { CASTERS_WINDOW } else { window_reaching(2.0 * wants.acuity.texels) };
        let shape = Shape::over(layout, wants.finest + dropped as i32, wanted.min(WINDOWS[rung]));
        let weights = (wants.splat_range > 0.0).then(|| {
            let placement = Placement::new(layout, shape, Default::default(), wants.acuity);
            let levels = placement.last_level_within(wants.splat_range) + 1;
            let texels = wants.splat_range * placement.texels_per_metre.max_element() as f32;
            Shape { levels, window: window_reaching(texels).min(shape.window), ..shape }
        });
        let first_light = dropped.min(layout.top().level);
        let light = wants.light.then(|| LightShape::over(surface, first_light, LIGHT_WINDOWS[rung]));
        let ground = wants.ground.then(|| ground::shape(surface, step.saturating_sub(LAST_ORDINARY_STEP)));
        Self { shape, looks: wants.looks, weights, light, ground }
    }

    /// In the order of `surface_maps.rs`. Holes are planned for even where there are none, since edits can cut them.
    pub fn clipmaps(&self) -> [Option<(&'static [Content], Shape)>; 3] {
        [
            Some((self.looks, self.shape)).filter(|_| !self.looks.is_empty()),
            self.weights.map(|shape| (&[Content::Weights][..], shape)),
            Some((&[Content::Holes], self.shape)),
        ]
    }

    pub fn ground_clipmap(&self) -> Option<(&'static [Content], Shape)> {
        self.ground.map(|shape| (&[Content::Ground][..], shape))
    }

    fn bytes(&self, device: &wgpu::Device) -> u64 {
        let clipmaps = self.clipmaps().into_iter().chain([self.ground_clipmap()]).flatten();
        let maps = clipmaps.flat_map(|(contents, shape)| contents.iter().map(move |map| map.bytes(device, shape)));
        maps.sum::<u64>() + self.light.map_or(0, |light| light.bytes(device))
    }
}

/// How a budget is spent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Split {
    /// For [`Plan::new`].
    pub step: u32,
    /// What the plans leave.
    pub heights: u64,
}

impl Split {
    /// The first step at which all the views fit, or else the last.
    pub fn new(device: &wgpu::Device, surface: &Surface, views: &[Wants], budget: u64, least_heights: u64) -> Self {
        let at = |step| {
            let spent: u64 = views.iter().map(|wants| Plan::new(surface, wants, step).bytes(device)).sum();
            Self { step, heights: budget.saturating_sub(spent) }
        };
        let reserve = least_heights.max(budget / HEIGHTS_SHARE);
        (0..LAST_STEP).map(at).find(|split| split.heights >= reserve).unwrap_or_else(|| at(LAST_STEP))
    }
}

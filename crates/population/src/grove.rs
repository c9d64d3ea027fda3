//! The props of one rule, scattered plot by plot.

use std::collections::{BTreeMap, BTreeSet};

use escarp_material::{LayerError, Square, Surface};
use escarp_scene::{ObjectId, Sphere};
use escarp_tiles::{Area, Layout, Pyramid};
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rayon::prelude::*;

use crate::population::Props;
use crate::prop::ground_at;
use crate::{ModelId, Prop, Scatter};

/// Texels of the rule's cover along a plot.
const PLOT_TEXELS: i32 = 48;
/// Rules are judged on texels no wider than this many metres, if their reach allows.
const WIDEST_TEXEL: f64 = 8.0;
/// In texels: within this reach, a terrain that streams keeps their level loaded.
const LOADED_REACH: f64 = 480.0;
const LEVELS: std::ops::RangeInclusive<i32> = -12..=20;
/// The default draw distance, in radii: about where a prop is three pixels wide.
const RADII_IN_SIGHT: f64 = 400.0;
/// The most places that one rule offers at a time. An area with more is scattered only around the eye.
const MOST_PLACES: f64 = 4e6;
const MOST_PLOTS: f64 = 4096.0;
/// How many plots a frame scatters, unless it waits for all.
const PLOTS_A_FRAME: usize = 2;
/// In plots: how far beyond the draw distance they are scattered, and how far they are kept.
const EARLY: f64 = 0.5;
const KEPT: f64 = 1.5;
/// In metres and in texels: how far from a point the ground that its rules look at may be.
const RULES_REACH: [f64; 2] = [150.0, 3.0];

#[derive(Clone, Debug)]
pub(crate) struct Grove {
    model: ModelId,
    rule: Scatter,
    radius: f64,
    /// The greatest draw distance.
    reach: f64,
    /// The most that it offers at a time.
    pub places: f64,
    /// Of the texels.
    level: i32,
    layout: Layout,
    /// The first and the last plot that it may use.
    bounds: [IVec2; 2],
    /// Whether all of those are scattered, wherever the eye is.
    is_everywhere: bool,
    plots: BTreeMap<[i32; 2], Plot>,
}

#[derive(Clone, Debug)]
struct Plot {
    props: Vec<ObjectId>,
    /// The level of the heights that they stand on.
    seated_on: u32,
    /// The revision at which it was first found to be out of date.
    stale_since: Option<u64>,
}

impl Grove {
    pub fn new(model: ModelId, sphere: Sphere, rule: Scatter, surface: &Surface) -> Result<Self, LayerError> {
        rule.check(surface.layers.len())?;
        let (layout, spacing) = (*surface.pyramid.layout(), rule.spacing());
        let natural =
            (sphere.radius * f64::from(rule.scale[1]) * RADII_IN_SIGHT).min(spacing * MOST_PLACES.sqrt() / 2.0);
        let reach = rule.draw_distance.map_or(natural, f64::from);
        let [min, max] = rule.area.unwrap_or([DVec2::ZERO, layout.extent()]);
        let [min, max] = [min, max].map(|corner| corner.clamp(DVec2::ZERO, layout.extent()));
        let places = |size: DVec2| (size / spacing).element_product();
        let in_reach = places((max - min).min(DVec2::splat(2.0 * reach)));
        if in_reach > MOST_PLACES * 1.001 {
            let needs = "gives over 4 million places within the draw distance: lower one of them";
            return Err(LayerError { key: "density", needs });
        }
        let finest = (spacing.min(WIDEST_TEXEL) / 2.0).max(reach / LOADED_REACH) / layout.cell().min_element();
        let level = LEVELS.into_iter().find(|&level| f64::from(level).exp2() >= finest).unwrap_or(*LEVELS.end());
        let mut grove = Self {
            model,
            radius: sphere.radius,
            reach,
            places: in_reach,
            level,
            layout,
            bounds: [IVec2::ZERO; 2],
            is_everywhere: false,
            plots: BTreeMap::new(),
            rule,
        };
        // Texels are counted in 32 bits.
        grove.bounds = [min, max].map(|at| (at / grove.plot_size()).as_ivec2().min(IVec2::MAX / (2 * PLOT_TEXELS)));
        let plots = (grove.bounds[1] - grove.bounds[0] + 1).as_dvec2().element_product();
        grove.is_everywhere = grove.rule.area.is_some() && places(max - min) <= MOST_PLACES && plots <= MOST_PLOTS;
        grove.places = if grove.is_everywhere { places(max - min) } else { in_reach };
        Ok(grove)
    }

    fn plot_size(&self) -> DVec2 {
        self.square([0; 2]).texel(self.layout.cell()) * f64::from(PLOT_TEXELS)
    }

    fn square(&self, plot: [i32; 2]) -> Square {
        Square { level: self.level, origin: IVec2::from(plot) * PLOT_TEXELS, side: PLOT_TEXELS as usize }
    }

    /// The samples within `margin` metres of a plot.
    fn area(&self, plot: [i32; 2], margin: f64) -> Option<Area> {
        let min = IVec2::from(plot).as_dvec2() * self.plot_size();
        self.layout.area(min - margin, min + self.plot_size() + margin)
    }

    fn surroundings(&self, plot: [i32; 2]) -> Option<Area> {
        self.area(plot, RULES_REACH[0].max(RULES_REACH[1] * self.plot_size().max_element() / f64::from(PLOT_TEXELS)))
    }

    fn seat(&self, plot: [i32; 2], pyramid: &Pyramid) -> u32 {
        self.area(plot, 0.0).map_or(0, |area| pyramid.finest_loaded(0, area))
    }

    /// Marks the plots whose ground has been edited since `revision`, or has loaded in more detail.
    pub fn notice(&mut self, pyramid: &Pyramid, revision: u64) {
        let edits: Vec<_> = pyramid.edited_since(revision).collect();
        let mut plots = std::mem::take(&mut self.plots);
        for (&at, plot) in &mut plots {
            let is_edited = |edit: &Area| self.surroundings(at).and_then(|area| area.overlap(*edit)).is_some();
            if edits.iter().any(is_edited) || plot.seated_on > 0 && self.seat(at, pyramid) < plot.seated_on {
                plot.stale_since.get_or_insert(revision);
            }
        }
        self.plots = plots;
    }

    /// Metres over the ground from the nearest of `eyes` to a plot.
    fn distance(&self, plot: [i32; 2], eyes: &[DVec3]) -> f64 {
        let (min, size) = (IVec2::from(plot).as_dvec2() * self.plot_size(), self.plot_size());
        eyes.iter().map(|eye| eye.xz().clamp(min, min + size).distance(eye.xz())).fold(f64::INFINITY, f64::min)
    }

    /// Metres that are `plots` beyond where any prop is drawn.
    fn beyond(&self, plots: f64) -> f64 {
        self.reach + 3.0 * self.radius * f64::from(self.rule.scale[1]) + plots * self.plot_size().max_element()
    }

    /// Those that are missing, and then those longest stale, so that a held brush starves none. Ties go nearest first.
    fn wanted(&self, eyes: &[DVec3]) -> Vec<[i32; 2]> {
        let ([first, last], size) = (self.bounds, self.plot_size());
        let reach = if self.is_everywhere { f64::INFINITY } else { self.beyond(EARLY).min(24.0 * size.max_element()) };
        let around = |eye: &DVec3| {
            let [min, max] = [-reach, reach].map(|way| ((eye.xz() + way) / size).as_ivec2().clamp(first, last));
            (min.y..=max.y).flat_map(move |z| (min.x..=max.x).map(move |x| [x, z]))
        };
        let is_wanted = |plot: &[i32; 2]| {
            self.plots.get(plot).is_none_or(|plot| plot.stale_since.is_some()) && self.distance(*plot, eyes) <= reach
        };
        let mut wanted = Vec::from_iter(eyes.iter().flat_map(around).filter(is_wanted).collect::<BTreeSet<_>>());
        wanted.sort_by_cached_key(|&plot| {
            (self.plots.get(&plot).and_then(|it| it.stale_since), self.distance(plot, eyes).to_bits())
        });
        wanted
    }

    /// Drops the plots that are far from all `eyes`, and scatters those that are wanted and whose ground has loaded.
    pub fn grow(&mut self, props: &mut Props, surface: &Surface, eyes: &[DVec3], waits: bool) {
        let (pyramid, level) = (&*surface.pyramid, self.level.max(0) as u32);
        let is_far = |plot: &[i32; 2]| !self.is_everywhere && self.distance(*plot, eyes) > self.beyond(KEPT);
        let far: Vec<_> = self.plots.keys().copied().filter(is_far).collect();
        far.into_iter().for_each(|plot| self.clear(plot, props));

        let mut wanted = self.wanted(eyes);
        let margin = RULES_REACH[1] * self.plot_size().max_element() / f64::from(PLOT_TEXELS);
        wanted.retain(|&plot| self.area(plot, margin).is_some_and(|area| pyramid.finest_loaded(level, area) <= level));
        if !(waits || pyramid.is_whole() && self.plots.is_empty()) {
            wanted.truncate(PLOTS_A_FRAME);
        }
        let scatter = |&plot: &[i32; 2]| self.props_in(plot, surface);
        let grown: Vec<_> = match wanted.len() > PLOTS_A_FRAME {
            true => wanted.par_iter().map(scatter).collect(),
            false => wanted.iter().map(scatter).collect(),
        };
        for (plot, grown) in wanted.into_iter().zip(grown) {
            self.clear(plot, props);
            let props = grown.into_iter().filter_map(|(prop, datum)| props.add(prop, datum).ok()).collect();
            self.plots.insert(plot, Plot { props, seated_on: self.seat(plot, pyramid), stale_since: None });
        }
    }

    fn clear(&mut self, plot: [i32; 2], props: &mut Props) {
        self.plots.remove(&plot).into_iter().flat_map(|plot| plot.props).for_each(|id| _ = props.remove(id));
    }

    /// Each with the height of the ground under it.
    fn props_in(&self, plot: [i32; 2], surface: &Surface) -> Vec<(Prop, f64)> {
        let (pyramid, mut props) = (&*surface.pyramid, Vec::new());
        for place in self.rule.places(surface, self.square(plot)) {
            let mut holes = [false; 4];
            pyramid.read_holes(0, (place.at / pyramid.cell()).as_ivec2(), 2, &mut holes);
            let natural = (self.radius * f64::from(place.scale) * RADII_IN_SIGHT).min(self.reach) as f32;
            let draw_distance = self.rule.draw_distance.unwrap_or(natural);
            let prop = Prop { basis: place.basis, draw_distance, ..Prop::standing(self.model, place.at) };
            props.extend((holes == [false; 4]).then(|| (prop, ground_at(pyramid, place.at))));
        }
        props
    }
}

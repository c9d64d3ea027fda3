//! How one rule divides the ground into square plots, and what it puts in each.

use escarp_material::{LayerError, Square, Surface};
use escarp_scene::Sphere;
use escarp_tiles::{Area, Layout, Pyramid};
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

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
/// A rule is refused if it is so dense that the default would have to be under this: its props would be gone from
/// most views, yet take all the memory that a rule may.
const FEWEST_RADII_IN_SIGHT: f64 = 50.0;
/// A rule with no more places than this is cheap enough to draw whole, and to scatter before it is in sight.
const FEW_PLACES: f64 = 1e6;
/// The most places that one rule offers at a time. An area with more is scattered only around the eye.
const MOST_PLACES: f64 = 4e6;
const MOST_PLOTS: f64 = 4096.0;
/// Plots are scattered no more than this many from an eye.
const MOST_PLOTS_OFF: f64 = 24.0;
/// Whether a plot is far below the eye is judged from heights this many levels coarser than its texels.
const ROUGH_LEVELS: i32 = 3;
/// In metres and in texels: how far from a point the ground that its rules look at may be.
const RULES_REACH: [f64; 2] = [150.0, 3.0];

/// A column and a row.
pub(crate) type PlotId = [i32; 2];

#[derive(Debug)]
pub(crate) struct Plots {
    model: ModelId,
    rule: Scatter,
    radius: f64,
    /// The greatest draw distance.
    pub reach: f64,
    /// The most that it offers at a time.
    pub places: f64,
    /// The draw distance that it would have by default, if it is too dense for that.
    pub forgone_reach: Option<f64>,
    /// Of the texels.
    level: i32,
    layout: Layout,
    /// The first and the last plot that it may use.
    bounds: [IVec2; 2],
    /// Whether all of those are scattered, wherever the eye is.
    pub is_everywhere: bool,
}

/// What one plot is to hold.
#[derive(Clone, Debug)]
pub(crate) struct Seedlings {
    pub plot: PlotId,
    /// Each with the height of the ground under it.
    pub props: Vec<(Prop, f64)>,
    /// The level and the revision of the heights that they stand on.
    pub seated_on: u32,
    pub revision: u64,
}

impl Plots {
    pub fn new(model: ModelId, sphere: Sphere, rule: Scatter, surface: &Surface) -> Result<Self, LayerError> {
        rule.check(surface.layers.len())?;
        let (layout, spacing) = (*surface.pyramid.layout(), rule.spacing());
        let [min, max] = rule.area.unwrap_or([DVec2::ZERO, layout.extent()]);
        let [min, max] = [min, max].map(|corner| corner.clamp(DVec2::ZERO, layout.extent()));
        let places = |size: DVec2| (size / spacing).element_product();
        let radius = sphere.radius * f64::from(rule.scale[1]);
        let (natural, is_small) = (radius * RADII_IN_SIGHT, places(max - min) <= FEW_PLACES);
        let affordable = if is_small { f64::INFINITY } else { spacing * MOST_PLACES.sqrt() / 2.0 };
        let reach = rule.draw_distance.map_or(natural.min(affordable), f64::from);
        if rule.draw_distance.is_none() && affordable < radius * FEWEST_RADII_IN_SIGHT {
            let needs = "is too high for a model of this size, and counts objects to a hectare: lower it, or give a \
                small `area` or a short `draw-distance`";
            return Err(LayerError { key: "density", needs });
        }
        let in_reach = places((max - min).min(DVec2::splat(2.0 * reach)));
        if in_reach > MOST_PLACES * 1.001 {
            let needs = "gives over 4 million places within the draw distance: lower one of them";
            return Err(LayerError { key: "density", needs });
        }
        let finest = (spacing.min(WIDEST_TEXEL) / 2.0).max(reach / LOADED_REACH) / layout.cell().min_element();
        let level = LEVELS.into_iter().find(|&level| f64::from(level).exp2() >= finest).unwrap_or(*LEVELS.end());
        let mut plots = Self {
            model,
            radius: sphere.radius,
            reach,
            places: in_reach,
            forgone_reach: (rule.draw_distance.is_none() && reach < natural).then_some(natural),
            level,
            layout,
            bounds: [IVec2::ZERO; 2],
            is_everywhere: false,
            rule,
        };
        // Texels are counted in 32 bits.
        plots.bounds = [min, max].map(|at| (at / plots.size()).as_ivec2().min(IVec2::MAX / (2 * PLOT_TEXELS)));
        let count = (plots.bounds[1] - plots.bounds[0] + 1).as_dvec2().element_product();
        plots.is_everywhere = plots.rule.area.is_some() && places(max - min) <= MOST_PLACES && count <= MOST_PLOTS;
        plots.places = if plots.is_everywhere { places(max - min) } else { in_reach };
        Ok(plots)
    }

    pub fn is_cheap(&self) -> bool {
        self.places <= FEW_PLACES
    }

    pub fn size(&self) -> DVec2 {
        self.square([0; 2]).texel(self.layout.cell()) * f64::from(PLOT_TEXELS)
    }

    fn square(&self, plot: PlotId) -> Square {
        Square { level: self.level, origin: IVec2::from(plot) * PLOT_TEXELS, side: PLOT_TEXELS as usize }
    }

    /// The samples within `margin` metres of a plot.
    fn area(&self, plot: PlotId, margin: f64) -> Option<Area> {
        let min = IVec2::from(plot).as_dvec2() * self.size();
        self.layout.area(min - margin, min + self.size() + margin)
    }

    fn surroundings(&self, plot: PlotId) -> Option<Area> {
        self.area(plot, RULES_REACH[0].max(RULES_REACH[1] * self.size().max_element() / f64::from(PLOT_TEXELS)))
    }

    fn seat(&self, plot: PlotId, pyramid: &Pyramid) -> u32 {
        self.area(plot, 0.0).map_or(0, |area| pyramid.finest_loaded(0, area))
    }

    /// Whether what was scattered on heights of the level `seated_on` is out of date, after `edits`.
    pub fn is_stale(&self, plot: PlotId, seated_on: u32, pyramid: &Pyramid, edits: &[Area]) -> bool {
        let is_edited = |edit: &Area| self.surroundings(plot).and_then(|area| area.overlap(*edit)).is_some();
        edits.iter().any(is_edited) || seated_on > 0 && self.seat(plot, pyramid) < seated_on
    }

    /// Whether `pyramid` has the heights that the rule is judged on.
    pub fn has_loaded(&self, plot: PlotId, pyramid: &Pyramid) -> bool {
        let (level, margin) =
            (self.level.max(0) as u32, RULES_REACH[1] * self.size().max_element() / f64::from(PLOT_TEXELS));
        self.area(plot, margin).is_some_and(|area| pyramid.finest_loaded(level, area) <= level)
    }

    pub fn is_below(&self, plot: PlotId, height: f64, pyramid: &Pyramid) -> bool {
        let min = IVec2::from(plot).as_dvec2() * self.size();
        pyramid.is_below(min, min + self.size(), height as f32, (self.level + ROUGH_LEVELS).max(0) as u32)
    }

    /// Metres over the ground from the nearest of `eyes` to a plot.
    pub fn distance(&self, plot: PlotId, eyes: &[DVec3]) -> f64 {
        let (min, size) = (IVec2::from(plot).as_dvec2() * self.size(), self.size());
        eyes.iter().map(|eye| eye.xz().clamp(min, min + size).distance(eye.xz())).fold(f64::INFINITY, f64::min)
    }

    /// Metres that are `plots` beyond where any prop is drawn.
    pub fn beyond(&self, plots: f64) -> f64 {
        self.reach + 3.0 * self.radius * f64::from(self.rule.scale[1]) + plots * self.size().max_element()
    }

    /// Those that are up to `early` plots beyond where any prop is drawn from `eye`.
    pub fn around(&self, eye: DVec3, early: f64) -> impl Iterator<Item = PlotId> {
        let ([first, last], size) = (self.bounds, self.size());
        let most = MOST_PLOTS_OFF * size.max_element();
        let reach = if self.is_everywhere { f64::INFINITY } else { self.beyond(early).min(most) };
        let [min, max] = [-reach, reach].map(|way| ((eye.xz() + way) / size).as_ivec2().clamp(first, last));
        let square = (min.y..=max.y).flat_map(move |z| (min.x..=max.x).map(move |x| [x, z]));
        square.filter(move |&plot| self.distance(plot, &[eye]) <= reach)
    }

    pub fn scatter(&self, plot: PlotId, surface: &Surface) -> Seedlings {
        let (pyramid, mut props) = (&*surface.pyramid, Vec::new());
        for place in self.rule.places(surface, self.square(plot)) {
            let mut holes = [false; 4];
            pyramid.read_holes(0, (place.at / pyramid.cell()).as_ivec2(), 2, &mut holes);
            let natural = (self.radius * f64::from(place.scale) * RADII_IN_SIGHT).min(self.reach) as f32;
            let draw_distance = self.rule.draw_distance.unwrap_or(natural);
            let prop = Prop { basis: place.basis, draw_distance, ..Prop::standing(self.model, place.at) };
            props.extend((holes == [false; 4]).then(|| (prop, ground_at(pyramid, place.at))));
        }
        Seedlings { plot, props, seated_on: self.seat(plot, pyramid), revision: pyramid.revision() }
    }
}

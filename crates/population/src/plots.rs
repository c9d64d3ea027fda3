//! One rule on one terrain, and how it divides the ground into square plots that come and go with the eye.

use escarp_material::LayerError;
use escarp_tiles::{Layout, Pyramid};
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use crate::census::{Kind, Rectangle};
use crate::scatter::{Growth, Place};
use crate::{Census, ModelId, Prop, Scatter, Woods};

/// Samples of a plot's own level along it.
const PLOT_TEXELS: i32 = 48;
/// Rules are judged on texels no wider than this many metres.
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
/// In texels: the heights around a plot that are loaded before it is first scattered.
const RULES_REACH: f64 = 3.0;
/// The share of its model's width, to each side, that an object keeps clear of props.
const SPREAD: f64 = 0.35;

/// A column and a row.
pub(crate) type PlotId = [i32; 2];

#[derive(Debug)]
pub(crate) struct Plots {
    /// The rule's place among a population's.
    pub index: usize,
    pub rule: Scatter,
    pub lattice: u16,
    /// How many of the rule's objects grow, from 0 to 1.
    pub share: f32,
    pub models: Vec<ModelId>,
    /// Of each model, and the greatest of them.
    radii: Vec<f64>,
    radius: f64,
    /// In metres: how far its objects keep from props, and how tall they may be.
    pub spread: f64,
    pub height: f64,
    /// The ground that it may use.
    pub range: Rectangle,
    /// The greatest draw distance.
    pub reach: f64,
    /// If impostors take over from its props, how far it could afford to have those.
    pub impostor_reach: Option<f64>,
    /// The most that it offers at a time.
    pub places: f64,
    /// The draw distance that it would have by default, if it is too dense for that.
    pub forgone_reach: Option<f64>,
    /// Of the texels that it is judged on. Only the density and the map's cells decide it.
    pub level: i32,
    /// The finest that is loaded as far as it is drawn, which sets the size of a plot.
    plot_level: i32,
    layout: Layout,
    /// The first and the last plot that it may use.
    bounds: [IVec2; 2],
    /// Whether all of those are scattered, wherever the eye is.
    pub is_everywhere: bool,
}

impl Plots {
    /// The next rule of `census`, which has the `models`. If they join the `woods`, they are props to `tree_reach` metres.
    pub fn new(
        models: &[ModelId],
        rule: Scatter,
        census: &Census,
        woods: &Woods,
        tree_reach: f64,
    ) -> Result<Self, LayerError> {
        rule.check(census.surface.layers.len())?;
        let (layout, spacing) = (*census.pyramid().layout(), rule.spacing());
        let kinds = || models.iter().map(|model| &census.kinds[model.index()]);
        let greatest = |measure: fn(&Kind) -> f64| kinds().map(measure).fold(0.0, f64::max);
        let [min, max] = rule.area.unwrap_or([DVec2::ZERO, layout.extent()]);
        let [min, max] = [min, max].map(|corner| corner.clamp(DVec2::ZERO, layout.extent()));
        let places = |size: DVec2| (size / spacing).element_product();
        let radius = greatest(|kind| kind.sphere.radius) * f64::from(rule.scale[1]);
        let (natural, is_small) = (radius * RADII_IN_SIGHT, places(max - min) <= FEW_PLACES);
        let affordable = if is_small { f64::INFINITY } else { spacing * MOST_PLACES.sqrt() / 2.0 };
        let reach = rule.draw_distance.map_or(natural.min(affordable), f64::from);
        let forgone_reach = (rule.draw_distance.is_none() && reach < natural).then_some(natural);
        let has_impostors =
            rule.draw_distance.is_none() && reach > tree_reach && woods.admits(models, rule.scale[1], census);
        let reach = if has_impostors { tree_reach } else { reach };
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
        let level_of = |texel: f64| {
            let is_wide_enough = |&level: &i32| f64::from(level).exp2() >= texel / layout.cell().min_element();
            LEVELS.into_iter().find(is_wide_enough).unwrap_or(*LEVELS.end())
        };
        let level = level_of(spacing.min(WIDEST_TEXEL) / 2.0);
        // Texels and the lattice's squares are counted in 32 bits.
        let farthest = (layout.cell() * f64::from(level).exp2()).min(DVec2::splat(spacing)) * f64::from(i32::MAX / 2);
        let mut plots = Self {
            index: census.rules.len(),
            lattice: rule.lattice(),
            share: 1.0,
            models: models.into(),
            radii: kinds().map(|kind| kind.sphere.radius).collect(),
            radius: greatest(|kind| kind.sphere.radius),
            spread: SPREAD * greatest(|kind| (kind.corners[1] - kind.corners[0]).xz().max_element().into()),
            height: greatest(|kind| kind.corners[1].y.into()) * f64::from(rule.scale[1]),
            range: [min, max].map(|corner| corner.min(farthest)),
            reach,
            places: in_reach,
            impostor_reach: has_impostors.then_some(affordable),
            forgone_reach,
            level,
            plot_level: level.max(level_of(reach / LOADED_REACH)),
            layout,
            bounds: [IVec2::ZERO; 2],
            is_everywhere: false,
            rule,
        };
        plots.bounds = plots.range.map(|corner| plots.plot_at(corner).into());
        let count = (plots.bounds[1] - plots.bounds[0] + 1).as_dvec2().element_product();
        plots.is_everywhere = plots.rule.area.is_some() && places(max - min) <= MOST_PLACES && count <= MOST_PLOTS;
        plots.places = if plots.is_everywhere { places(max - min) } else { in_reach };
        Ok(plots)
    }

    pub fn is_cheap(&self) -> bool {
        self.places <= FEW_PLACES
    }

    /// The size in metres of a level's texels.
    pub fn texel(&self, level: i32) -> DVec2 {
        self.layout.cell() * 2_f64.powi(level)
    }

    pub fn size(&self) -> DVec2 {
        self.texel(self.plot_level) * f64::from(PLOT_TEXELS)
    }

    pub fn plot_at(&self, at: DVec2) -> PlotId {
        (at / self.size()).as_ivec2().into()
    }

    pub fn rectangle(&self, plot: PlotId) -> Rectangle {
        [0, 1].map(|step| (IVec2::from(plot) + step).as_dvec2() * self.size())
    }

    /// Whether `pyramid` has heights that are fine enough for stand-ins.
    pub fn has_loaded(&self, plot: PlotId, pyramid: &Pyramid) -> bool {
        let (level, [min, max]) = (self.plot_level.max(0) as u32, self.rectangle(plot));
        let margin = RULES_REACH * self.texel(self.plot_level);
        self.layout.area(min - margin, max + margin).is_some_and(|area| pyramid.finest_loaded(level, area) <= level)
    }

    pub fn is_below(&self, plot: PlotId, height: f64, pyramid: &Pyramid) -> bool {
        let [min, max] = self.rectangle(plot);
        pyramid.is_below(min, max, height as f32, (self.plot_level + ROUGH_LEVELS).max(0) as u32)
    }

    /// Metres over the ground from the nearest of `eyes` to a plot.
    pub fn distance(&self, plot: PlotId, eyes: &[DVec3]) -> f64 {
        let [min, max] = self.rectangle(plot);
        eyes.iter().map(|eye| eye.xz().clamp(min, max).distance(eye.xz())).fold(f64::INFINITY, f64::min)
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

    /// What grows in a place, if anything does.
    pub fn prop(&self, place: &Place) -> Prop {
        let Growth { basis, scale, choice } = self.rule.growth(place, self.models.len());
        let natural = (self.radii[choice] * f64::from(scale) * RADII_IN_SIGHT).min(self.reach) as f32;
        let draw_distance = self.rule.draw_distance.unwrap_or(natural);
        Prop { basis, draw_distance, ..Prop::standing(self.models[choice], place.at) }
    }
}

//! What the rules put in any rectangle. It is a function of the census alone, and of no eye or draw distance.

use escarp_material::{Square, Stretch};
use escarp_tiles::{Area, Clearing, Miss, ObjectKey, Pyramid, TILE_CELLS, TileId};
use glam::{DVec2, DVec3, FloatExt, IVec2, UVec2, Vec3Swizzles};

use crate::census::Rectangle;
use crate::footprint::Footprint;
use crate::plots::Plots;
use crate::prop::ground_at;
use crate::scatter::Place;
use crate::{Census, Prop};

/// The cover is painted in blocks of this many texels a side.
const BLOCK_TEXELS: i32 = 48;
/// Where places are more texels apart than this, it is quicker to paint the one texel under each.
const SPARSE_TEXELS: f64 = 16.0;
/// [`Census::objects_in`] sows this many squares a side at a time.
const BATCH_SQUARES: f64 = 64.0;

/// One object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seedling {
    /// What it is called.
    pub key: ObjectKey,
    /// How it stands.
    pub prop: Prop,
    /// The height of its footing.
    pub datum: f64,
    /// If not, it was judged on coarse ground, and is only a stand-in to draw from afar.
    pub is_sure: bool,
}

/// All that keeps one rule's objects off some of a rectangle, other than the ground.
struct Obstacles {
    stretches: Vec<Stretch>,
    clearings: Vec<Clearing>,
    footprints: Vec<Footprint>,
}

/// One rule at work in one rectangle.
struct Sowing<'a> {
    census: &'a Census,
    plots: &'a Plots,
    /// Of the cover's texels.
    level: i32,
    bounds: Rectangle,
    is_loaded: bool,
    seedlings: Vec<Seedling>,
}

impl Census {
    /// What a rule scatters from one corner up to, but not on, the other, in no order. With `coarser` over 0, it is
    /// judged on texels that many levels wider, which is quicker, but gives only stand-ins.
    pub fn sow(&self, rule: usize, [min, max]: Rectangle, coarser: u32) -> Vec<Seedling> {
        let (plots, [least, most]) = (&*self.rules[rule], self.rules[rule].range);
        let (bounds, level) = ([min.max(least), max.min(most)], plots.level + coarser.min(8) as i32);
        if !(min.cmplt(max).all() && bounds[0].cmplt(bounds[1]).all()) {
            return Vec::new();
        }
        let is_loaded = self.is_loaded(bounds);
        let mut sowing = Sowing { census: self, plots, level, bounds, is_loaded, seedlings: Vec::new() };
        match plots.rule.spacing() > SPARSE_TEXELS * plots.texel(level).max_element() {
            true => sowing.sow_place_by_place(),
            false => sowing.sow_block_by_block(),
        }
        sowing.seedlings
    }

    /// Every object whose origin is from one corner up to, but not on, the other. They are found as they are asked for.
    pub fn objects_in(self, [min, max]: Rectangle) -> Result<impl Iterator<Item = Seedling>, Miss> {
        if !min.cmple(max).all() {
            return Err(Miss::OffMap);
        }
        self.require([min, max])?;
        let is_inside = |(_, prop): &(_, Prop)| contains([min, max], prop.position.xz());
        let fixtures = self.fixtures_in([min, max]).filter(is_inside).map(|(key, prop)| self.seat(key, prop));
        let fixtures = Vec::from_iter(fixtures);
        let batches = self.rules.clone().into_iter().flat_map(move |plots| {
            let (min, max) = (min.max(plots.range[0]), max.min(plots.range[1]));
            let side = BATCH_SQUARES * plots.rule.spacing();
            let corner = move |at: UVec2| (min + at.as_dvec2() * side).min(max);
            let all = Area { first: UVec2::ZERO, last: ((max - min) / side).as_uvec2() };
            all.iter().map(move |at| (plots.index, [corner(at), corner(at + 1)]))
        });
        Ok(fixtures.into_iter().chain(batches.flat_map(move |(rule, bounds)| self.sow(rule, bounds, 0))))
    }

    /// One object, if there is such a one.
    pub fn object(&self, key: ObjectKey) -> Result<Option<Seedling>, Miss> {
        match (self.entry(key), self.home_of(key)) {
            (Some(entry), _) => {
                entry.now.map(|prop| self.require([prop.position.xz(); 2]).map(|()| self.seat(key, prop))).transpose()
            }
            (None, Some((rule, home))) => {
                let at = home.position.xz();
                self.require([at; 2])?;
                Ok(self.sow(rule, [at, at.map(f64::next_up)], 0).into_iter().find(|found| found.key == key))
            }
            (None, None) => Ok(None),
        }
    }

    /// A fixture, on the ground as far as that is loaded.
    pub fn seat(&self, key: ObjectKey, prop: Prop) -> Seedling {
        Seedling { key, prop, datum: prop.footing.under(prop.position, self.pyramid()), is_sure: true }
    }

    /// How many alterations are of objects that a rule gave when it had another density or seed.
    pub fn outdated(&self) -> usize {
        let is_outdated = |key: &ObjectKey| match *key {
            ObjectKey::Scattered { rule, .. } => (rule as usize) < self.rules.len() && self.place_of(*key).is_none(),
            _ => false,
        };
        self.alterations.list().filter_map(|alteration| alteration.key()).filter(is_outdated).count()
    }

    fn require(&self, rectangle: Rectangle) -> Result<(), Miss> {
        self.needs(rectangle).filter(|_| !self.is_loaded(rectangle)).map_or(Ok(()), |area| Err(Miss::NotLoaded(area)))
    }

    /// A scattered object's rule, and how it stands if it grows.
    pub(crate) fn home_of(&self, key: ObjectKey) -> Option<(usize, Prop)> {
        let (plots, place) = self.place_of(key)?;
        Some((plots.index, plots.prop(&place)))
    }

    fn place_of(&self, key: ObjectKey) -> Option<(&Plots, Place)> {
        let ObjectKey::Scattered { rule, lattice, row, column } = key else { return None };
        let plots = self.rules.get(rule as usize).filter(|plots| plots.lattice == lattice)?;
        Some((plots, plots.rule.place(UVec2::new(column, row), plots.rule.spacing())))
    }

    /// Whether a scattered object that was sure at the height `datum` still may be, for all that is loaded.
    pub(crate) fn may_remain(&self, key: ObjectKey, datum: f64) -> bool {
        self.place_of(key).is_some_and(|(plots, place)| {
            let is_free = || Obstacles::new(self, plots, [place.at; 2]).allow(plots, &place, datum);
            !self.is_loaded([place.at; 2]) && self.entry(key).is_none() && is_free()
        })
    }
}

impl Sowing<'_> {
    fn sow_block_by_block(&mut self) {
        let texel = self.plots.texel(self.level);
        let [first, last] = [self.bounds[0], self.bounds[1].map(f64::next_down)].map(|at| (at / texel).as_ivec2());
        for block in (Area { first: UVec2::ZERO, last: ((last - first) / BLOCK_TEXELS).as_uvec2() }).iter() {
            let origin = first + block.as_ivec2() * BLOCK_TEXELS;
            let size = (last - origin + 1).min(IVec2::splat(BLOCK_TEXELS));
            let square = Square { level: self.level, origin, side: size.max_element() as usize };
            let Some(cover) = self.plots.rule.cover(&self.census.surface, square) else { continue };
            let [min, max] = [origin, origin + size].map(|corner| corner.as_dvec2() * texel);
            let bounds = [min.max(self.bounds[0]), max.min(self.bounds[1])];
            let obstacles = Obstacles::new(self.census, self.plots, bounds);
            for place in self.plots.rule.places(bounds) {
                let within = (place.at / texel).as_ivec2() - origin;
                if within.cmpge(IVec2::ZERO).all() && within.cmplt(size).all() && contains(self.bounds, place.at) {
                    self.offer(&place, cover[within.y as usize * square.side + within.x as usize], &obstacles);
                }
            }
        }
    }

    fn sow_place_by_place(&mut self) {
        let (plots, bounds) = (self.plots, self.bounds);
        let obstacles = Obstacles::new(self.census, plots, bounds);
        for place in plots.rule.places(bounds).filter(|place| contains(bounds, place.at)) {
            let square = Square { level: self.level, origin: (place.at / plots.texel(self.level)).as_ivec2(), side: 1 };
            self.offer(&place, plots.rule.cover(&self.census.surface, square).map_or(0.0, |it| it[0]), &obstacles);
        }
    }

    fn offer(&mut self, place: &Place, cover: f32, obstacles: &Obstacles) {
        let (census, plots, pyramid) = (self.census, self.plots, &**self.census.pyramid());
        // A texel may be wider than a painted road.
        let is_painted_over = |layer| place.need >= 1.0 - other_paint(pyramid, place.at, layer);
        if place.need >= cover * plots.share || plots.rule.layer.is_some_and(is_painted_over) {
            return;
        }
        let datum = match pyramid.height_at(place.at.x, place.at.y) {
            Ok(height) => height,
            Err(_) if is_hole(pyramid, place.at) => return,
            Err(_) => ground_at(pyramid, place.at),
        };
        // It may be wider than a stream too.
        if plots.rule.keeps_dry() && census.surface.water_over(place.at).is_some_and(|level| f64::from(level) > datum) {
            return;
        }
        let [column, row] = place.square.into();
        let key = ObjectKey::Scattered { rule: plots.index as u32, lattice: plots.lattice, row, column };
        if obstacles.allow(plots, place, datum) && census.entry(key).is_none() {
            let is_sure = self.level == plots.level && (self.is_loaded || census.is_loaded([place.at; 2]));
            self.seedlings.push(Seedling { key, prop: plots.prop(place), datum, is_sure });
        }
    }
}

impl Obstacles {
    fn new(census: &Census, plots: &Plots, [min, max]: Rectangle) -> Self {
        Self {
            stretches: plots.rule.clearings.iter().flat_map(|clearing| clearing.stretches(min, max)).collect(),
            clearings: census.alterations.clearings_in(min, max).collect(),
            footprints: census.footprints_in([min - plots.spread, max + plots.spread]).collect(),
        }
    }

    fn allow(&self, plots: &Plots, place: &Place, datum: f64) -> bool {
        let foot = DVec3::new(place.at.x, datum, place.at.y);
        !(self.stretches.iter().any(|stretch| stretch.aside(place.at) < place.fringe)
            || self.clearings.iter().any(|clearing| clearing.contains(place.at))
            || self.footprints.iter().any(|footprint| footprint.meets(foot, plots.height, plots.spread)))
    }
}

fn contains([min, max]: Rectangle, at: DVec2) -> bool {
    at.cmpge(min).all() && at.cmplt(max).all()
}

fn is_hole(pyramid: &Pyramid, at: DVec2) -> bool {
    let mut holes = [false; 4];
    pyramid.read_holes(0, (at / pyramid.cell()).as_ivec2(), 2, &mut holes);
    holes != [false; 4]
}

/// The share of the ground at a point that edits have painted with any layer but this.
fn other_paint(pyramid: &Pyramid, at: DVec2, layer: usize) -> f32 {
    let at = at / pyramid.cell();
    let cell = at.as_uvec2().min(pyramid.size() - 2);
    let tile = pyramid.tile(TileId { level: 0, at: cell / TILE_CELLS });
    let Some(marks) = tile.and_then(|tile| tile.marks.as_ref()) else { return 0.0 };
    let paint = |step: UVec2| {
        let others = marks[cell % TILE_CELLS + step].coats.into_iter().filter(|coat| usize::from(coat.layer) != layer);
        others.map(|coat| f32::from(coat.weight)).sum::<f32>() / 255.0
    };
    let share = (at - cell.as_dvec2()).as_vec2();
    let row = |first: UVec2| paint(first).lerp(paint(first + UVec2::X), share.x);
    row(UVec2::ZERO).lerp(row(UVec2::Y), share.y)
}

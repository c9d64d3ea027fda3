//! Look-ups from one eye.

use escarp_quadtree::Selection;
use escarp_tiles::{Area, Pyramid};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::doubt::{Trust, add_edits, add_missing};
use super::{Cubes, Record};

/// Something is underground if its top is this many metres below the surface.
const BURIED: f64 = 0.05;

/// What can be seen from one eye, in any direction. Positions are in the terrain's own space.
///
/// It answers "visible" wherever the bake cannot tell: beyond its range, off the map, underground, and behind holes,
/// edits and missing tiles.
#[derive(Clone)]
pub struct CubeSight<'a> {
    cubes: &'a Cubes,
    pyramid: &'a Pyramid,
    eye: DVec3,
    column: UVec2,
    /// Of the cube that the eye is in, unless nothing is known to be hidden.
    record: Option<Record<'a>>,
    /// Unless no doubtful ground is in sight.
    trust: Option<Trust>,
    farthest: f64,
}

/// A cube that has both ground and open air in it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct GroundCube {
    /// The corner toward −X, −Y and −Z.
    pub min: DVec3,
    /// The opposite corner.
    pub max: DVec3,
    /// Whether any of it may be seen.
    pub is_visible: bool,
}

impl Cubes {
    /// What the surface leaves in sight of `eye`: for servers, AI and sound, where nothing is drawn. `pyramid` is the
    /// one that was baked, as it is now.
    pub fn sight_from<'a>(&'a self, pyramid: &'a Pyramid, eye: DVec3) -> CubeSight<'a> {
        let is_in_the_open = || pyramid.is_below(eye.xz(), eye.xz(), (eye.y as f32).next_down(), 0);
        CubeSight::new(self, pyramid, eye, || is_in_the_open().then(Vec::new))
    }

    /// What the mesh that `selection` draws leaves in sight of its eye. Nothing is hidden from shadow casters' views,
    /// orthographic views, or those laxer than [`CubeSettings::mesh_error`](super::CubeSettings::mesh_error).
    pub fn sight<'a>(&'a self, selection: &'a Selection) -> CubeSight<'a> {
        let missing = || {
            let mut missing = Vec::new();
            selection.mesh_error().filter(|&error| error <= self.lattice.mesh_error)?;
            add_missing(selection, self.lattice.mesh_error, &mut missing);
            Some(missing)
        };
        CubeSight::new(self, &selection.pyramid, selection.view.eye, missing)
    }

    fn record_at(&self, eye: DVec3) -> Option<Record<'_>> {
        let (column, size) = (self.columns[self.lattice.column(eye.xz())], Record::size(&self.lattice));
        let layer = u32::try_from(self.lattice.layer(eye.y).checked_sub(column.base)?).ok()?;
        let is_baked = layer < column.layers && self.is_on_map(eye, eye);
        is_baked.then(|| Record(&self.records[(column.first + layer) as usize * size..][..size]))
    }

    /// False for anything NaN or inside out.
    #[inline]
    fn is_on_map(&self, min: DVec3, max: DVec3) -> bool {
        min.cmple(max).all() && min.xz().cmpge(DVec2::ZERO).all() && max.xz().cmple(self.layout.extent()).all()
    }
}

impl<'a> CubeSight<'a> {
    /// `doubts` gives samples that are not to be trusted, or nothing if none is.
    fn new(cubes: &'a Cubes, pyramid: &'a Pyramid, eye: DVec3, doubts: impl FnOnce() -> Option<Vec<Area>>) -> Self {
        let column = cubes.lattice.column(eye.xz());
        let mut sight = Self { cubes, pyramid, eye, column, record: None, trust: None, farthest: f64::INFINITY };
        let whole_map = sight.distance_over([DVec2::ZERO, pyramid.extent()]);
        sight.farthest = if eye.is_finite() { whole_map } else { f64::INFINITY };
        let is_edited =
            std::sync::Arc::ptr_eq(pyramid.lineage(), &cubes.lineage) && pyramid.revision() > cubes.revision;
        let record = cubes.record_at(eye).filter(|_| is_edited || cubes.is_current(pyramid));
        let Some((record, mut doubts)) = record.and_then(|record| Some((record, doubts()?))) else { return sight };
        add_edits(pyramid, cubes.revision, &mut doubts);
        sight.record = Some(record);

        let baked = f64::from(record.farthest());
        let column_of = |sample: UVec2| cubes.lattice.column(sample.as_dvec2() * pyramid.cell());
        let changed = doubts.iter().map(|area| Area { first: column_of(area.first), last: column_of(area.last) });
        let mut sees_past = false;
        for &columns in changed.clone().collect::<Vec<_>>().iter().chain(&cubes.holes) {
            sees_past |= sight.distrust(columns, baked);
        }
        // Changed ground may have risen into sight, even where it was hidden.
        let risen = changed.map(|columns| sight.distance_over(cubes.lattice.corners(columns))).fold(baked, f64::max);
        sight.farthest = if sees_past { whole_map } else { risen.min(whole_map) };
        sight
    }

    /// Gives up on what is behind those of `columns` whose baked ground is in sight, which is all within `farthest`.
    /// Says whether there are any. The rest hid nothing that nearer ground does not.
    fn distrust(&mut self, columns: Area, farthest: f64) -> bool {
        let (lattice, eye) = (&self.cubes.lattice, self.eye);
        let from_eye = |columns| lattice.corners(columns).map(|corner| corner - eye.xz());
        let [min, max] = from_eye(columns);
        if min.max(-max).max(DVec2::ZERO).length() > farthest {
            return false;
        }
        let in_range = columns.overlap(lattice.around(self.column));
        let mut any = in_range != Some(columns);
        for at in in_range.into_iter().flat_map(Area::iter) {
            let (corners @ [min, max], ceiling) =
                (from_eye(Area { first: at, last: at }), self.cubes.columns[at].ceiling);
            let length = max.max(-min).length() + (f64::from(ceiling) - eye.y).abs();
            if !self.hides(at, lattice.layer(f64::from(ceiling) + length * f64::from(lattice.allowance()))) {
                self.trust.get_or_insert_with(Trust::new).withdraw(corners);
                any = true;
            }
        }
        any
    }

    /// The farthest that anything can be from the eye, if it stands between two corners.
    fn distance_over(&self, [min, max]: [DVec2; 2]) -> f64 {
        let (bounds, eye) = (self.pyramid.bounds(), self.eye);
        let top = f64::from(bounds.max) + f64::from(self.cubes.lattice.stature);
        (max - eye.xz()).max(eye.xz() - min).extend((top - eye.y).max(eye.y - f64::from(bounds.min))).length()
    }

    /// No ground on the whole map that can be seen is more metres from the eye than this, and nor is anything up to
    /// [`CubeSettings::stature`](super::CubeSettings::stature) above the ground.
    pub fn farthest(&self) -> f64 {
        self.farthest
    }

    /// Whether it may call anything hidden. If not, there is no point in asking.
    #[doc(hidden)]
    pub fn can_hide(&self) -> bool {
        self.record.is_some()
    }

    /// Whether any cube that a box touches may be seen.
    #[inline]
    pub fn sees_box(&self, min: DVec3, max: DVec3) -> bool {
        let layer = self.cubes.lattice.layer(max.y);
        self.sees(min, max, |at| self.hides(at, layer))
    }

    /// Whether any cube that a sphere touches may be seen.
    #[inline]
    pub fn sees_sphere(&self, centre: DVec3, radius: f64) -> bool {
        let lattice = &self.cubes.lattice;
        self.sees(centre - radius, centre + radius, |at| {
            let [min, max] = lattice.corners(Area { first: at, last: at });
            let rise_squared = radius * radius - centre.xz().max(min).min(max).distance_squared(centre.xz());
            // The column of its centre always counts, in spite of rounding.
            (rise_squared < 0.0 && at != lattice.column(centre.xz()))
                || self.hides(at, lattice.layer(centre.y + rise_squared.max(0.0).sqrt()))
        })
    }

    #[inline]
    fn sees(&self, min: DVec3, max: DVec3, is_hidden_in: impl Fn(UVec2) -> bool) -> bool {
        let lattice = &self.cubes.lattice;
        let (first, last) = (lattice.column(min.xz()), lattice.column(max.xz()));
        let in_range = lattice.around(self.column);
        let is_hidden = self.can_hide()
            && self.cubes.is_on_map(min, max)
            && in_range.contains(first)
            && in_range.contains(last)
            && Area { first, last }.iter().all(is_hidden_in);
        !(is_hidden && self.is_trusted([min.xz(), max.xz()]) && !self.is_underground(min.midpoint(max).with_y(max.y)))
    }

    /// Whether the bake hides a layer of a column that is in range, and so all that is below it.
    #[inline]
    fn hides(&self, at: UVec2, layer: i64) -> bool {
        let slot = Record::slot(&self.cubes.lattice, self.column, at);
        let hidden = self.record.map_or(0, |record| record.hidden(slot));
        hidden > 0 && layer < self.cubes.columns[at].base + hidden
    }

    #[inline]
    fn is_trusted(&self, corners: [DVec2; 2]) -> bool {
        self.trust.as_ref().is_none_or(|trust| trust.reaches(corners.map(|corner| corner - self.eye.xz())))
    }

    fn is_underground(&self, point: DVec3) -> bool {
        let column = &self.cubes.columns[self.cubes.lattice.column(point.xz())];
        let surface = || self.pyramid.height_at(point.x, point.z).unwrap_or(column.base as f64 * self.cubes.side());
        point.y < column.ceiling.into() && point.y + BURIED < surface()
    }

    /// The cubes in range that the baked ground runs through, for a debug view. None if the eye is off the map.
    #[doc(hidden)]
    pub fn ground_cubes(&self) -> impl Iterator<Item = GroundCube> + '_ {
        let (lattice, is_on_map) = (&self.cubes.lattice, self.cubes.is_on_map(self.eye, self.eye));
        lattice.around(self.column).iter().filter(move |_| is_on_map).flat_map(move |at| {
            let (column, corners) = (self.cubes.columns[at], lattice.corners(Area { first: at, last: at }));
            (column.base..=column.summit).take(column.layers as usize).map(move |layer| {
                let min = DVec3::new(corners[0].x, layer as f64 * lattice.side, corners[0].y);
                let is_visible = !(self.hides(at, layer) && self.is_trusted(corners));
                GroundCube { min, max: min + lattice.side, is_visible }
            })
        })
    }
}

impl std::fmt::Debug for CubeSight<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CubeSight").field("eye", &self.eye).field("farthest", &self.farthest).finish_non_exhaustive()
    }
}

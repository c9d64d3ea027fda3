//! Casts rays at the surface.
//!
//! A long ray goes down the quadtree, nearest quadrant first, and skips each node that it passes over or under. A
//! short one, and a long one within the finest nodes, steps from cell to cell. Both cut the ray into spans that
//! meet end to end, and compare its height with the ground's at the ends, so there are no gaps to slip through.

use glam::{DVec2, DVec3, IVec2, UVec2, Vec3, Vec3Swizzles};

use crate::measure::{greater, lesser};
use crate::surface::Quad;
use crate::{Area, Bounds, Cover, MAX_HEIGHT, Miss, NodeId, Pyramid};

/// A ray that is this many metres past the surface and heading deeper still hits it. That takes up all rounding,
/// the caller's included.
const SKIN: f64 = 1e-3;
/// The ends of a line of sight are raised by this many metres, so that the ground they stand on does not hide them.
const EYE_LIFT: f64 = 5.0 * SKIN;
/// From farther than this many metres, rounding would be thicker than the skin.
const FARTHEST: f64 = 1e11;
/// Up to this many cells, stepping through them is quicker than fetching nodes.
const SHORT: f64 = 32.0;
/// Likewise within a node of this level. It is the one that the finest tiles hold, so it needs no other tile.
const STEPPED_LEVEL: u32 = 1;

/// What is left of a ray or a line of sight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: DVec3,
    direction: DVec3,
    span: Span,
    hits_underside: bool,
}

impl Ray {
    /// A ray that hits the ground only from above, which is the side that is drawn. `direction` may have any
    /// length, and `reach`, in metres, may be infinite. `None` unless it has a direction and a sane origin.
    #[inline]
    pub fn new(origin: DVec3, direction: DVec3, reach: f64) -> Option<Self> {
        let (direction, span) = (direction.try_normalize()?, Span { from: 0.0, to: reach });
        (is_sane(origin) && reach >= 0.0).then_some(Self { origin, direction, span, hits_underside: false })
    }

    /// A line of sight, which the ground blocks from either side. `None` unless both ends are sane.
    pub fn between(from: DVec3, to: DVec3) -> Option<Self> {
        let (direction, length) = (to - from).normalize_and_length();
        let ray = Self::new(from + DVec3::Y * EYE_LIFT, direction, length).filter(|_| is_sane(to))?;
        Some(Self { hits_underside: true, ..ray })
    }
}

#[inline]
fn is_sane(position: DVec3) -> bool {
    position.abs().cmple(DVec3::splat(FARTHEST)).all()
}

/// Where a ray meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// On the surface.
    pub point: DVec3,
    /// From the ray's origin, in metres.
    pub distance: f64,
    /// The upward unit normal of the triangle there.
    pub normal: Vec3,
}

/// A stretch of a ray, in metres from its origin.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Span {
    from: f64,
    to: f64,
}

impl Span {
    /// The part that is between two distances, which may come in either order.
    #[inline]
    fn within(self, a: f64, b: f64) -> Self {
        Self { from: greater(self.from, lesser(a, b)), to: lesser(self.to, greater(a, b)) }
    }
}

#[doc(hidden)]
impl Pyramid {
    /// The first place where `ray` hits the surface. It passes through holes, and the map has no sides.
    ///
    /// The only miss is [`Miss::NotLoaded`], where it enters the bounds of a node whose tile is not here. The ray is
    /// then left with the part from there on, so that casting it again needs no tile that it has passed.
    #[inline]
    pub fn cast(&self, ray: &mut Ray) -> Result<Option<Hit>, Miss> {
        let mut cast = Cast::new(self, ray);
        cast.run();
        let Some((cell, distance)) = cast.lacks else { return Ok(cast.hit) };
        ray.span.from = distance;
        Err(Miss::lacking(cell))
    }
}

/// A ray on its way. Its steps return whether it has ended.
struct Cast<'a> {
    pyramid: &'a Pyramid,
    ray: Ray,
    /// The origin, in samples.
    start: DVec2,
    /// Samples to a metre along the ray, and the reverse, which is finite.
    pace: DVec2,
    stride: DVec2,
    hit: Option<Hit>,
    /// The cell that must be loaded, and the distance up to which the ray is clear.
    lacks: Option<(UVec2, f64)>,
}

impl<'a> Cast<'a> {
    #[inline]
    fn new(pyramid: &'a Pyramid, ray: &Ray) -> Self {
        let (mut start, pace) = (ray.origin.xz() / pyramid.cell(), ray.direction.xz() / pyramid.cell());
        // The map's far edges belong to the cells before them.
        let is_on_far_edge = ray.origin.xz().cmpeq(pyramid.extent());
        if is_on_far_edge.any() {
            start = DVec2::select(is_on_far_edge, (pyramid.size() - 1).as_dvec2().map(f64::next_down), start);
        }
        Self { pyramid, ray: *ray, start, pace, stride: pace.map(inverse), hit: None, lacks: None }
    }

    #[inline]
    fn run(&mut self) {
        let size = self.pyramid.size();
        let (near, far) = (self.distances_to(UVec2::ZERO), self.distances_to(size - 1));
        let span = self.ray.span.within(near.x, far.x).within(near.y, far.y);
        let span = self.between_heights(span, -MAX_HEIGHT, MAX_HEIGHT);
        if span.from > span.to {
            return;
        }
        if (span.to - span.from) * self.pace.abs().element_sum() <= SHORT {
            self.step_through(Area::of_size(size - 1), span);
            // The bounds of what is missing may yet show that the ray is clear of it.
            if self.lacks.take().is_none() {
                return;
            }
        }
        self.enter(self.pyramid.root(), self.pyramid.bounds(), span);
    }

    #[inline]
    fn enter(&mut self, id: NodeId, bounds: Bounds, span: Span) -> bool {
        let (a, b) = (self.height_at(span.from), self.height_at(span.to));
        let meets = (lesser(a, b) <= f64::from(bounds.max) + SKIN) & (greater(a, b) >= f64::from(bounds.min) - SKIN);
        meets && bounds.cover < Cover::Empty && self.descend(id, bounds, span)
    }

    fn descend(&mut self, id: NodeId, bounds: Bounds, mut span: Span) -> bool {
        let cells = || Area { first: id.origin(), last: (id.origin() + id.side() - 1).min(self.pyramid.size() - 2) };
        if id.level <= STEPPED_LEVEL {
            return self.step_through(cells(), span);
        }
        let Some(node) = self.pyramid.node(id) else {
            let from = lesser(self.between_heights(span, bounds.min, bounds.max).from, span.to);
            self.lacks = Some((self.cell_among(cells(), from), from));
            return true;
        };
        let middle = self.distances_to(id.origin() + id.side() / 2);
        let backward = self.stride.cmplt(DVec2::ZERO).bitmask();
        loop {
            let passed = middle.cmple(DVec2::splat(span.from));
            let to = lesser(span.to, DVec2::select(passed, DVec2::INFINITY, middle).min_element());
            let index = (passed.bitmask() ^ backward) as usize & 3;
            if self.enter(id.child(index), node.quadrants[index], Span { to, ..span }) {
                return true;
            }
            if to >= span.to {
                return false;
            }
            span.from = to;
        }
    }

    #[inline]
    fn step_through(&mut self, cells: Area, mut span: Span) -> bool {
        let forward = UVec2::select(self.stride.cmplt(DVec2::ZERO), UVec2::ZERO, UVec2::ONE);
        let (mut cell, step) = (self.cell_among(cells, span.from), forward.as_ivec2() * 2 - 1);
        loop {
            let exits = self.distances_to(cell + forward);
            let to = greater(span.from, lesser(span.to, lesser(exits.x, exits.y)));
            if self.cross(cell, Span { to, ..span }) {
                return true;
            }
            let across = i32::from(exits.x < exits.y);
            cell = cell.wrapping_add_signed(step * IVec2::new(across, 1 - across));
            if to >= span.to || !cells.contains(cell) {
                return false;
            }
            span.from = to;
        }
    }

    #[inline]
    fn cross(&mut self, cell: UVec2, span: Span) -> bool {
        let Ok(tile) = self.pyramid.tile_of(cell) else {
            self.lacks = Some((cell, span.from));
            return true;
        };
        let quad = Quad::new(tile, cell);
        if lesser(self.height_at(span.from), self.height_at(span.to)) > quad.top() + SKIN || tile.is_hole(cell) {
            return false;
        }
        let start = self.start - cell.as_dvec2();
        let [before, after] = [span.from, span.to].map(|along| quad.past_diagonal(start + self.pace * along));
        if before * after >= 0.0 {
            return self.meet(&quad, start, span);
        }
        let diagonal = span.from + (span.to - span.from) * before / (before - after);
        self.meet(&quad, start, Span { to: diagonal, ..span })
            || self.meet(&quad, start, Span { from: diagonal, ..span })
    }

    /// `span` lies over one triangle, and `start` is measured from the cell's corner.
    #[inline]
    fn meet(&mut self, quad: &Quad, start: DVec2, span: Span) -> bool {
        let share = |along: f64| start + self.pace * along;
        let [before, after] = [span.from, span.to].map(|along| self.height_at(along) - quad.height(share(along)));
        let sinks = |before: f64, after: f64| after <= 0.0 && after < before && before > -SKIN;
        if !(sinks(before, after) || self.ray.hits_underside && sinks(-before, -after)) {
            return false;
        }
        let distance = span.from + (span.to - span.from) * greater(before / (before - after), 0.0);
        let point = (self.ray.origin + self.ray.direction * distance).with_y(quad.height(share(distance)));
        let normal = quad.normal(share((span.from + span.to) / 2.0), self.pyramid.cell());
        self.hit = Some(Hit { point, distance, normal });
        true
    }

    #[inline]
    fn height_at(&self, along: f64) -> f64 {
        self.ray.origin.y + self.ray.direction.y * along
    }

    /// To the column and to the row of a sample.
    #[inline]
    fn distances_to(&self, sample: UVec2) -> DVec2 {
        (sample.as_dvec2() - self.start) * self.stride
    }

    #[inline]
    fn between_heights(&self, span: Span, low: f32, high: f32) -> Span {
        let distance_to = |height: f64| (height - self.ray.origin.y) * inverse(self.ray.direction.y);
        span.within(distance_to(f64::from(low) - 2.0 * SKIN), distance_to(f64::from(high) + 2.0 * SKIN))
    }

    #[inline]
    fn cell_among(&self, cells: Area, along: f64) -> UVec2 {
        (self.start + self.pace * along).as_uvec2().max(cells.first).min(cells.last)
    }
}

/// Finite, so that no distance comes out as NaN. Zero counts as positive.
#[inline]
fn inverse(value: f64) -> f64 {
    if value.abs() < 1e-100 { 1e100 } else { 1.0 / value }
}

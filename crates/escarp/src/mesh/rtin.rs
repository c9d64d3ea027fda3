//! A right-triangulated irregular network, as in Evans, Kirkpatrick and Townsend (2001), with exact errors.
//!
//! A triangle splits at the middle of its hypotenuse, and so does the other half of that diamond. A vertex is kept
//! whenever one that depends on it is, which leaves no T-junction. The smallest triangles are the surface's own, and
//! nest in all the others, so the greatest error in any of them is at a sample.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::IVec2;
use rayon::prelude::*;

use super::field::Field;

/// Triangles with legs longer than this many cells give their halves to different threads.
const TASK_CELLS: i32 = 64;

/// Anticlockwise from above: the ends of its hypotenuse, and then its apex.
#[derive(Clone, Copy)]
pub(super) struct Triangle(pub [IVec2; 3]);

impl Triangle {
    /// The two halves of the diamond whose hypotenuse runs from `centre - half` to `centre + half`.
    #[inline]
    fn diamond(centre: IVec2, half: IVec2) -> [Self; 2] {
        let (a, b) = (centre - half, centre + half);
        [Self([a, b, centre - half.perp()]), Self([b, a, centre + half.perp()])]
    }

    /// Where it splits, unless it is half a cell.
    #[inline]
    fn middle(self) -> Option<IVec2> {
        let twice = self.0[0] + self.0[1];
        ((twice.x | twice.y) & 1 == 0).then_some(twice >> 1)
    }

    #[inline]
    fn halves(self, middle: IVec2) -> [Self; 2] {
        let [a, b, apex] = self.0;
        [Self([apex, a, middle]), Self([b, apex, middle])]
    }

    #[inline]
    fn bounds(self) -> [IVec2; 2] {
        let [a, b, c] = self.0;
        [a.min(b).min(c), a.max(b).max(c)]
    }

    #[inline]
    pub fn edges(self) -> [[IVec2; 2]; 3] {
        let [a, b, c] = self.0;
        [[a, b], [b, c], [c, a]]
    }

    /// Whether any sample in it is more than `error` from its plane.
    fn strays(self, field: &Field, error: f32) -> bool {
        let ([a, b, apex], [min, max]) = (self.0, self.bounds());
        let base = field.height(apex);
        let rise = |to: IVec2| (to - apex).as_vec2() * (field.height(to) - base);
        // Its legs are square to each other, and equally long.
        let gradient = (rise(a) + rise(b)) / (a - apex).as_vec2().length_squared();
        let sides = self.edges().map(|[from, to]| (from, (to - from).signum()));
        (min.y..=max.y).any(|z| {
            let (mut west, mut east) = (min.x, max.x);
            for (from, way) in sides {
                match way.y {
                    1 => west = west.max(from.x + way.x * (z - from.y)),
                    -1 => east = east.min(from.x - way.x * (z - from.y)),
                    _ => {}
                }
            }
            let start = gradient.dot((IVec2::new(west, z) - apex).as_vec2());
            let samples = field.run(IVec2::new(west, z), east).iter().enumerate();
            // Without an early exit, this vectorises.
            samples.fold(false, |any, (x, height)| {
                any | ((height - base - start - gradient.x * x as i32 as f32).abs() > error)
            })
        })
    }
}

/// Which of a field's samples are vertices.
pub(super) struct Rtin<'a> {
    field: &'a Field,
    kept: Vec<AtomicBool>,
    /// The north-west corner of the root square, on an even sample of the map so that diagonals match the surface's.
    origin: IVec2,
    side: i32,
}

impl<'a> Rtin<'a> {
    /// Keeps what it takes to be within `error` metres of the field, and the `required` samples.
    pub fn new(field: &'a Field, error: f32, required: impl IntoIterator<Item = IVec2>) -> Self {
        let origin = -(field.area.first & 1).as_ivec2();
        let side = ((field.last - origin).max_element() as u32).next_power_of_two().max(2) as i32;
        let rtin = Self { field, kept: (0..field.samples()).map(|_| AtomicBool::new(false)).collect(), origin, side };
        let corners = [IVec2::ZERO, field.last.with_x(0), field.last.with_y(0), field.last];
        corners.into_iter().chain(required).for_each(|at| rtin.keep(at));
        for half in (0..side.ilog2()).map(|level| 1 << level) {
            let (east, south) = (IVec2::new(half, 0), IVec2::new(0, half));
            rtin.keep_among(east, half, error, |_| east);
            rtin.keep_among(south, half, error, |_| south);
            // Squares' diagonals alternate like a chessboard.
            let diagonal = |at: IVec2| if (at.x ^ at.y) & (2 * half) == 0 { east + south } else { east - south };
            rtin.keep_among(east + south, half, error, diagonal);
        }
        rtin
    }

    /// Decides on one kind of diamond, whose centres are `2 * half` apart from `first` on. All finer ones are decided.
    fn keep_among(&self, first: IVec2, half: i32, error: f32, half_hypotenuse: impl Fn(IVec2) -> IVec2 + Sync) {
        let (start, last, step) = (self.origin + first, self.field.last, 2 * half as usize);
        (start.y..last.y + 1).into_par_iter().step_by(step).for_each(|z| {
            for centre in (start.x..last.x + 1).step_by(step).map(|x| IVec2::new(x, z)) {
                let [near, far] = Triangle::diamond(centre, half_hypotenuse(centre - self.origin));
                if self.field.contains(centre) && (self.splits(near, centre, error) || self.splits(far, centre, error))
                {
                    self.keep(centre);
                }
            }
        });
    }

    #[inline]
    fn splits(&self, triangle: Triangle, middle: IVec2, error: f32) -> bool {
        let (field, [min, max]) = (self.field, triangle.bounds());
        if !(field.contains(min) && field.contains(max)) {
            return self.overlaps(triangle);
        }
        let ([a, b, _], halves) = (triangle.0, triangle.halves(middle));
        let (Some(left), Some(right)) = (halves[0].middle(), halves[1].middle()) else {
            let lift = (field.height(a) - field.height(middle)) + (field.height(b) - field.height(middle));
            return lift.abs() > 2.0 * error || field.has_hole(min, max);
        };
        self.is_kept(left) || self.is_kept(right) || error.is_finite() && triangle.strays(field, error)
    }

    #[inline]
    fn overlaps(&self, triangle: Triangle) -> bool {
        let [min, max] = triangle.bounds();
        max.x > 0 && max.y > 0 && min.x < self.field.last.x && min.y < self.field.last.y
    }

    #[inline]
    fn keep(&self, at: IVec2) {
        self.kept[self.field.index(at)].store(true, Relaxed);
    }

    #[inline]
    fn is_kept(&self, at: IVec2) -> bool {
        self.kept[self.field.index(at)].load(Relaxed)
    }

    /// The corners of its triangles, north row first.
    pub fn vertices(&self) -> impl Iterator<Item = IVec2> {
        let last = self.field.last;
        let samples = (0..last.y + 1).flat_map(move |z| (0..last.x + 1).map(move |x| IVec2::new(x, z)));
        samples.filter(|&at| self.is_kept(at) && self.field.touches_ground(at))
    }

    /// Something `of` each triangle that is ground, with neighbours close together.
    pub fn triangles<T: bytemuck::Zeroable + Send>(&self, of: impl Fn(Triangle) -> T + Sync) -> Vec<T> {
        let (half, mut tasks) = (IVec2::splat(self.side / 2), Vec::new());
        for root in Triangle::diamond(self.origin + half, half) {
            self.descend(root, TASK_CELLS, &mut |task| tasks.push(task));
        }
        // Counting first costs less than joining hundreds of megabytes of lists.
        let count = |&task: &Triangle| {
            let mut count = 0;
            self.each_leaf(task, |_| count += 1);
            count
        };
        let counts: Vec<usize> = tasks.par_iter().map(count).collect();
        let mut all = bytemuck::zeroed_vec(counts.iter().sum());
        let mut rest = &mut all[..];
        let shares: Vec<_> = counts.iter().filter_map(|&count| rest.split_off_mut(..count)).collect();
        tasks.into_par_iter().zip(shares).for_each(|(task, share)| {
            let mut next = 0;
            self.each_leaf(task, |leaf| {
                share[next] = of(leaf);
                next += 1;
            });
        });
        all
    }

    fn each_leaf(&self, triangle: Triangle, mut visit: impl FnMut(Triangle)) {
        self.descend(triangle, 0, &mut |leaf| {
            // One that is larger than half a cell has no hole, and lies in the area.
            if leaf.middle().is_some() || self.field.is_ground(leaf.bounds()[0]) {
                visit(leaf);
            }
        });
    }

    /// Splits it until its parts need no more splitting, or are at most `cells` across.
    fn descend(&self, triangle: Triangle, cells: i32, visit: &mut impl FnMut(Triangle)) {
        if !self.overlaps(triangle) {
            return;
        }
        let is_large = (triangle.0[0] - triangle.0[2]).abs().max_element() > cells;
        match triangle.middle().filter(|&at| is_large && (!self.field.contains(at) || self.is_kept(at))) {
            Some(middle) => triangle.halves(middle).into_iter().for_each(|half| self.descend(half, cells, visit)),
            None => visit(triangle),
        }
    }
}

//! The uniform Catmull-Rom spline, which roads and rivers follow.

use glam::DVec3;

/// The spline through `points` as short straight pieces. `pieces` says how many stand for it between two of them.
pub fn catmull_rom(points: &[DVec3], pieces: impl Fn(DVec3, DVec3) -> u32) -> Vec<DVec3> {
    let point = |index: usize| points[index.min(points.len() - 1)];
    let span = |from: usize| {
        let [a, b, c, d] = [from.saturating_sub(1), from, from + 1, from + 2].map(point);
        let pieces = pieces(b, c);
        (0..pieces).map(move |piece| {
            let t = f64::from(piece) / f64::from(pieces);
            b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        })
    };
    (0..points.len().saturating_sub(1)).flat_map(span).chain(points.last().copied()).collect()
}

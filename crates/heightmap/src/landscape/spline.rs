//! Smooth surfaces through a grid's nodes. Sums are taken in one order, so that every machine agrees.

/// The rows of the 4×4 nodes around a cell.
pub(super) type Patch = [[f32; 4]; 4];

/// For each of four nodes in a line, its weight between the middle two as a cubic, the highest power first.
type Basis = [[f32; 4]; 4];

/// Twice the Catmull-Rom weights.
const VALUE: Basis = [[-1., 2., -1., 0.], [3., -5., 0., 2.], [-3., 4., 1., 0.], [1., -1., 0., 0.]];
/// Six times the B-spline's.
const SMOOTH: Basis = [[-1., 3., -3., 1.], [3., -6., 0., 4.], [-3., 3., 3., 1.], [1., 0., 0., 0.]];
/// Twice the slopes of the B-spline's.
const SLOPE: Basis = [[0., -1., 2., -1.], [0., 3., -4., 0.], [0., -3., 2., 1.], [0., 1., 0., 0.]];

/// The Catmull-Rom value at a place in the middle cell, then the eastward and southward slopes per node of the
/// B-spline through the same nodes, which turns more smoothly.
#[inline(always)]
pub(super) fn at(patch: &Patch, across: f32, down: f32) -> [f32; 3] {
    [
        weigh(patch, weights(&VALUE, 2.0, across), weights(&VALUE, 2.0, down)),
        weigh(patch, weights(&SLOPE, 2.0, across), weights(&SMOOTH, 6.0, down)),
        weigh(patch, weights(&SMOOTH, 6.0, across), weights(&SLOPE, 2.0, down)),
    ]
}

#[inline(always)]
fn weights(basis: &Basis, divisor: f32, t: f32) -> [f32; 4] {
    let weight = |[a, b, c, d]: [f32; 4]| (((a * t + b) * t + c) * t + d) / divisor;
    [weight(basis[0]), weight(basis[1]), weight(basis[2]), weight(basis[3])]
}

#[inline(always)]
fn weigh([a, b, c, d]: &Patch, across: [f32; 4], down: [f32; 4]) -> f32 {
    let column = |x: usize| across[x] * (a[x] * down[0] + b[x] * down[1] + c[x] * down[2] + d[x] * down[3]);
    (column(0) + column(2)) + (column(1) + column(3))
}

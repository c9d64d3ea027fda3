//! Limits on how a surface varies, and what they allow a mesh of it to miss.

/// Where a triangle's corners lie from a point inside it, in grid nodes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    /// The most that their distances come to, as a root mean square weighted as their heights are.
    pub distance: f32,
    /// How far their weighted mean may lie from the point. Where it is small, a steady slope cancels.
    pub drift: f32,
}

/// What holds for a function everywhere, per grid node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// From its least value to its greatest.
    pub swing: f32,
    pub slope: f32,
    /// The most that its slope changes along a line; infinite if it has creases.
    pub bend: f32,
}

impl Limits {
    pub fn creased(swing: f32, slope: f32) -> Self {
        Self { swing, slope, bend: f32::INFINITY }
    }

    /// The most that its value at a point differs from the weighted mean of those at the corners.
    pub fn stray(self, Reach { distance, drift }: Reach) -> f32 {
        let by_taylor = 0.5 * self.bend * distance * distance + self.slope * drift;
        self.swing.min(self.slope * distance).min(by_taylor)
    }
}

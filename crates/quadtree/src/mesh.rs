//! The one mesh that every patch is drawn with.
//!
//! ```text
//! 14
//! 12 13
//!  9 10 11
//!  5  6  7  8
//!  0  1  2  3  4
//! ```

use escarp_tiles::NODE_CELLS;
use glam::IVec2;

/// Triangles in every patch.
pub const PATCH_TRIANGLES: u32 = NODE_CELLS * NODE_CELLS;

/// Each vertex's steps along the first leg, and along the second.
#[rustfmt::skip]
pub(crate) const ALONG: [[i32; 2]; 15] = [
    [0, 0], [1, 0], [2, 0], [3, 0], [4, 0],
    [0, 1], [1, 1], [2, 1], [3, 1],
    [0, 2], [1, 2], [2, 2],
    [0, 3], [1, 3],
    [0, 4],
];

/// Each vertex that morphs, and the two that it starts midway between.
pub(crate) const MORPHS: [[usize; 3]; 6] = [[1, 0, 2], [3, 2, 4], [5, 0, 9], [7, 2, 11], [10, 9, 11], [12, 9, 14]];

#[rustfmt::skip]
pub(crate) const TRIANGLES: [[u16; 3]; PATCH_TRIANGLES as usize] = [
    [0, 6, 1], [0, 5, 6], [1, 6, 2], [2, 6, 7], [2, 8, 3], [2, 7, 8], [3, 8, 4],
    [5, 9, 6], [6, 9, 10], [6, 11, 7], [6, 10, 11], [7, 11, 8],
    [9, 13, 10], [9, 12, 13], [10, 13, 11],
    [12, 14, 13],
];

/// For each edge of each triangle, the bit of the triangle on its other side, or 0 on the patch's border.
pub(crate) const ACROSS: [[u16; 3]; TRIANGLES.len()] = {
    let (mut across, mut triangle) = ([[0; 3]; TRIANGLES.len()], 0);
    while triangle < TRIANGLES.len() {
        let [a, b, c] = TRIANGLES[triangle];
        across[triangle] = [triangle_with_edge(b, a), triangle_with_edge(c, b), triangle_with_edge(a, c)];
        triangle += 1;
    }
    across
};

const fn triangle_with_edge(from: u16, to: u16) -> u16 {
    let (mut bits, mut triangle) = (0, 0);
    while triangle < TRIANGLES.len() {
        let [a, b, c] = TRIANGLES[triangle];
        bits |= ((a == from && b == to || b == from && c == to || c == from && a == to) as u16) << triangle;
        triangle += 1;
    }
    bits
}

/// A vertex of the mesh that all patches share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatchVertex {
    /// Steps along each leg.
    pub along: IVec2,
    /// It morphs from midway between the vertices this far to either side. Zero if it does not morph.
    pub to_parent: IVec2,
}

impl PatchVertex {
    #[inline]
    pub(crate) fn at(along: IVec2) -> Self {
        Self { along, to_parent: (along & 1) * (along.element_sum() & 1) }
    }
}

/// The vertices and triangles of a patch. Seen from above, triangles wind anticlockwise.
pub fn patch_mesh() -> ([PatchVertex; 15], [[u16; 3]; PATCH_TRIANGLES as usize]) {
    (ALONG.map(|along| PatchVertex::at(along.into())), TRIANGLES)
}

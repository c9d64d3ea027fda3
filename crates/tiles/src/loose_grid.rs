//! A hierarchical loose grid of discs, whose clones share all that they have not changed.

use glam::DVec2;
use rpds::RedBlackTreeSetSync;

/// The smallest cells are `2^this` metres wide.
const FINEST: u8 = 5;
const COARSEST: u8 = 62;

/// Finds values by where they are. Each is in the cell that holds its centre, among cells no narrower than its radius.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct LooseGrid<T: Ord> {
    /// `None` comes before every value, and so marks where to start in a cell.
    entries: RedBlackTreeSetSync<(Cell, Option<T>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    level: u8,
    row: i64,
    column: i64,
}

impl Cell {
    fn at(level: u8, point: DVec2) -> Self {
        // The bounds leave room to count on from any cell.
        let [column, row] = point.to_array().map(|metres| (metres / width(level)).floor().clamp(-1e18, 1e18) as i64);
        Self { level, row, column }
    }

    fn holding(centre: DVec2, radius: f64) -> Self {
        Self::at((FINEST..COARSEST).find(|&level| width(level) >= radius).unwrap_or(COARSEST), centre)
    }
}

fn width(level: u8) -> f64 {
    (1_u64 << level) as f64
}

impl<T: Ord> Default for LooseGrid<T> {
    fn default() -> Self {
        Self { entries: RedBlackTreeSetSync::new_sync() }
    }
}

impl<T: Ord + Copy> LooseGrid<T> {
    pub fn count(&self) -> usize {
        self.entries.size()
    }

    pub fn contains(&self, centre: DVec2, radius: f64, value: T) -> bool {
        self.entries.contains(&(Cell::holding(centre, radius), Some(value)))
    }

    pub fn insert(&mut self, centre: DVec2, radius: f64, value: T) {
        self.entries.insert_mut((Cell::holding(centre, radius), Some(value)));
    }

    /// Takes the very arguments that it was inserted with.
    pub fn remove(&mut self, centre: DVec2, radius: f64, value: T) {
        self.entries.remove_mut(&(Cell::holding(centre, radius), Some(value)));
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.entries.iter().filter_map(|(_, value)| *value)
    }

    /// Every value whose disc reaches the rectangle from `min` to `max`, and some that come near. Empty rows and
    /// levels are skipped, so a vast rectangle costs no more than there are values.
    pub fn near(&self, min: DVec2, max: DVec2) -> Vec<T> {
        let start = |level| Cell { level, row: i64::MIN, column: i64::MIN };
        let (mut found, mut from) = (Vec::new(), start(0));
        'seek: loop {
            for &(cell, value) in self.entries.range((from, None)..) {
                let loose = width(cell.level);
                let [first, last] = [min - loose, max + loose].map(|corner| Cell::at(cell.level, corner));
                from = match cell {
                    _ if cell.row < first.row => first,
                    _ if cell.row > last.row => start(cell.level + 1),
                    _ if cell.column < first.column => Cell { column: first.column, ..cell },
                    _ if cell.column > last.column => Cell { row: cell.row + 1, ..first },
                    _ => {
                        found.extend(value);
                        continue;
                    }
                };
                continue 'seek;
            }
            return found;
        }
    }
}

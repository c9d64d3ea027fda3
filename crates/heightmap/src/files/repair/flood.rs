//! Tells the voids that reach the map's edge from those that do not, a row at a time.
//!
//! A run of void with none above it is a spring. One pass joins springs into voids as their runs meet, and keeps a
//! bit for each spring. In a second pass every run is as open as the one above it, or as its spring.

use std::mem;
use std::ops::Range;

/// The first pass.
pub(crate) struct Flood {
    size: [usize; 2],
    row: usize,
    /// The runs of the last row, and the void that each is part of.
    above: Vec<(Range<u32>, usize)>,
    /// Those that the last row crosses.
    voids: Vec<Void>,
    springs: usize,
    open: OpenVoids,
}

#[derive(Default)]
struct Void {
    /// The void that this one turned out to be part of.
    joined: Option<usize>,
    is_open: bool,
    /// These two hold what is not yet known to be open.
    springs: Vec<usize>,
    samples: usize,
}

/// The second pass.
#[derive(Default)]
pub(crate) struct OpenVoids {
    /// How many samples they come to.
    pub samples: usize,
    /// A bit for each spring.
    springs: Vec<u64>,
    next_spring: usize,
    above: Vec<(Range<u32>, bool)>,
}

/// What is known of each run `above` that shares a side with `run`.
fn touching<'a, T: Copy>(above: &'a [(Range<u32>, T)], run: &'a Range<u32>) -> impl Iterator<Item = T> + 'a {
    let first = above.partition_point(|(other, _)| other.end <= run.start);
    above[first..].iter().take_while(|(other, _)| other.start < run.end).map(|(_, known)| *known)
}

fn root(voids: &mut [Void], mut index: usize) -> usize {
    while let Some(parent) = voids[index].joined {
        voids[index].joined = voids[parent].joined.or(Some(parent));
        index = parent;
    }
    index
}

/// Makes one void of two, and returns it.
fn join(voids: &mut [Void], a: usize, b: usize) -> usize {
    let [a, b] = [a, b].map(|index| root(voids, index));
    let [small, large] = if voids[a].springs.len() < voids[b].springs.len() { [a, b] } else { [b, a] };
    if small != large {
        let small = mem::replace(&mut voids[small], Void { joined: Some(large), ..Void::default() });
        voids[large].is_open |= small.is_open;
        voids[large].samples += small.samples;
        voids[large].springs.extend(small.springs);
    }
    large
}

impl Flood {
    pub fn new(size: [usize; 2]) -> Self {
        Self { size, row: 0, above: Vec::new(), voids: Vec::new(), springs: 0, open: OpenVoids::default() }
    }

    pub fn add_row(&mut self, runs: &[Range<u32>]) {
        let (mut voids, mut row) = (mem::take(&mut self.voids), Vec::with_capacity(runs.len()));
        for run in runs {
            let index = touching(&self.above, run).reduce(|a, b| join(&mut voids, a, b)).unwrap_or_else(|| {
                voids.push(Void { springs: vec![self.springs], ..Void::default() });
                self.springs += 1;
                voids.len() - 1
            });
            let index = root(&mut voids, index);
            voids[index].samples += run.len();
            voids[index].is_open |= [0, self.size[1] - 1].contains(&self.row);
            voids[index].is_open |= run.start == 0 || run.end as usize == self.size[0];
            row.push((run.clone(), index));
        }
        // Voids that this row does not cross are enclosed, or already noted as open, and are forgotten.
        let mut kept = vec![None; voids.len()];
        for (_, index) in &mut row {
            let old = root(&mut voids, *index);
            *index = *kept[old].get_or_insert_with(|| {
                self.voids.push(mem::take(&mut voids[old]));
                self.voids.len() - 1
            });
        }
        self.open.springs.resize(self.springs.div_ceil(64), 0);
        for void in self.voids.iter_mut().filter(|void| void.is_open) {
            self.open.samples += mem::take(&mut void.samples);
            void.springs.drain(..).for_each(|spring| self.open.springs[spring / 64] |= 1 << (spring % 64));
        }
        (self.above, self.row) = (row, self.row + 1);
    }

    pub fn finish(self) -> OpenVoids {
        self.open
    }
}

impl OpenVoids {
    /// The next row's runs, and whether each reaches the edge.
    pub fn next_row(&mut self, runs: &[Range<u32>]) -> &[(Range<u32>, bool)] {
        let row = runs.iter().map(|run| {
            let is_open = touching(&self.above, run).next().unwrap_or_else(|| {
                let spring = self.next_spring;
                self.next_spring += 1;
                self.springs.get(spring / 64).is_some_and(|bits| bits >> (spring % 64) & 1 == 1)
            });
            (run.clone(), is_open)
        });
        self.above = row.collect();
        &self.above
    }
}

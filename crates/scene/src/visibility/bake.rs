//! Turns the sweeps from each column into its cubes' records.

use escarp_tiles::Area;
use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::sweep::{Eyes, Occluders, Sightings, lowered};
use super::{Cubes, Record, Relief};

/// Layers that are swept together, one in each lane of a vector.
const LANES: usize = 4;

pub(super) fn bake(cubes: &Cubes, relief: &Relief) -> Vec<u8> {
    let (ground, size) = (Occluders::new(&cubes.lattice, relief), Record::size(&cubes.lattice));
    let mut records = vec![0; cubes.bytes() as usize];
    let (mut rest, mut jobs) = (&mut records[..], Vec::new());
    for at in Area::of_size(cubes.lattice.columns).iter() {
        let column = cubes.columns[at];
        let own = rest.split_off_mut(..column.layers as usize * size).unwrap_or_default();
        jobs.extend((column.base..).step_by(LANES).zip(own.chunks_mut(LANES * size)).map(|job| (at, job)));
    }
    jobs.into_par_iter().for_each(|(at, (layer, records))| bake_layers(cubes, &ground, at, layer, records));
    records
}

/// Fills the records of up to [`LANES`] cubes over the column `from`, from `layer` up.
fn bake_layers(cubes: &Cubes, ground: &Occluders, from: UVec2, layer: i64, records: &mut [u8]) {
    let lattice = &cubes.lattice;
    let height = |lane: usize| (layer + lane as i64) as f64 * lattice.side;
    let eyes = Eyes {
        tops: Vec4::from_array(std::array::from_fn(|lane| (height(lane + 1) as f32).next_up())),
        bottoms: Vec4::from_array(std::array::from_fn(|lane| (height(lane) as f32).next_down())),
    };
    let Sightings { mut lowest, farthest } = ground.sweep(from, eyes);
    let in_range = lattice.around(from).iter().map(|to| (to, Record::slot(lattice, from, to)));
    for (to, slot) in in_range.clone() {
        let run = (to.as_vec2() - from.as_vec2()).abs() + 1.0;
        lowest[slot] = lowered(lowest[slot], eyes, run.length() * lattice.side as f32, lattice.allowance());
    }
    for (lane, record) in records.chunks_mut(Record::size(lattice)).enumerate() {
        let hidden = |(to, slot): (UVec2, usize)| match lowest[slot][lane] {
            lowest if lowest.is_finite() => (slot, lattice.layer(lowest.into()).saturating_sub(cubes.columns[to].base)),
            _ => (slot, 0),
        };
        Record::write(record, farthest[lane], in_range.clone().map(hidden));
    }
}

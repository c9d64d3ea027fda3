//! Queries and edits on a 4097² map, beside parry's heightfield and a flat array:
//! `cargo bench -p escarp-benches --bench queries`. Each time is for one query.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use escarp::glam::{DVec2, DVec3};
use escarp::heightmap::{Heightmap, Landscape};
use escarp::rapier3d::parry::query::{Ray, RayCast};
use escarp::rapier3d::parry::shape::{HeightField, HeightFieldCellStatus};
use escarp::rapier3d::parry::utils::Array2;
use escarp::sections::LandscapeSection;
use escarp::{Brush, Edit, Queries, Terrain, World};
use fastrand::Rng;

const SIDE: usize = 4097;
/// Enough that random queries do not find what they need in the cache.
const COUNT: usize = 1 << 20;

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    let mut criterion = criterion.measurement_time(Duration::from_secs(1)).configure_from_args();
    let LandscapeSection { seed, cell_size, .. } = LandscapeSection::default();
    let map = Landscape::new(seed, [SIDE as u32; 2], cell_size).unwrap().heightmap();
    let terrain = Terrain::new(map.clone(), &World::default()).unwrap();
    heights(&mut criterion, &terrain.queries(), &map);
    rays(&mut criterion, &terrain.queries(), &map);
    edits(&mut criterion, "4097 in memory", &terrain);
    let landscape = Some(LandscapeSection { size: 131_073, ..LandscapeSection::default() });
    edits(&mut criterion, "131073 streamed", &Terrain::load(&World { landscape, ..World::default() }).unwrap());
    criterion.final_summary();
}

/// Times `query` on each of the `inputs` in turn, in a loop that lets the processor overlap them.
fn each<I>(criterion: &mut Criterion, name: &str, inputs: &[I], query: impl Fn(&I) -> f64) {
    let mut next = 0;
    let mut run = |count: u64| {
        let (start, mut left) = (Instant::now(), count as usize);
        while left > 0 {
            let batch = &inputs[next..inputs.len().min(next + left)];
            black_box(batch.iter().map(&query).sum::<f64>());
            (next, left) = ((next + batch.len()) % inputs.len(), left - batch.len());
        }
        start.elapsed()
    };
    criterion.bench_function(name, |bencher| bencher.iter_custom(&mut run));
}

/// Over 64×64 samples. At the map's centre, they straddle four tiles at every level.
fn edits(criterion: &mut Criterion, name: &str, terrain: &Terrain) {
    let (middle, cell) = (terrain.extent() / 2.0, terrain.snapshot().cell());
    let hold = terrain.keep_loaded(DVec3::new(middle.x, 0.0, middle.y), cell.x * 128.0);
    hold.wait().unwrap();
    let brush = Brush::rectangle(middle - cell * 32.0, middle + cell * 31.0);
    let edits = [Edit::Raise(brush, 1.0), Edit::Lower(brush, 1.0)];
    each(criterion, &format!("edit/{name}"), &edits, |edit| terrain.edit(edit).map(|_| 0.0).unwrap());
}

fn random_point(map: &Heightmap, rng: &mut Rng) -> DVec2 {
    DVec2::new(rng.f64(), rng.f64()) * DVec2::from(map.cell) * (SIDE - 1) as f64
}

fn heights(criterion: &mut Criterion, queries: &Queries, map: &Heightmap) {
    let (rng, cell) = (&mut Rng::with_seed(1), DVec2::from(map.cell));
    let random: Vec<_> = (0..COUNT).map(|_| random_point(map, rng)).collect();
    let along_a_circle = |step| (DVec2::from_angle(step as f64 / 3000.0) * 1000.0 + 2048.0) * cell;
    let coherent: Vec<_> = (0..18_850).map(along_a_circle).collect();
    let per_metre = cell.recip();
    let bilinear = |&at: &DVec2| {
        let at = at * per_metre;
        let (column, row) = (at.x as u32, at.y as u32);
        let (u, v) = ((at.x - f64::from(column)) as f32, (at.y - f64::from(row)) as f32);
        let corners = &map.heights[row as usize * SIDE + column as usize..][..SIDE + 2];
        let [north, south] = [0, SIDE].map(|west| corners[west] + (corners[west + 1] - corners[west]) * u);
        f64::from(north + (south - north) * v)
    };
    for (name, points) in [("random", random), ("coherent", coherent)] {
        each(criterion, &format!("height/{name}/escarp"), &points, |at| queries.height_at(at.x, at.y).unwrap());
        each(criterion, &format!("height/{name}/flat array"), &points, bilinear);
    }
}

/// A ray's origin, unit direction and reach.
type Shot = (DVec3, DVec3, f64);
type Aim<'a> = dyn Fn(DVec2, &mut Rng) -> Shot + 'a;

fn rays(criterion: &mut Criterion, queries: &Queries, map: &Heightmap) {
    let (rng, cell, field) = (&mut Rng::with_seed(2), map.cell[0], heightfield(map));
    let over = |at: DVec2, lift: f64| DVec3::new(at.x, queries.height_at(at.x, at.y).unwrap() + lift, at.y);
    let any_way = |rng: &mut Rng| (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5).normalize();
    let toward = |from: DVec3, rng: &mut Rng| (from, (over(random_point(map, rng), 2.0) - from).normalize(), 1e6);
    let down = |at, _: &mut Rng| (over(at, 2.0), DVec3::NEG_Y, 10.0);
    let short = |cells: f64| move |at, rng: &mut Rng| (over(at, 2.0), any_way(rng), cells * cell);
    let far = |lift: f64| move |at, rng: &mut Rng| toward(over(at, lift), rng);
    // Each with how many different rays there are, and the fewest cells that they go.
    let kinds: [(&str, &Aim, usize, f64); 9] = [
        ("straight down", &down, COUNT, 0.0),
        ("straight down, cached", &down, 1000, 0.0),
        ("2 cells", &short(2.0), COUNT, 0.0),
        ("2 cells, cached", &short(2.0), 1000, 0.0),
        ("20 cells", &short(20.0), COUNT, 0.0),
        ("from 2 m up, any length", &far(2.0), COUNT, 0.0),
        ("from 2 m up, over 256 cells", &far(2.0), COUNT / 8, 256.0),
        ("from 100 m up, any length", &far(100.0), COUNT, 0.0),
        ("from 1000 m up, any length", &far(1000.0), COUNT, 0.0),
    ];
    let middle = DVec3::new(1.0, 0.0, 1.0) * cell * (SIDE / 2) as f64;
    for (name, aim, count, least) in kinds {
        let ours = |&(origin, direction, reach): &Shot| queries.cast_ray(origin, direction, reach).unwrap();
        let is_long = |shot: &Shot| least == 0.0 || ours(shot).is_none_or(|hit| hit.distance > least * cell);
        let shots: Vec<_> =
            std::iter::repeat_with(|| aim(random_point(map, rng), rng)).filter(is_long).take(count).collect();
        let theirs = |&(origin, direction, reach): &Shot| {
            let ray = Ray::new((origin - middle).as_vec3(), direction.as_vec3());
            field.cast_local_ray_and_get_normal(&ray, reach as f32, true)
        };
        let agree = |shot: &&Shot| match (ours(shot), theirs(shot)) {
            (Some(ours), Some(theirs)) => (ours.distance - f64::from(theirs.time_of_impact)).abs() < 1.0,
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        assert!(shots[..1000].iter().filter(agree).count() > 980, "the two disagree on rays {name}");
        each(criterion, &format!("ray/{name}/escarp"), &shots, |shot| {
            ours(shot).map_or(0.0, |hit| black_box(hit).distance)
        });
        each(criterion, &format!("ray/{name}/parry"), &shots, |shot| {
            theirs(shot).map_or(0.0, |hit| black_box(hit).time_of_impact.into())
        });
    }
}

/// The same triangles, centred on the origin.
fn heightfield(map: &Heightmap) -> HeightField {
    let by_columns = (0..SIDE * SIDE).map(|index| map.heights[index % SIDE * SIDE + index / SIDE]).collect();
    let extent = (DVec2::from(map.cell) * (SIDE - 1) as f64).as_vec2();
    let mut field = HeightField::new(Array2::new(SIDE, SIDE, by_columns), [extent.x, 1.0, extent.y].into());
    for column in 0..SIDE - 1 {
        for row in (column % 2..SIDE - 1).step_by(2) {
            field.set_cell_status(row, column, HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
        }
    }
    field
}

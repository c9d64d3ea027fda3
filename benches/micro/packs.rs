//! Baking the built-in landscape, and streaming it back: `cargo bench -p escarp-benches --bench packs`.

use criterion::{Criterion, Throughput};
use escarp::glam::DVec3;
use escarp::sections::LandscapeSection;
use escarp::{Terrain, World};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let folder = tempfile::tempdir().unwrap();
    let [heightmap, pack] = ["landscape.tif", "landscape.escarp"].map(|name| folder.path().join(name));
    World::default().rows().unwrap().save(&heightmap, drop).unwrap();
    let world = World::from_inputs(&[heightmap]).unwrap();
    let bake = || world.bake(&pack, drop).unwrap();
    bake();

    let mut group = criterion.benchmark_group("pack");
    group.throughput(Throughput::Elements(u64::from(LandscapeSection::default().size).pow(2)));
    group.bench_function("bake", |bencher| bencher.iter(bake));
    let load = || Terrain::open(&pack).unwrap().keep_loaded(DVec3::ZERO, 1e6).wait().unwrap();
    group.bench_function("load every tile", |bencher| bencher.iter(load));
    group.finish();
    criterion.final_summary();
}

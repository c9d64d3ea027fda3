//! The work that the CPU does for the built-in landscape: `cargo bench -p escarp-benches --bench terrain`.

use std::hint::black_box;

use criterion::{BatchSize, Criterion};
use escarp::glam::{IVec2, UVec2};
use escarp::heightmap::Landscape;
use escarp::sections::LandscapeSection;
use escarp::{CameraPath, Optimisation, PatchList, Terrain, World};
use escarp_material::{Painter, Square, Surface, Swatch};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let LandscapeSection { seed, size, cell_size, .. } = LandscapeSection::default();
    let generate = || Landscape::new(seed, [size; 2], cell_size).unwrap().heightmap();
    let (map, build) = (generate(), |map| Terrain::new(map, &World::default()).unwrap());
    criterion.bench_function("generate", |bencher| bencher.iter(generate));
    criterion.bench_function("build", |bencher| bencher.iter_batched(|| map.clone(), build, BatchSize::LargeInput));
    let terrain = build(map);
    selection(&mut criterion, terrain.clone());
    painting(&mut criterion, terrain.as_ref());
    criterion.final_summary();
}

fn selection(criterion: &mut Criterion, mut terrain: Terrain) {
    let (tour, mut patches) = (CameraPath::tour(&terrain), PatchList::default());
    let views: Vec<_> =
        tour.poses.iter().map(|pose| pose.view(tour.fov_y_deg, UVec2::new(1280, 720)).unwrap()).collect();
    for (name, horizon) in [("select", true), ("select without the horizon", false)] {
        terrain.settings.optimisations = terrain.settings.optimisations.with(Optimisation::Horizon, horizon);
        let mut views = views.iter().cycle();
        criterion.bench_function(name, |bencher| bencher.iter(|| terrain.select(views.next().unwrap(), &mut patches)));
    }
}

fn painting(criterion: &mut Criterion, surface: &Surface) {
    let page = black_box(Square { level: surface.finest_level(), origin: IVec2::splat(2048), side: 128 });
    let swatches: Vec<_> = surface.layers.iter().map(|layer| Swatch::new(layer, None)).collect();
    let paint = || {
        let painter = Painter::new(surface, page);
        (painter.normals(true), painter.colours(&swatches), painter.texture_weights())
    };
    criterion.bench_function("paint a page", |bencher| bencher.iter(paint));
}

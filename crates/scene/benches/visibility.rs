//! What precomputed visibility costs and rejects: `cargo bench -p escarp-scene --bench visibility -- [MAP...]`.
//!
//! With no map it takes a generated one of 4097² samples. A camera path beside a map, named as it is but ending in
//! `.json`, has its poses measured too.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use escarp_heightmap::{Heightmap, ImportOptions, Landscape, open};
use escarp_scene::{Cached, CubeSettings, CubeSight, Cubes};
use escarp_tiles::Pyramid;
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2};

const EYE_HEIGHT: f64 = 2.0;
const PLACES: u32 = 1000;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if paths.is_empty() {
        return measure(Landscape::new(1, [4097; 2], 2.5)?.heightmap(), &[]);
    }
    for path in paths {
        let poses = std::fs::read(Path::new(&path).with_extension("json")).unwrap_or_else(|_| b"{}".into());
        let poses: serde_json::Value = serde_json::from_slice(&poses)?;
        let eyes =
            poses["poses"].as_array().into_iter().flatten().map(|pose| serde_json::from_value(pose["eye"].clone()));
        println!("{path}");
        measure(open(&[&path], &ImportOptions::default())?.map, &eyes.collect::<Result<Vec<_>, _>>()?)?;
    }
    Ok(())
}

fn measure(map: Heightmap, poses: &[DVec3]) -> Result<(), Box<dyn Error>> {
    let pyramid = Pyramid::new(UVec2::new(map.width, map.height), map.cell.into(), map.heights)?;
    let (folder, settings) = (tempfile::tempdir()?, CubeSettings::default());
    let open = || timed(|| Cubes::open(&pyramid, &settings, folder.path()));
    let ((baked, bake), (loaded, load)) = (open(), open());
    let ((_, Cached::Saved), (cubes, Cached::Loaded)) = (baked?, loaded?) else { return Err("no cache".into()) };
    let megabytes = cubes.bytes() as f64 / 1e6;
    println!(
        "  {} samples, cubes of {:.0} m, range {:.0} m, {megabytes:.1} MB",
        pyramid.size(),
        cubes.side(),
        cubes.range()
    );
    println!("  bake and save {bake:.2?}, key and load {load:.1?}");

    let rng = &mut Rng::with_seed(1);
    let standing = |at: DVec2| Some(DVec3::new(at.x, pyramid.height_at(at.x, at.y).ok()? + EYE_HEIGHT, at.y));
    let places = std::iter::repeat_with(|| standing(DVec2::new(rng.f64(), rng.f64()) * pyramid.extent()));
    let places: Vec<_> = places.take(PLACES as usize).flatten().collect();
    let (sights, finding) = timed(|| places.iter().map(|&eye| cubes.sight_from(&pyramid, eye)).collect::<Vec<_>>());
    let seen = |sight: &CubeSight| places.iter().filter(|&&centre| sight.sees_sphere(centre, 1.0)).count();
    let (_, looking) = timed(|| black_box(sights.iter().map(seen).sum::<usize>()));
    let count = places.len().max(1) as u32;
    println!("  an eye {:.1?}, a sphere {:.1?}", finding / count, looking / count / count);

    // From under the ground nothing is known, and the farthest distance is that of the map's farthest corner.
    let unbaked = |eye: DVec3| cubes.sight_from(&pyramid, eye.with_y(eye.y - 2.0 * EYE_HEIGHT)).farthest();
    let shortened: f64 = sights.iter().zip(&places).map(|(sight, &eye)| sight.farthest() / unbaked(eye)).sum();
    let mut shares: Vec<_> = sights.iter().map(rejected).collect();
    shares.sort_by(f64::total_cmp);
    let (mean, tenth) = (shares.iter().sum::<f64>() / f64::from(count), shares.get(shares.len() / 10).unwrap_or(&0.0));
    println!("  on foot: {mean:.0}% of ground cubes rejected, and {tenth:.0}% or more in nine places of ten");
    println!("  farthest distance {:.0}% of that to the farthest corner", 100.0 * shortened / f64::from(count));
    for &eye in poses {
        let (sight, ground) = (cubes.sight_from(&pyramid, eye), pyramid.height_at(eye.x, eye.z).unwrap_or(f64::NAN));
        let (height, share) = (eye.y - ground, rejected(&sight));
        println!("  pose {height:.0} m up: {share:.0}% rejected, farthest {:.0} m", sight.farthest());
    }
    Ok(())
}

/// The percentage of the ground cubes in range.
fn rejected(sight: &CubeSight) -> f64 {
    100.0 * sight.ground_cubes().filter(|cube| !cube.is_visible).count() as f64 / sight.ground_cubes().count() as f64
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

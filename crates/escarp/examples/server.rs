//! A game server on a world 500 km wide, with no GPU:
//! `cargo run --release -p escarp --no-default-features --example server`.

use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::sections::LandscapeSection;
use escarp::{Brush, Edit, Error, LoadOptions, Terrain, World};

const EYE: DVec3 = DVec3::new(0.0, 1.7, 0.0);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Only the ground that is asked about is ever made.
    let landscape = Some(LandscapeSection { size: 262_145, cell_size: 2.0, ..Default::default() });
    let options = LoadOptions { memory_budget: 32 << 20, ..Default::default() };
    let terrain = Terrain::load_with(&World { landscape, ..Default::default() }, &options)?;

    // Any thread may ask, and wait for the answer.
    let other_thread = std::thread::spawn({
        let terrain = terrain.clone();
        move || spawn_point(&terrain, DVec2::new(400_030.0, 90_000.0))
    });
    let ada = spawn_point(&terrain, DVec2::new(400_000.0, 90_000.0))?;
    let ben = other_thread.join().expect("it does not panic")?;

    // With the ground held around the players, the game's own tick never has to wait.
    let hold = terrain.keep_loaded(ada, 200.0);
    hold.wait()?;
    let queries = terrain.queries();
    let (layer, _) = queries.material_at(ada.x, ada.z)?[0];
    println!(
        "Ada stands at {ada:.1}, on layer {layer} and a slope of {:.0}°",
        queries.slope_at(ada.x, ada.z)?.to_degrees()
    );
    assert!(queries.line_of_sight(ada + EYE, ben + EYE)?);

    // Ben throws up a rampart, and Ada's shot hits it.
    terrain.edit(&Edit::Raise(Brush::soft(ada.midpoint(ben).xz(), 8.0), 6.0))?;
    let queries = terrain.queries();
    let hit = queries.cast_ray(ada + EYE, ben - ada, 100.0)?.ok_or("the shot went through")?;
    println!("Her shot hits the ground {:.1} m away", hit.distance);
    assert!(hit.distance < ada.distance(ben) / 2.0 && !queries.line_of_sight(ben + EYE, ada + EYE)?);
    Ok(())
}

fn spawn_point(terrain: &Terrain, at: DVec2) -> Result<DVec3, Error> {
    let height = terrain.wait_for(|queries| queries.height_at(at.x, at.y))?;
    Ok(DVec3::new(at.x, height.unwrap_or(0.0), at.y))
}

#[test]
fn it_runs() -> Result<(), Box<dyn std::error::Error>> {
    main()
}

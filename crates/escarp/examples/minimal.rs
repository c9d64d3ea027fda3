//! Terrain on screen, in a pass that the game owns: `cargo run --release -p escarp --example minimal`.

mod common;

use escarp::glam::DVec3;
use escarp::{Gpu, Look, PatchList, Renderer, Terrain, View, World};

fn main() -> common::Outcome {
    let screen = common::Screen::new()?;
    let Gpu { device, queue, .. } = &screen.gpu;

    // Once. `Terrain::open("alps.tif")` would load a file instead of the built-in landscape.
    let terrain = Terrain::load(&World::default())?;
    let mut renderer = Renderer::new(device, queue, &terrain, screen.targets, Look::default())?;
    let mut patches = PatchList::default();

    // Each frame.
    let eye = DVec3::new(8000.0, terrain.queries().height_at(8000.0, 12_000.0)? + 300.0, 12_000.0);
    let view = View::look_at(eye, eye + DVec3::new(0.0, -0.1, -1.0), 1.0, common::SIZE)?;
    terrain.select(&view, &mut patches);
    let mut encoder = device.create_command_encoder(&Default::default());
    let draw = renderer.prepare(&mut encoder, &patches)?;
    renderer.render(&mut screen.begin_pass(&mut encoder, &[&screen.colour]), &draw);
    queue.submit([encoder.finish()]);

    assert!(common::shows_ground(&screen.save("minimal")?, 0, &terrain, &view));
    Ok(())
}

#[test]
fn it_runs() -> common::Outcome {
    main()
}

//! Two players, one renderer and one pass: `cargo run --release -p escarp --example split_screen`.

mod common;

use escarp::glam::{DVec3, UVec2};
use escarp::{Gpu, Look, PatchList, Renderer, Terrain, View, World};

fn main() -> common::Outcome {
    let screen = common::Screen::new()?;
    let Gpu { device, queue, .. } = &screen.gpu;
    let terrain = Terrain::load(&World::default())?;
    let mut renderer = Renderer::new(device, queue, &terrain, screen.targets, Look::default())?;
    // Each player has a list, and with it their own detail, streaming and GPU memory.
    let mut lists = [PatchList::default(), PatchList::default()];

    // Each frame. One player is on foot, and the other is flying far away.
    let half = common::SIZE / UVec2::new(2, 1);
    let camera = |x, z, altitude, forward| -> common::Outcome<View> {
        let eye = DVec3::new(x, terrain.queries().height_at(x, z)? + altitude, z);
        Ok(View::look_at(eye, eye + forward, 1.0, half)?)
    };
    let views = [
        camera(4000.0, 5000.0, 1.8, DVec3::new(3.0, 0.3, 2.0))?,
        camera(8000.0, 12_000.0, 900.0, DVec3::new(0.0, -0.3, -1.0))?,
    ];

    let (mut encoder, mut draws) = (device.create_command_encoder(&Default::default()), Vec::new());
    for (view, patches) in views.iter().zip(&mut lists) {
        terrain.select(view, patches);
        draws.push(renderer.prepare(&mut encoder, patches)?);
    }
    let mut pass = screen.begin_pass(&mut encoder, &[&screen.colour]);
    for (left, draw) in [0, half.x].into_iter().zip(&draws) {
        pass.set_viewport(left as f32, 0.0, half.x as f32, half.y as f32, 0.0, 1.0);
        renderer.render(&mut pass, draw);
    }
    drop(pass);
    queue.submit([encoder.finish()]);

    let picture = screen.save("split_screen")?;
    assert!(common::shows_ground(&picture, 0, &terrain, &views[0]));
    assert!(common::shows_ground(&picture, half.x, &terrain, &views[1]));
    Ok(())
}

#[test]
fn it_runs() -> common::Outcome {
    main()
}

//! The terrain fills a G-buffer, which the game lights by moon and flare:
//! `cargo run --release -p escarp --example deferred`.

mod common;

use escarp::glam::DVec3;
use escarp::wgpu::{self, TextureFormat};
use escarp::{Gpu, Lighting, Look, PatchList, Renderer, Terrain, View, World};

const FORMATS: [TextureFormat; 3] =
    [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba16Float, TextureFormat::Rgba16Float];

/// Escarp calls this in place of its own lighting.
const FILL: &str = "
    struct TerrainOutput { @location(0) albedo: vec4f, @location(1) normal: vec4f, @location(2) place: vec4f }

    fn terrain_lighting(surface: TerrainSurface) -> TerrainOutput {
        let albedo = vec4f(surface.albedo, surface.occlusion);
        return TerrainOutput(albedo, vec4f(surface.normal, surface.sun), vec4f(surface.relative, 1.0));
    }";

/// The game's own pass over the whole screen. `FLARE` is measured from the eye.
const LIGHT: &str = "
    @group(0) @binding(0) var albedos: texture_2d<f32>;
    @group(0) @binding(1) var normals: texture_2d<f32>;
    @group(0) @binding(2) var places: texture_2d<f32>;

    @vertex fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(vec2u(corner % 2u, corner / 2u)) * 4.0 - 1.0, 1.0, 1.0);
    }

    @fragment fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
        let albedo = textureLoad(albedos, vec2u(pixel.xy), 0);
        let normal = textureLoad(normals, vec2u(pixel.xy), 0);
        let place = textureLoad(places, vec2u(pixel.xy), 0);
        let moon = vec3f(0.05, 0.08, 0.16) * (0.4 * albedo.a + normal.w * max(dot(normal.xyz, MOON), 0.0));
        let to_flare = FLARE - place.xyz;
        let flare = vec3f(3e4, 5e3, 2e3) * max(dot(normal.xyz, to_flare), 0.0) / pow(length(to_flare), 3.0);
        return select(vec4f(0.004, 0.007, 0.02, 0.0), vec4f(albedo.rgb * (moon + flare), 1.0), place.w > 0.0);
    }";

fn main() -> common::Outcome {
    let screen = common::Screen::new()?;
    let Gpu { device, queue, .. } = &screen.gpu;
    let (terrain, look) = (Terrain::load(&World::default())?, Look::default());
    let mut renderer = Renderer::new(device, queue, &terrain, screen.targets, look)?;
    let targets = FORMATS.map(|format| Some(format.into())).into();
    renderer.set_lighting(Some(Lighting { wgsl: FILL.into(), groups: Vec::new(), targets }))?;

    let eye = DVec3::new(8000.0, terrain.queries().height_at(8000.0, 12_000.0)? + 300.0, 12_000.0);
    let view = View::look_at(eye, eye + DVec3::new(0.0, -0.1, -1.0), 1.0, common::SIZE)?;
    let target =
        terrain.queries().cast_ray(eye, DVec3::new(0.2, -0.35, -1.0), f64::INFINITY)?.ok_or("no ground")?.point;
    let (flare, moon) = ((target + DVec3::Y * 90.0 - eye).as_vec3(), look.sun.direction());
    let lights =
        format!("const FLARE = vec3f{:?}; const MOON = vec3f{:?};", <(_, _, _)>::from(flare), <(_, _, _)>::from(moon));

    let (g_buffer, lighting) =
        (FORMATS.map(|format| common::texture(device, format)), screen.pipeline(&(lights + LIGHT), &[]));
    let entry = |binding: u32| wgpu::BindGroupEntry {
        binding,
        resource: wgpu::BindingResource::TextureView(&g_buffer[binding as usize]),
    };
    let (layout, entries) = (&lighting.get_bind_group_layout(0), &[0, 1, 2].map(entry));
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });

    // Each frame.
    let (mut patches, mut encoder) = (PatchList::default(), device.create_command_encoder(&Default::default()));
    terrain.select(&view, &mut patches);
    let draw = renderer.prepare(&mut encoder, &patches)?;
    renderer.render(&mut screen.begin_pass(&mut encoder, &g_buffer.each_ref()), &draw);
    let mut pass = screen.begin_pass(&mut encoder, &[&screen.colour]);
    pass.set_pipeline(&lighting);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);

    let picture = screen.save("deferred")?;
    let [red, _, blue, _] = picture[common::pixel_of(target, &view).into()].0;
    assert!(common::shows_ground(&picture, 0, &terrain, &view) && red / 2 > blue);
    Ok(())
}

#[test]
fn it_runs() -> common::Outcome {
    main()
}

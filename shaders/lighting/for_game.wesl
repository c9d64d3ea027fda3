// Hands what stands on the terrain to a game's own lighting.

import package::game::{TerrainLight, TerrainOutput, TerrainSurface, terrain_lighting};
import package::lighting::cascades::{sun_aloft, sun_and_clearance};
import package::lighting::daylight::{light_map, sun_past_clouds};
import package::lighting::receiver::Receiver;
import package::lighting::shadow_maps::{lamplight, sun_past_props};
import package::lighting::standing::exposure_under;
import package::view::frame;

// A pixel of a prop, or of grass.
struct Figure {
    pixel: vec4f,
    receiver: Receiver,
    // The normal without any bumps, or zero for what is not in the shadow maps.
    facet: vec3f,
    albedo: vec3f,
    roughness: f32,
    emissive: vec3f,
    motion: vec2f,
}

// The game has a night of its own, and so is not told of the moon.
fn light_for_game(receiver: Receiver, facet: vec3f) -> TerrainLight {
    let relative = receiver.relative;
    let exposed = exposure_under(relative);
    let sun = sun_aloft(sun_and_clearance(light_map, frame.cascades, relative, exposed.sun)) * sun_past_props(relative, facet);
    return TerrainLight(sun * frame.day, sun_past_clouds(relative), exposed.sky, lamplight(receiver));
}

fn lit_by_game(figure: Figure) -> TerrainOutput {
    let light = light_for_game(figure.receiver, figure.facet);
    return terrain_lighting(TerrainSurface(
        figure.receiver.relative + frame.origin,
        figure.receiver.relative + frame.to_origin,
        figure.pixel,
        figure.receiver.normal,
        figure.albedo,
        figure.roughness,
        light.sky,
        light.sun,
        figure.motion,
        light.past_clouds,
        light.lamplight,
        figure.emissive,
        figure.receiver.translucency,
        false,
    ));
}

// Lights whatever stands on the terrain: props, and a game's own meshes.
//
// `daylight_at` and `veil_at` change slowly, and suit a vertex shader. What the eye sees of a surface is
// `(reflected(..) + emissive) * veil.clear + veil.light`, where `clear` may be folded into the colours beforehand.

import package::lighting::atmosphere::{air_toward, transmitted};
import package::lighting::cascades::{Exposed, cascade_offset, sun_aloft, sun_and_clearance};
import package::lighting::daylight::{BOUNCE, edge_mist, exposure_at, glint, light_map, sun_past_clouds, toward_edges};
import package::lighting::lamps::{lamps_at, unshadowed};
import package::lighting::receiver::{Receiver, facing_of};
import package::lighting::shadow_maps::{lamplight, sun_past_props};
import package::view::{frame, sight_to};

// The sun and the sky at a point. Every member can be interpolated over a triangle.
struct Daylight {
    sunlight: vec3f,
    // With what the ground throws back.
    skylight: vec3f,
    to_sun: vec3f,
    // The sum of the directions to the sun and to the eye.
    halfway: vec3f,
    // For `sun_aloft`.
    terrain_sun: vec2f,
}

// What the air does to the light on its way to the eye.
struct Veil {
    // The share that gets through.
    clear: vec3f,
    // What the air adds of its own.
    light: vec3f,
}

// Of the ground below.
fn exposure_under(relative: vec3f) -> Exposed {
    return exposure_at(cascade_offset(frame.cascades, relative.xz), frame.cascades.centre, frame.cascades.limits);
}

fn daylight_at(relative: vec3f, normal: vec3f) -> Daylight {
    let exposed = exposure_under(relative);
    let bounced = frame.sunlight * BOUNCE * max(frame.to_sun.y, 0.0) * (0.5 - 0.5 * normal.y);
    let sight = sight_to(relative);

    var daylight: Daylight;
    daylight.sunlight = frame.sunlight * sun_past_clouds(relative);
    daylight.skylight = frame.skylight * exposed.sky + bounced;
    daylight.to_sun = frame.to_sun;
    daylight.halfway = frame.to_sun - sight / (length(sight) + 1e-6);
    daylight.terrain_sun = sun_and_clearance(light_map, frame.cascades, relative, exposed.sun);
    return daylight;
}

fn veil_at(relative: vec3f) -> Veil {
    let distance = length(sight_to(relative));
    let air = air_toward(relative);
    let clear = transmitted(air.density * distance) * (1.0 - edge_mist(toward_edges(relative), frame.mist, distance));
    return Veil(clear, air.colour * (1.0 - clear));
}

// How much of the sun gets past the terrain and the props. `facet` is the normal without any bumps.
fn sun_at(daylight: Daylight, relative: vec3f, facet: vec3f) -> f32 {
    return sun_aloft(daylight.terrain_sun) * sun_past_props(relative, facet);
}

// The sky is brightest overhead, and toward the sun.
fn daylight_on(daylight: Daylight, receiver: Receiver, sun: f32) -> vec3f {
    let sky = 0.6 + 0.36 * receiver.normal.y + 0.14 * dot(receiver.normal.xz, daylight.to_sun.xz);
    return daylight.sunlight * (facing_of(receiver, daylight.to_sun) * sun) + daylight.skylight * sky;
}

// The sun's highlight, as a share of its light.
fn shine_of(daylight: Daylight, normal: vec3f, roughness: f32) -> f32 {
    return max(dot(normal, daylight.to_sun), 0.0) * glint(normal, daylight.halfway, roughness) * 0.04 * (1.0 - roughness);
}

// Of the sun, the sky and the lamps, with all their shadows. A matt surface has no `shine`.
fn reflected(daylight: Daylight, receiver: Receiver, facet: vec3f, albedo: vec3f, shine: f32) -> vec3f {
    let sun = sun_at(daylight, receiver.relative, facet);
    return (daylight_on(daylight, receiver, sun) + lamplight(receiver)) * albedo + daylight.sunlight * (sun * shine);
}

// The same for something matt that is beyond the shadow maps.
fn reflected_afar(daylight: Daylight, receiver: Receiver, albedo: vec3f) -> vec3f {
    let lamps = lamps_at(receiver.relative);
    return (daylight_on(daylight, receiver, sun_aloft(daylight.terrain_sun)) + unshadowed(lamps.x, lamps.z, receiver)) * albedo;
}

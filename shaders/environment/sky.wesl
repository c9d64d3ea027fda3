// The sky with its clouds, sun, moon and stars, wherever nothing else was drawn.
//
// It is a dome at the far plane. Its colours change slowly, and are worked out for each vertex.

import package::environment::clouds::clouds_toward;
import package::environment::night::night_sky;
import package::lighting::atmosphere::{sky, skylight_aloft};
import package::output::{Written, from_radiance, written};
import package::view::frame;

const SPOKES = 64u;
// From straight down to straight up, and closest together at the horizon.
const RINGS = 32u;
const RINGS_BELOW = 3.0;
// The squared chords between which the disc fades out.
const SUN_EDGE = vec2f(0.6e-4, 1.2e-4);

struct Dome {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
    @location(1) clear: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) ring: u32) -> Dome {
    let step = f32(ring + (index & 1u)) - RINGS_BELOW;
    let share = step / (f32(RINGS) - RINGS_BELOW);
    let elevation = 1.5707963 * select(share * (0.15 + 0.85 * share), step / RINGS_BELOW, step < 0.0);
    let bearing = f32((index / 2u) % SPOKES) * (6.2831853 / f32(SPOKES));
    let direction = vec3f(cos(bearing) * cos(elevation), sin(elevation), sin(bearing) * cos(elevation));
    let clip = frame.clip_from_direction * vec4f(direction, 0.0);
    return Dome(vec4f(clip.xy, clip.w * frame.far, clip.w), direction, sky(direction));
}

fn sun_disc(direction: vec3f) -> vec3f {
    let from_sun = direction - frame.to_sun;
    let within = saturate((SUN_EDGE.y - dot(from_sun, from_sun)) * (1.0 / (SUN_EDGE.y - SUN_EDGE.x)));
    return frame.sunlight * (within * saturate(direction.y * 400.0) * 60.0 * frame.day);
}

@fragment
fn fragment(dome: Dome) -> Written {
    let direction = normalize(dome.direction);
    var beyond = sun_disc(direction);
    if frame.stars + frame.moon > 0.0 {
        beyond += night_sky(direction, frame.pixel);
    }
    var cloud = vec4f(0.0);
    if frame.clouds > 0.0 && direction.y > 0.0 {
        let ambient = skylight_aloft() * 0.55 + frame.cloudlight * (0.03 * max(frame.to_sun.y, 0.0));
        cloud = clouds_toward(direction, frame.to_sun, frame.cloudlight, ambient);
    }
    // Haze lets the sky's colour through a far cloud, but not the sun.
    let unveiled = saturate(1.0 - 1.5 * cloud.a);
    let radiance = mix(dome.clear, cloud.rgb, cloud.a) + beyond * (unveiled * unveiled);
    return written(from_radiance(radiance), vec4f(direction, 0.0));
}

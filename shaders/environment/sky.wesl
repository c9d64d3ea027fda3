// The sky, a high layer of cloud and the sun's disc, wherever nothing else was drawn.
//
// It is a dome at the far plane. Its colours change slowly, and are worked out for each vertex.

import package::environment::noise::{noise, noise_sampler};
import package::lighting::atmosphere::sky;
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
    @location(2) cloud: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) ring: u32) -> Dome {
    let step = f32(ring + (index & 1u)) - RINGS_BELOW;
    let share = step / (f32(RINGS) - RINGS_BELOW);
    let elevation = 1.5707963 * select(share * (0.15 + 0.85 * share), step / RINGS_BELOW, step < 0.0);
    let bearing = f32((index / 2u) % SPOKES) * (6.2831853 / f32(SPOKES));
    let direction = vec3f(cos(bearing) * cos(elevation), sin(elevation), sin(bearing) * cos(elevation));
    let toward_sun = max(dot(direction, frame.to_sun), 0.0);
    let lit = 0.38 + 0.25 * toward_sun * toward_sun * toward_sun * toward_sun;
    let clip = frame.clip_from_direction * vec4f(direction, 0.0);
    return Dome(
        vec4f(clip.xy, clip.w * frame.far, clip.w),
        direction,
        sky(direction),
        mix(frame.sunlight, frame.high_sunlight, 0.15) * lit + frame.skylight * 0.7,
    );
}

@fragment
fn fragment(dome: Dome) -> Written {
    let direction = normalize(dome.direction);
    // The layer curves down toward the horizon, which keeps it from shrinking to noise there.
    let overhead = direction.xz * (1.0 / (max(direction.y, 0.0) + 0.14));
    let uv = overhead * vec2f(0.065, 0.1) + vec2f(frame.seconds / 2048.0, 0.0);
    let broad = textureSampleLevel(noise, noise_sampler, uv, 0.0).b;
    let wisps = textureSampleLevel(noise, noise_sampler, uv.yx * 7.0, 0.0).b;
    let thickness = 4.0 * broad + 1.3 * wisps + 2.4 * frame.clouds - 3.75;
    let cover = smoothstep(0.0, 1.0, thickness) * saturate(direction.y * 5.0 - 0.05) * min(frame.clouds * 20.0, 0.92);
    let cloud = dome.cloud * (1.0 - 0.4 * saturate(thickness - 0.6));

    let from_sun = direction - frame.to_sun;
    let within_disc = saturate((SUN_EDGE.y - dot(from_sun, from_sun)) * (1.0 / (SUN_EDGE.y - SUN_EDGE.x)));
    let disc = within_disc * saturate(direction.y * 400.0);
    let radiance = mix(dome.clear + frame.sunlight * (disc * 60.0), cloud, cover);
    return written(from_radiance(radiance), vec4f(direction, 0.0));
}

// A level sheet of water, blended over the ground under it.

import package::environment::noise::{noise, noise_sampler};
import package::lighting::atmosphere::{Air, air_toward, sky, through_air};
import package::lighting::cascades::{cascade_offset, sample_cascades};
import package::lighting::daylight::{edge_mist, exposure_at, glint, light_sampler, sun_past_clouds, toward_edges};
import package::output::from_radiance;
import package::view::{frame, sight_to};

// Metres of water over the ground, in the light's cascades.
@group(0) @binding(5) var depths: texture_2d_array<f32>;

// What deep water gives back, and how much of the bed each metre of it hides.
const DEEP = vec3f(0.004, 0.022, 0.042);
const SHALLOW = vec3f(0.02, 0.16, 0.15);
const MURK = 0.32;
// Metres of water beyond the map.
const OCEAN_DEPTH = 150.0;
// The sheet is rings around the eye, each this much wider than the last, so that no triangle is so long that
// its depth loses precision.
const RING_GROWTH = 2.0;
const SPOKES = 48u;

struct Sheet {
    @builtin(position) clip: vec4f,
    @location(0) sight: vec3f,
    // As in `terrain/light.wesl`.
    @location(1) offset_and_edges: vec4f,
    @location(2) veil_and_air: vec4f,
    @location(3) @interpolate(flat) to_sun_and_ocean: vec4f,
    @location(4) @interpolate(flat) sunlight_and_haze: vec4f,
    @location(5) @interpolate(flat) skylight_and_mist: vec4f,
    // Where ripples and swell are on the noise.
    @location(6) waves: vec4f,
    // The sky that level water would mirror, a little above the horizon and well above it.
    @location(7) low_sky: vec3f,
    @location(8) high_sky: vec3f,
    @location(9) @interpolate(flat) cascade_centre: vec4f,
    @location(10) @interpolate(flat) cascade_limits: vec4f,
    @location(11) relative: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) ring: u32) -> Sheet {
    let edge = ring + (index & 1u);
    let radius = select(0.0, pow(RING_GROWTH, f32(edge)), edge > 0u);
    let angle = f32((index / 2u) % SPOKES) * (6.2831853 / f32(SPOKES));
    let outward = vec3f(cos(angle), 0.0, sin(angle));
    let relative = outward * radius + vec3f(0.0, frame.water_level, 0.0);
    let position = relative.xz + frame.eye_in_period.xz;
    let air = air_toward(relative);
    let onward = normalize(sight_to(outward * max(radius, 1.0)) * vec3f(1.0, 0.0, 1.0) + vec3f(1e-3, 0.0, 0.0));
    return Sheet(
        frame.clip_from_relative * vec4f(relative, 1.0),
        sight_to(relative),
        vec4f(cascade_offset(frame.cascades, relative.xz), toward_edges(relative)),
        vec4f(air.colour, air.density.x),
        vec4f(frame.to_sun, frame.ocean),
        vec4f(frame.sunlight, air.density.y),
        vec4f(frame.skylight, frame.mist),
        vec4f(position / 32.0, position.yx / vec2f(512.0, 256.0)) + frame.seconds * vec4f(6.0, 2.0, -1.0, -1.0) / 512.0,
        sky(normalize(onward + vec3f(0.0, 0.08, 0.0))),
        sky(normalize(onward + vec3f(0.0, 0.6, 0.0))),
        frame.cascades.centre,
        frame.cascades.limits,
        relative,
    );
}

@fragment
fn fragment(sheet: Sheet) -> @location(0) vec4f {
    let to_sun = sheet.to_sun_and_ocean.xyz;
    let ocean = sheet.to_sun_and_ocean.w;
    let distance = length(sheet.sight);
    let direction = sheet.sight * (1.0 / distance);
    let ripples = textureSample(noise, noise_sampler, sheet.waves.xy).rg;
    let swell = textureSample(noise, noise_sampler, sheet.waves.zw).gr;
    // From far enough off, the swell would show only its repeat.
    let tilt = (ripples + swell - 256.0 / 255.0) * (0.2 * saturate(1.0 - distance * (1.0 / 6000.0)));
    let normal = normalize(vec3f(tilt.x, 1.0, tilt.y));

    let edges = sheet.offset_and_edges.zw;
    let outermost = max(abs(edges.x), abs(edges.y));
    let offshore = ocean * saturate((outermost - 0.96) * 25.0);
    let offset = sheet.offset_and_edges.xy;
    let sounded = sample_cascades(depths, light_sampler, offset, sheet.cascade_centre, sheet.cascade_limits).r;
    let depth = mix(max(sounded, 0.0), OCEAN_DEPTH, offshore * offshore);
    let exposed = exposure_at(offset, sheet.cascade_centre, sheet.cascade_limits);
    let sun = sheet.sunlight_and_haze.rgb * (max(exposed.sun, offshore) * sun_past_clouds(sheet.relative));

    let incidence = saturate(-dot(normal, direction));
    let grazing = 0.94 - 0.94 * incidence;
    let fresnel = 0.02 + 0.9 * grazing * grazing * grazing * grazing * grazing;
    let mirrored = mix(sheet.low_sky, sheet.high_sky, min(incidence * 3.0, 1.0));
    // Waves too small to see spread the sun's reflection.
    let roughness = 0.16 + 0.2 * distance / (distance + 600.0);
    let sparkle = sun * min(0.02 * glint(normal, to_sun - direction, roughness), 12.0) * saturate(to_sun.y * 8.0);

    let hidden = (1.0 - fresnel) * (1.0 - exp2(-MURK * depth));
    let body = mix(SHALLOW, DEEP, depth / (depth + 5.0)) * (sun * max(to_sun.y, 0.0) + sheet.skylight_and_mist.rgb);
    let opacity = fresnel + hidden;
    let colour = (mirrored * fresnel + body * hidden + sparkle) * (1.0 / opacity);

    let air = Air(sheet.veil_and_air.rgb, vec2f(sheet.veil_and_air.w, sheet.sunlight_and_haze.w));
    let shore = min(depth * (1.0 / 0.3), 1.0) * max(ocean, f32(outermost <= 1.0));
    let mist = edge_mist(edges, sheet.skylight_and_mist.w, distance);
    return from_radiance(through_air(colour, air, distance, mist)) * (opacity * shore);
}

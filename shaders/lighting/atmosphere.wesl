// Single scattering by air and haze, in closed form. Distant ground fades into the colour that the sky has
// at the horizon on the same bearing.

import package::view::{frame, sight_to};

// Extinction for each metre at sea level, and the heights over which it falls by e.
const AIR = vec3f(5.8e-6, 13.5e-6, 33.1e-6);
const HAZE = 1.1e-5;
const SCALE_HEIGHTS = vec2f(8000.0, 1500.0);
// How far above the horizon a ray must point to escape the curve of each layer.
const GRAZING = vec2f(0.045, 0.02);
const HAZE_FORWARDNESS = 0.72;
// The share of the sky's own light that the air scatters once more.
const SCATTERED_AGAIN = vec3f(0.42, 0.45, 0.53);
// Under water: the share of the light that it scatters to the eye, and the density of haze that hides as much.
const WATER_GLOW = vec3f(0.03, 0.11, 0.13);
const WATER_DENSITY = 0.06 / HAZE;

// What lies between the eye and a point.
struct Air {
    // What everything fades to, with enough of it in the way.
    colour: vec3f,
    // The mean density of air and of haze, where that at sea level is 1.
    density: vec2f,
}

fn density_at(height: f32) -> vec2f {
    return exp(max(height, 0.0) * (-1.0 / SCALE_HEIGHTS)) * vec2f(1.0, frame.haze);
}

// Moonlit ground is given more of the sky's light than the sky has, so that what is in shadow can be made out.
fn skylight_aloft() -> vec3f {
    return frame.skylight * (1.0 - 0.72 * frame.moon);
}

// The light that a ray gathers from `lengths` metres of sea-level air and haze, if nothing lies behind them.
fn scattered(direction: vec3f, lengths: vec2f) -> vec3f {
    let cosine = dot(direction, frame.to_sun);
    let air_phase = 0.1875 * (1.0 + cosine * cosine);
    let g = HAZE_FORWARDNESS;
    let falloff = inverseSqrt(1.0 + g * g - 2.0 * g * cosine);
    let haze_phase = 0.18 * (1.0 - g * g) * falloff * falloff * falloff;
    let rise = max(direction.y, 0.0);
    let sun = mix(frame.sunlight, frame.high_sunlight, 0.25 + 0.75 * rise / (rise + 0.12));

    let air = AIR * lengths.x;
    let haze = HAZE * lengths.y;
    return skylight_aloft() * SCATTERED_AGAIN + (air * sun * air_phase + haze * haze_phase * frame.sunlight) / (air + haze + 1e-12);
}

fn transmitted(lengths: vec2f) -> vec3f {
    // Close enough to the exponential, for a tenth of the work.
    let eighth = max(1.0 - (AIR * lengths.x + HAZE * lengths.y) * (1.0 / 8.0), vec3f(0.0));
    let half = (eighth * eighth) * (eighth * eighth);
    return half * half;
}

// Below the horizon, it is the horizon's mist. Under water, it is the water's.
fn sky(direction: vec3f) -> vec3f {
    if frame.submerged > 0.0 {
        return WATER_GLOW * (frame.sunlight * max(frame.to_sun.y, 0.0) + frame.skylight) * (1.0 + 0.6 * min(direction.y, 0.0));
    }
    let lengths = density_at(min(frame.eye_height, 3000.0)) * SCALE_HEIGHTS / (max(direction.y, 0.0) + GRAZING);
    return scattered(direction, lengths) * (1.0 - transmitted(lengths));
}

fn air_toward(relative: vec3f) -> Air {
    let sight = sight_to(relative);
    let not_upward = normalize(vec3f(sight.x, min(sight.y, 0.0) - 1e-6, sight.z));
    // With no haze at all, as on a map, the air is perfectly clear too.
    let density = density_at(frame.eye_height + 0.5 * relative.y) * vec2f(min(frame.haze, 1.0), 1.0);
    return Air(sky(not_upward), select(density, vec2f(0.0, WATER_DENSITY), frame.submerged > 0.0));
}

// How `colour` looks from `distance` metres off. As `mist` goes to 1, it gives way to the air's own.
fn through_air(colour: vec3f, air: Air, distance: f32, mist: f32) -> vec3f {
    return mix(air.colour, colour, transmitted(air.density * distance) * (1.0 - mist));
}

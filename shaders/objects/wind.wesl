// The one wind that moves grass and trees: gusts are a sum of waves that travel over the ground.
//
// Each wave fits a whole number of times into TEXTURE_PERIOD and into the clock's period, so nothing jumps when either wraps.

import package::view::{TEXTURE_PERIOD, frame};

const TAU = 6.2831853;
const CLOCK_PERIOD = 2048.0;
// It blows this way, as the clouds drift.
const DOWNWIND = vec2f(0.93, -0.36);
// For each wave, its cycles in a period: eastward, southward, and in time. They are 68, 31, 14 and 5 m long.
const EAST = vec4f(56.0, 124.0, 171.0, 790.0);
const SOUTH = vec4f(-22.0, 41.0, -230.0, -310.0);
const ONWARD = vec4f(211.0, 431.0, 797.0, 1621.0);

// Something that swings about `hertz` times a second, from −1 to 1. `phase` is in turns.
fn swing(hertz: f32, phase: f32, seconds: f32) -> f32 {
    return sin(TAU * fract(round(hertz * CLOCK_PERIOD) * (seconds / CLOCK_PERIOD) + phase));
}

// How hard the gusts blow, from 0 to 1. What is large takes less of the `ripples`.
fn gust_at(relative: vec3f, ripples: f32, seconds: f32) -> f32 {
    let at = (relative.xz + frame.eye_in_period.xz) / TEXTURE_PERIOD;
    let waves = sin(TAU * fract(EAST * at.x + SOUTH * at.y - ONWARD * (seconds / CLOCK_PERIOD)));
    let gust = 0.5 + dot(waves, vec4f(0.2, 0.14, 0.1 * ripples, 0.06 * ripples));
    return gust * gust;
}

// The slope that the wind gives to a blade of grass, whose `luck` is from 0 to 1.
fn blade_lean(root: vec3f, luck: f32, seconds: f32) -> vec2f {
    let gust = gust_at(root, 1.0, seconds);
    let flutter = swing(1.1 + luck, 37.0 * luck, seconds) * (0.03 + 0.12 * gust);
    return (DOWNWIND * (0.85 * gust + 0.5 * flutter) + vec2f(-DOWNWIND.y, DOWNWIND.x) * flutter) * frame.wind.x;
}

// How far the wind moves a point of a plant, over the ground. `from_root` leads to it, and `height` is the plant's.
// The trunk bends as a cantilever does, at a pace that falls with its height, and the boughs toss by their reach.
fn plant_sway(root: vec3f, from_root: vec3f, height: f32, luck: f32, seconds: f32) -> vec2f {
    let gust = gust_at(root, 0.3, seconds);
    let rise = saturate(from_root.y / height);
    let rocking = swing(1.1 * inverseSqrt(height + 0.5), 9.0 * luck, seconds) * (0.1 + 0.3 * gust);
    let across = vec2f(-DOWNWIND.y, DOWNWIND.x);
    let bend = (DOWNWIND * (gust + rocking) + across * (rocking * luck)) * (rise * rise * 0.1 * sqrt(height));
    let tossing = swing(0.9, dot(from_root, vec3f(0.23, 0.17, 0.31)) + 5.0 * luck, seconds) * (0.25 + gust);
    let toss = (DOWNWIND + across) * (tossing * 0.02 * min(length(from_root.xz), 4.0) * saturate(4.0 * rise));
    return (bend + toss) * frame.wind.x;
}

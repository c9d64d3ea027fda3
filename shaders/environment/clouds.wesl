// Cumulus, by a short ray march through a layer in which each billow of the noise is a dome with a flat base.
//
// Density is integrated exactly between samples, so five steps leave no slices. Finer noise erodes the edges, as in
// Schneider and Vos, "The Real-Time Volumetric Cloudscapes of Horizon Zero Dawn" (2015), and one sample finds the light.

import package::environment::noise::{noise, noise_sampler};
import package::lighting::cloud_layer::{CURVE, THICKNESS};
import package::view::frame;

const STEPS = 5;
// The optical depth of a step that is one unit of noise inside a cloud.
const DENSITY = 20.0;
// Clouds are drawn behind everything, so they keep this far above an eye that climbs to them.
const LEAST_HEIGHT = 0.07;

// A line of sight through the layer.
struct Crossing {
    // Where it enters, and how far it runs before it leaves.
    start: vec2f,
    run: vec2f,
    // What is added to the billows all along it.
    bias: f32,
}

struct Hit {
    opacity: f32,
    // Of what is seen: 0 at the base of the layer, and 1 at its top.
    height: f32,
}

fn noise_at(place: vec2f, mip: f32) -> vec4f {
    return textureSampleLevel(noise, noise_sampler, place, mip);
}

fn crossing_of(direction: vec3f) -> Crossing {
    let layer = frame.cloud_layer;
    let height = max(layer.height, LEAST_HEIGHT);
    let slants = 1.0 / (max(direction.y, 0.0) + vec3f(CURVE, 0.2, 0.42));
    // Detail is foreshortened less than the layer, since it stands for the clouds' sides too.
    let detail = layer.overhead + direction.xz * (1.5 * height * slants.z);
    // A whole mip, since blending two would double the work.
    let mip = round(log2(frame.pixel * height * 4000.0));
    let coarse = noise_at(detail * 8.0, max(mip, 0.0)).ba - 0.5;
    let fine = noise_at(detail.yx * 23.0, max(mip + 1.0, 0.0)).ba - 0.5;
    let erosion = dot(coarse, vec2f(0.07, 0.15)) + dot(fine, vec2f(0.06, 0.05));
    let run = direction.xz * (THICKNESS * slants.y);
    // Far off, the billows would be flattened to streaks if every ray sampled them at the same heights.
    let start = layer.overhead + direction.xz * (height * slants.x) + run * (0.5 * fine.y + 0.4 * coarse.x);
    return Crossing(start, run, erosion - layer.threshold);
}

// Positive inside a cloud.
fn inside(crossing: Crossing, place: vec2f, height: f32) -> f32 {
    return noise_at(place, 0.0).a + crossing.bias - 0.19 * height * height;
}

fn march(crossing: Crossing) -> Hit {
    var clear = 1.0;
    var heights = 0.0;
    // The base is drawn in, which rounds it.
    var before = inside(crossing, crossing.start, 0.0) - 0.05;
    for (var step = 1; step <= STEPS; step++) {
        let height = f32(step) / f32(STEPS);
        let after = inside(crossing, crossing.start + crossing.run * height, height);
        let within = max(vec2f(before, after), vec2f(0.0));
        let share = saturate(max(within.x, within.y) / (abs(after - before) + 1e-5));
        let depth = share * (within.x + within.y) * (0.5 * DENSITY);
        let passed = 1.0 / (1.0 + depth * (1.0 + 0.5 * depth));
        let seen_at = select(0.0, 1.0 - share, after > before) + 0.5 * share * passed;
        heights += clear * (1.0 - passed) * (height - (1.0 - seen_at) / f32(STEPS));
        clear *= passed;
        before = after;
    }
    return Hit(1.0 - clear, heights / (1.0 - clear + 1e-5));
}

// Their light in a direction, and how much they hide of what is behind them.
fn clouds_toward(direction: vec3f, to_sun: vec3f, sunlight: vec3f, skylight: vec3f) -> vec4f {
    let crossing = crossing_of(direction);
    let hit = march(crossing);
    if hit.opacity <= 0.0 {
        return vec4f(0.0);
    }
    let sunward = crossing.start + crossing.run * hit.height + to_sun.xz * (0.3 * THICKNESS);
    let buried = max(inside(crossing, sunward, hit.height + 0.3 * to_sun.y) + 0.02, 0.0);
    let diffused = (0.55 + 0.75 * saturate(3.5 * hit.height)) / (1.0 + 26.0 * buried);
    let silver_lining = 0.1 / ((1.06 - dot(direction, to_sun)) * (1.0 + 3000.0 * buried * buried));
    let light = sunlight * (diffused + silver_lining) + skylight * (0.75 + 0.5 * saturate(2.0 * hit.height));
    // They are lost in the haze toward the horizon.
    let rise = max(direction.y, 0.0);
    return vec4f(light, hit.opacity * hit.opacity * saturate(rise * 14.0 - 0.1) * min(0.55 + 1.8 * rise, 1.0));
}

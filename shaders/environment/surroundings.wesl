// Land beyond the map. Each point has the colour and the bumps of the place that its source folds back to, from a
// level of the terrain's maps that holds the whole of it. `environment/surroundings/land.rs` makes the mesh.

import package::environment::noise::{noise, noise_sampler};
import package::gpu::level::power_of_two;
import package::lighting::cascades::{Exposed, cascade_offset};
import package::lighting::daylight::exposure_at;
import package::output::{Written, written};
import package::terrain::clipmap::{Site, layer_of, normal_map, orientation_at};
import package::terrain::light::{PatchPoint, in_daylight_of, point_at};
import package::terrain::surface::average_surface;
import package::view::{TEXTURE_PERIOD, frame, inside_map};

// As in `land.rs`.
const BAND = 0.25;
// The share of the band over which slopes turn round at a fold, which would otherwise show as a straight crease.
const TURN = 0.08;
// How far the terrain's mesh may stray for each metre of distance.
const MESH_ERROR = 0.004;
// The range of the sun's slope over which it sinks behind a skyline.
const SUNSET = 0.1;
// About how often the noise that stands in for finer detail repeats across the map.
const GRAIN_REPEATS = 24.0;

@vertex
fn vertex(@location(0) position: vec3f, @location(1) source: vec2f, @location(2) skyline: vec4f) -> PatchPoint {
    var relative = vec3f(position.xz + frame.map_min, position.y - frame.eye_height).xzy;
    // From outside, one would see in under the map wherever its edge is drawn too high.
    let distance = length(relative);
    if inside_map(relative) > -MESH_ERROR * distance && relative.y > frame.water_level {
        relative.y += MESH_ERROR * clamp(-10.0 * inside_map(vec3f(0.0)), 0.0, distance);
    }
    let bearing = frame.to_sun.xz * frame.to_sun.xz + 1e-6;
    let level = bearing.x + bearing.y;
    let sunward = dot(select(skyline.zw, skyline.xy, frame.to_sun.xz > vec2f(0.0)), bearing) / level;
    let clearance = min(frame.to_sun.y * inverseSqrt(level), 2.0) - sunward;
    let grain_tile = clamp(exp2(round(log2((frame.map_max.x - frame.map_min.x) / GRAIN_REPEATS))), 128.0, TEXTURE_PERIOD);
    return point_at(relative, vec4f(source, clearance / SUNSET + 0.5, 1.0 / grain_tile));
}

struct Fold {
    // Metres from the map's corner.
    place: vec2f,
    // What multiplies its slopes east and south.
    flip: vec2f,
    // 1 on the map's edge, and 0 once slopes have turned.
    nearness: f32,
}

fn folded(source: vec2f) -> Fold {
    let extent = frame.map_max - frame.map_min;
    let bands = max(max(-source, source - extent), vec2f(0.0)) / (extent * BAND);
    let inward = 1.0 - abs(2.0 * fract(0.5 * bands) - 1.0);
    let turned = abs(2.0 * fract(0.5 * (bands - 0.5 * TURN) + 0.75) - 1.0) - 0.5;
    return Fold(
        clamp(source, vec2f(0.0), extent) - inward * extent * BAND * sign(source),
        clamp(turned * (-2.0 / TURN), vec2f(-1.0), vec2f(1.0)),
        saturate(1.0 - max(bands.x, bands.y) * (1.0 / TURN)),
    );
}

@fragment
fn fragment(point: PatchPoint) -> Written {
    let fold = folded(point.maps.xy);
    let level = frame.whole_level;
    let uv = fold.place * frame.windows_per_metre * power_of_two(-level);
    let site = Site(point.relative, 0.0, uv, level, layer_of(level, textureNumLayers(normal_map)), 0.0);
    var surface = average_surface(site, orientation_at(site));
    let grain = textureSample(noise, noise_sampler, (point.relative.xz + frame.eye_in_period.xz) * point.maps.w).rgb - 0.5;
    let crags = grain.xy * min(0.15 + 8.0 * (1.0 - surface.normal.y), 1.3);
    surface.normal = normalize(vec3f(surface.normal.xz * fold.flip + crags, surface.normal.y).xzy);
    surface.albedo *= 1.0 + 0.25 * grain.z;

    // Shadows fall the wrong way in a mirror, so the map's own serve only beside it.
    let offset = cascade_offset(frame.cascades, fold.place + frame.map_min);
    let there = exposure_at(offset, point.cascade_centre, point.cascade_limits);
    let exposed = Exposed(mix(saturate(point.maps.z), there.sun, fold.nearness), there.sky);
    return written(in_daylight_of(exposed, point, site, surface), vec4f(point.relative, 1.0));
}

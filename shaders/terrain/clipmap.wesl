// Reads the maps that `escarp-material` paints.
//
// Each is a toroidal clipmap (Tanner, Migdal and Jones, 1998): an array of windows around the eye that wrap, each level
// covering twice the ground of the one before. The level follows from distance alone, so shading does not
// change with the mesh, and at its rim it blends into the next, so it changes smoothly.

import package::gpu::level::{level_of, power_of_two};
import package::terrain::patches::PatchVertex;
import package::view::{frame, inside_map};

@group(1) @binding(1) var map_sampler: sampler;
@group(1) @binding(2) var normal_map: texture_2d_array<f32>;
@group(1) @binding(3) var colour_map: texture_2d_array<f32>;
@group(1) @binding(9) var hole_map: texture_2d_array<u32>;

// The last share of a level's squared range, over which it blends into the next. `UNBLENDED` in `placement.rs` follows.
const LEVEL_BLEND = 0.125;

// A point on the ground, and where the maps hold it.
struct Site {
    relative: vec3f,
    distance: f32,
    uv: vec2f,
    level: i32,
    // Of the texture arrays.
    layer: i32,
    // How much the next level counts.
    blend: f32,
}

struct Orientation {
    // Filtering shortens it over a ridge, which averages the light on the two sides.
    normal: vec3f,
    // Changes slowly and at random across the map.
    region: f32,
}

// The part of `locate` that is linear or constant, for the vertex shader to do: the position in level 0,
// the scale that takes squared distances to levels, and its least result.
fn map_coordinates(relative: vec3f, corner: PatchVertex) -> vec4f {
    return corner.maps + vec4f(relative.xz * frame.windows_per_metre, 0.0, 0.0);
}

// With `one_level`, a single level serves the whole patch, with no blending. Most pixels are in such patches, and their
// maps take one sample each, with no level to work out.
fn site_coordinates(relative: vec3f, corner: PatchVertex) -> vec4f {
    @if(one_level) {
        let level = i32(corner.count_and_level.y);
        // The half keeps interpolation from rounding them down.
        let level_and_layer = vec2f(vec2i(level, layer_of(level, textureNumLayers(normal_map)))) + 0.5;
        return vec4f(map_coordinates(relative, corner).xy * power_of_two(-level), level_and_layer);
    }
    @else return map_coordinates(relative, corner);
}

// Finds a point in whichever level serves its distance.
fn locate(relative: vec3f, coordinates: vec4f) -> Site {
    @if(one_level) return Site(relative, length(relative), coordinates.xy, i32(coordinates.z), i32(coordinates.w), 0.0);
    @else {
        let squared = dot(relative, relative);
        let wanted = level_of(max(squared * coordinates.z, coordinates.w), LEVEL_BLEND);
        let last = frame.last_level;
        let level = min(wanted.whole, last);
        let uv = coordinates.xy * power_of_two(-level);
        let layer = layer_of(level, textureNumLayers(normal_map));
        return Site(relative, sqrt(squared), uv, level, layer, select(0.0, wanted.blend, level < last));
    }
}

// From far off, coarser levels take the layers of the finest. Mesa's rasterisers divide integers a pixel at a time.
fn layer_of(level: i32, layers: u32) -> i32 {
    return level - i32(layers) * i32((f32(level) + 0.5) / f32(layers));
}

// Where the texel `whole`, which has no fraction, lies in a window of `side` texels.
fn wrapped(whole: vec2f, side: f32) -> vec2i {
    return vec2i(whole - side * floor((whole + 0.5) * (1.0 / side)));
}

fn sample_map(map: texture_2d_array<f32>, site: Site) -> vec4f {
    var texel = textureSampleLevel(map, map_sampler, site.uv, site.layer, 0.0);
    @if(!one_level) if site.blend > 0.0 {
        let next = select(site.layer + 1, 0, site.layer + 1 == i32(textureNumLayers(map)));
        texel = mix(texel, textureSampleLevel(map, map_sampler, site.uv * 0.5, next, 0.0), site.blend);
    }
    return texel;
}

fn orientation_at(site: Site) -> Orientation {
    let texel = sample_map(normal_map, site);
    let tilt = texel.xy * (255.0 / 127.0) - 128.0 / 127.0;
    return Orientation(vec3f(tilt.x, texel.w, tilt.y), texel.z);
}

fn colour_at(site: Site) -> vec4f {
    return sample_map(colour_map, site);
}

fn is_on_map(relative: vec3f) -> bool {
    // The margin keeps rounding from nibbling at patches that end exactly on the edge.
    return inside_map(relative) >= -1e-5 * length(relative);
}

// Holes have a map of their own, which is never late and is not filtered, so they keep their exact outline.
fn is_ground(relative: vec3f, coordinates: vec4f) -> bool {
    let by_distance = level_of(max(dot(relative, relative) * coordinates.z, 1.0), 1.0).whole;
    let level = min(max(by_distance, frame.least_level), frame.last_level);
    let side = f32(textureDimensions(hole_map).y);
    let texel = wrapped(floor(coordinates.xy * power_of_two(-level) * side), side);
    // Eight holes share a byte.
    let byte = textureLoad(hole_map, vec2i(texel.x >> 3u, texel.y), layer_of(level, textureNumLayers(hole_map)), 0).r;
    let is_hole = ((byte >> u32(texel.x & 7)) & 1u) != 0u;
    return !is_hole && is_on_map(relative);
}

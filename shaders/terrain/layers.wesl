// The layers' textures and constants, and which of them cover a point.

import package::gpu::choose::choose_4u;
import package::gpu::level::{level_of, power_of_two};
import package::terrain::clipmap::{Site, layer_of, normal_map, wrapped};
import package::view::{TEXTURE_PERIOD, frame};

@group(1) @binding(4) var weight_map: texture_2d_array<u32>;
@group(1) @binding(5) var layer_sampler: sampler;
// Its sRGB bytes are taken for square roots of light. An sRGB format would make splatting 5 to 15% slower on a software
// rasteriser, and no faster on a GPU.
@group(1) @binding(6) var albedo_textures: texture_2d_array<f32>;
@group(1) @binding(7) var surface_textures: texture_2d_array<f32>;
// Packed into bytes, because each word that a pixel looks up by its own index is a load of its own.
@group(1) @binding(8) var<uniform> packed_layers: array<vec4u, 32>;

// A layer weaker than this is not worth sampling.
const FAINTEST = 0.12;

// Colours are square roots, as in `Surface`.
struct Layer {
    // After tinting.
    average: vec3f,
    average_height: f32,
    tint: vec3f,
    repeats_per_metre: f32,
    // Which texture of the arrays it has.
    slot: i32,
    // Whether its colour is that of treetops.
    is_wooded: bool,
    // These serve compressed textures, which cannot be rewritten.
    normal_y: f32,
    roughness_in_alpha: bool,
    height_scale: f32,
    roughness_scale: f32,
}

fn bytes_of(word: u32) -> vec4f {
    return vec4f(vec4i((vec4u(word) >> vec4u(0, 8, 16, 24)) & vec4u(255)));
}

fn layer_at(index: u32) -> Layer {
    let words = packed_layers[index].xyz;
    let average = bytes_of(words.x) * (1.0 / 255.0);
    let scales = bytes_of(words.z).zw * (1.0 / 255.0);
    return Layer(
        average.rgb,
        average.a,
        bytes_of(words.y).rgb * (1.0 / 64.0),
        f32(i32(words.z & 0xffffu)) * (1.0 / TEXTURE_PERIOD),
        i32((words.y >> 24u) & 31u),
        (words.y & 0x20000000u) != 0u,
        select(1.0, -1.0, (words.y & 0x40000000u) != 0u),
        (words.y & 0x80000000u) != 0u,
        scales.x,
        scales.y,
    );
}

struct Cover {
    indices: vec4u,
    weights: vec4f,
}

// The texel of the weights that a point lies in, and how far east and south in it.
struct Cell {
    texel: vec4i,
    past: vec2f,
}

fn cell_at(site: Site) -> Cell {
    // The weights' window may be narrower than the other maps', and then their level changes sooner.
    let by_distance = level_of(max(site.distance * site.distance * frame.weight_scale, 1.0), 1.0).whole;
    let level = min(max(by_distance, site.level), frame.last_weight_level);
    let at = site.uv * (f32(textureDimensions(normal_map).x) * power_of_two(site.level - level)) - 0.5;
    let within = wrapped(floor(at), f32(textureDimensions(weight_map).x));
    return Cell(vec4i(textureLoad(weight_map, within, layer_of(level, textureNumLayers(weight_map)), 0)), at - floor(at));
}

// The four layers there, strongest first.
fn cover_in(cell: Cell) -> Cover {
    let texel = cell.texel;
    let east = cell.past.x;
    let south = cell.past.y;
    // Each corner's six bits are scaled down from where they lie, which saves shifting them.
    let shares = vec4f(1.0 - east, east, 1.0 - east, east) * vec4f(1.0 - south, 1.0 - south, south, south);
    let scales = shares * (1.0 / 63.0 / vec4f(1.0, 64.0, 4096.0, 262144.0));
    let weights = vec4f(texel & vec4i(0x3f)) * scales.x + vec4f(texel & vec4i(0xfc0)) * scales.y
        + vec4f(texel & vec4i(0x3f000)) * scales.z + vec4f(texel & vec4i(0xfc0000)) * scales.w;

    return strongest_first(vec4u(texel >> vec4u(24)) & vec4u(31), max(weights - FAINTEST, vec4f(0.0)));
}

// A sorting network: across the halves, within them, and then the middle pair.
fn strongest_first(unsorted_indices: vec4u, unsorted_weights: vec4f) -> Cover {
    var swap = (unsorted_weights.xy < unsorted_weights.zw).xyxy;
    var weights = select(unsorted_weights, unsorted_weights.zwxy, swap);
    var indices = choose_4u(unsorted_indices, unsorted_indices.zwxy, swap);
    swap = (weights.xz < weights.yw).xxyy;
    weights = select(weights, weights.yxwz, swap);
    indices = choose_4u(indices, indices.yxwz, swap);
    let is_crossed = weights.y < weights.z;
    return Cover(select(indices, indices.xzyw, is_crossed), select(weights, weights.xzyw, is_crossed));
}

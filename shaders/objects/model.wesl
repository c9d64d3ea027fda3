// A model's vertices, and its instances, which are pulled from a texture where they stay from frame to frame.

import package::objects::wind::plant_sway;
import package::view::frame;

@if(casters) const GROUP = 0;
@if(!casters) const GROUP = 1;

@group(GROUP) @binding(0) var model_sampler: sampler;
@group(GROUP) @binding(1) var model_maps: texture_2d_array<f32>;
@group(GROUP) @binding(2) var<uniform> viewpoint: Viewpoint;
@group(GROUP) @binding(3) var instances: texture_2d<u32>;

// As in `instances.rs`.
const SLOT_BITS = 21u;
const ROW_SLOTS = 512u;
const BLOCK = 1024.0;
// As in `lod.rs`.
const CHANGE_FROM = 1.14;
// The last share of its draw distance, over which a prop shrinks away.
const SHRINKING = 0.3;
// As in `prop.rs`: the share of its radius by which a prop may rise or sink.
const PLAY = 0.25;

struct Viewpoint {
    // What positions are measured from: whole blocks, and metres within one.
    block: vec3i,
    focal_length: f32,
    within: vec3f,
    // 0 if the view is orthographic, and otherwise 1.
    perspective: f32,
    // A tree gives way to its impostor under so many pixels of radius, or past so many metres.
    handover: vec2f,
    // Metres at which the last impostors have merged into the ground, and at which half are left.
    forest_reach: f32,
    forest_halved: f32,
    // In place of the focal length, for props that have impostors.
    tree_focal_length: f32,
    // To the space of each face of a shadow map.
    lenses: array<mat3x3f, 6>,
}

// As in `meshes.rs`. Positions are from the centre of the model's sphere.
struct ModelVertex {
    @location(0) position: vec3f,
    @location(1) normal_and_translucency: vec4f,
    @location(2) uv: vec2f,
    @location(3) colour_and_roughness: vec4f,
    @location(4) emissive_and_variety: vec4f,
    // The layers of its colour, normal and emissive maps, and the alpha under which it is cut away, out of 255.
    @location(5) maps_and_cutoff: vec4u,
    // The point that the model shrinks toward, and the radius of its sphere.
    @location(6) root_and_radius: vec4f,
    // The pixels of radius at which the finer level has given way, and at which this one has.
    @location(7) least_pixels: vec2f,
    // The instance's slot, and bits that depend on the pass.
    @location(8) entry: u32,
    // Where it is on the normal map, and on the emissive one.
    @if(own_samplers) @location(9) other_uvs: vec4f,
    // 0 unless the model sways in the wind.
    @location(10) plant_height: f32,
}

struct Instance {
    // Of its basis.
    rows: mat3x3f,
    centre: vec3f,
    draw_distance: f32,
    has_impostor: bool,
    // A number from −1 to 1 that is its own.
    luck: f32,
}

fn instance_of(vertex: ModelVertex) -> Instance {
    let slot = vertex.entry & ((1u << SLOT_BITS) - 1u);
    let first = vec2u(slot % ROW_SLOTS * 4u, slot / ROW_SLOTS);
    let x = bitcast<vec4f>(textureLoad(instances, first, 0));
    let y = bitcast<vec4f>(textureLoad(instances, first + vec2u(1u, 0u), 0));
    let z = bitcast<vec4f>(textureLoad(instances, first + vec2u(2u, 0u), 0));
    let last = textureLoad(instances, first + vec2u(3u, 0u), 0);
    return Instance(
        mat3x3f(x.xyz, y.xyz, z.xyz),
        vec3f(bitcast<vec3i>(last.xyz) - viewpoint.block) * BLOCK + (vec3f(x.w, y.w, z.w) - viewpoint.within),
        max(abs(bitcast<f32>(last.w & ~255u)), 1e-6),
        bitcast<i32>(last.w) < 0,
        (f32(bitcast<i32>(last.w << 24u) >> 24u) + 0.5) / 128.0,
    );
}

// A vertex of a prop in the picture.
struct Posed {
    relative: vec3f,
    // How far it rises to meet the drawn ground.
    lift: f32,
    // How far the wind has moved it from there.
    sway: vec3f,
    // The range of the dither whose pixels this level of detail takes.
    kept: vec2f,
}

fn pixels_of(radius: f32, distance: f32, has_impostor: bool) -> f32 {
    let focal_length = select(viewpoint.focal_length, viewpoint.tree_focal_length, has_impostor);
    return radius * focal_length / max(mix(1.0, distance, viewpoint.perspective), 1e-6);
}

// The share of a tree's pixels that its triangles take. Its impostor has the rest.
fn triangles_share(radius: f32, distance: f32) -> f32 {
    let nearness = min(pixels_of(radius, distance, true) / viewpoint.handover.x, viewpoint.handover.y / max(distance, 1e-6));
    return saturate((nearness - 1.0) / (CHANGE_FROM - 1.0));
}

fn posed(vertex: ModelVertex, instance: Instance) -> Posed {
    let radius = vertex.root_and_radius.w * stretch_of(instance.rows);
    let distance = length(instance.centre);
    let pixels = pixels_of(radius, distance, instance.has_impostor);
    let shares = saturate((pixels / max(vertex.least_pixels, vec2f(1e-6)) - 1.0) / (CHANGE_FROM - 1.0));
    let has_neighbours = (vec2u(vertex.entry >> SLOT_BITS) & vec2u(1u, 2u)) != vec2u(0u);
    let most = select(1.0, triangles_share(radius, distance), instance.has_impostor);
    let kept = min(select(vec2f(0.0, 1.0), shares, has_neighbours), vec2f(1.0, most));

    // A level that keeps no pixel shrinks to a point, as does a prop that is past its draw distance.
    let size = select(0.0, saturate((1.0 - (distance - radius) / instance.draw_distance) / SHRINKING), kept.x < kept.y);
    let shrunk = vertex.position * size + vertex.root_and_radius.xyz * (1.0 - size);
    let root_of_lift = f32(bitcast<i32>(vertex.entry) >> (SLOT_BITS + 2u)) / 255.0;
    let relative = instance.centre + shrunk * instance.rows;
    let sway = sway_of(vertex, instance, relative, frame.seconds);
    return Posed(relative, root_of_lift * abs(root_of_lift) * radius * PLAY, sway, kept);
}

// Of a vertex that is at `relative` in still air.
fn sway_of(vertex: ModelVertex, instance: Instance, relative: vec3f, seconds: f32) -> vec3f {
    var sway = vec2f(0.0);
    if vertex.plant_height > 0.0 {
        let root = instance.centre + vertex.root_and_radius.xyz * instance.rows;
        let height = vertex.plant_height * length(instance.rows[1]) + 1e-6;
        sway = plant_sway(root, relative - root, height, instance.luck, seconds);
    }
    return vec3f(sway.x, 0.0, sway.y);
}

// Gershgorin's bound, as in `Sphere::transformed`.
fn stretch_of(rows: mat3x3f) -> f32 {
    let squared = rows * transpose(rows);
    let sums = abs(squared[0]) + abs(squared[1]) + abs(squared[2]);
    return sqrt(max(sums.x, max(sums.y, sums.z)));
}

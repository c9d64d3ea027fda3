// Makes grass, flowers and stones from hashes of their places, and lights them at their vertices.
// `render/src/objects/grass/tiles.rs` says how the places are laid out. Most vertices are of `blades`, which have a
// variant to themselves.

import package::game::TerrainOutput;
import package::lighting::daylight::light_sampler;
import package::lighting::for_game::{Figure, lit_by_game};
import package::lighting::receiver::Receiver;
import package::lighting::shadow_maps::lamplight;
import package::lighting::standing::{daylight_at, daylight_on, sun_at, veil_at};
import package::objects::wind::{TAU, blade_lean};
import package::output::{Written, from_radiance, written_moving};
import package::view::{TEXTURE_PERIOD, frame, inside_map, motion_between};

// As in `shapes.rs`, `tiles.rs` and `material/src/grass.rs`.
const CURVED_TUFT = 0u;
const FLOWER = 2u;
const STONE = 3u;
const PLACES = 32.0;
const LONGEST = 1.5;
// A plant shrinks away as the last of this share of its tile's places.
const WITHERING = 0.3;
const UP = vec3f(0.0, 1.0, 0.0);
// What multiplies the colour of a blade that has dried.
const STRAW = vec3f(2.3, 1.55, 1.25);

struct Field {
    // Scales and offsets that take metres from the sward's corner to its maps, and to its cells.
    to_maps: vec4f,
    to_cells: vec4f,
    // The rows that take them to the nearest building's floor, which is between -1 and 1 and stays bare.
    to_floor: array<vec4f, 2>,
    // What a pixel spans, and how far the drawn ground may be from the true one, a metre from the eye.
    pixel: f32,
    mesh_error: f32,
    // Where blades have become straight, and where the last has gone.
    curved: f32,
    farthest: f32,
}

@group(1) @binding(0) var<uniform> field: Field;
// As `GrassMaps` has them.
@group(1) @binding(1) var sward_maps: texture_2d_array<f32>;
// Each cell's height at its north-west corner, and whether it is a hole.
@group(1) @binding(2) var sward_cells: texture_2d<f32>;

struct Corner {
    @location(0) at: vec3f,
    // Its shape, its place in the batch, its blade in the tuft, and its own index.
    @location(1) ids: vec4u,
}

struct Batch {
    // The tile's north-west corner, from the eye and from the sward's.
    @location(2) corners: vec4f,
    // The tile's side, how far it is drawn, and the most that it has anywhere of this shape.
    @location(3) side_reach_most: vec3f,
    // The tile's seed, and the first of its places in this batch.
    @location(4) seed_and_first: vec2u,
}

// The PCG hash, as in Jarzynski and Olano, "Hash Functions for GPU Rendering" (2020).
fn hashed(seed: u32) -> u32 {
    let state = seed * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

// Four numbers from 0 to 1.
fn luck_of(hash: u32) -> vec4f {
    return (vec4f(vec4i((vec4u(hash) >> vec4u(0, 8, 16, 24)) & vec4u(255))) + 0.5) / 256.0;
}

fn heading(turns: f32) -> vec2f {
    return vec2f(cos(TAU * turns), sin(TAU * turns));
}

// The height of the full-detail triangles, and 1 in a hole.
fn height_and_hole(in_sward: vec2f) -> vec2f {
    let last = vec2f(textureDimensions(sward_cells)) - 1.001;
    let at = clamp(in_sward * field.to_cells.xy + field.to_cells.zw, vec2f(0.0), last);
    let cell = vec2i(at);
    let past = at - vec2f(cell);
    let own = textureLoad(sward_cells, cell, 0).rg;
    let east = textureLoad(sward_cells, cell + vec2i(1, 0), 0).r;
    let south = textureLoad(sward_cells, cell + vec2i(0, 1), 0).r;
    let far = textureLoad(sward_cells, cell + 1, 0).r;
    // Each triangle is the bilinear patch, less its twist.
    let twist = select(min(past.x, past.y), max(past.x + past.y - 1.0, 0.0), ((cell.x + cell.y) & 1) == 1);
    return vec2f(own.x + (east - own.x) * past.x + (south - own.x) * past.y + (own.x + far - east - south) * twist, own.y);
}

// Where one blade, flower or stone stands, and what it finds there.
struct Site {
    root: vec3f,
    distance: f32,
    normal: vec3f,
    // In linear light.
    ground: vec3f,
    blades: vec3f,
    length: f32,
    // From 0, where it has withered away, to 1.
    size: f32,
    // 1 at the feet, and 0 far off, where it has the very colour and light of the ground.
    detail: f32,
    // From the middle of its tuft, at most 1.
    outward: vec2f,
    // The tuft's, and its own.
    shared_luck: vec4f,
    luck: vec4f,
}

fn site_of(ids: vec4u, batch: Batch) -> Site {
    let side = batch.side_reach_most.x;
    let most = batch.side_reach_most.z;
    // Where grass is sparse, two or four places make one fuller tuft.
    @if(blades) let joined = u32(most < 0.2) + u32(most < 0.45);
    @else let joined = 0u;
    let place = (batch.seed_and_first.y + ids.y) >> joined;
    let tile_hash = hashed(batch.seed_and_first.x + max(ids.x, 1u) * 0x632be5abu);
    let place_hash = hashed(tile_hash + place);
    let own_hash = hashed(place_hash + ids.z + 8u * ids.y);
    let tuft = luck_of(place_hash);
    let stray = luck_of(own_hash);

    var site: Site;
    site.shared_luck = luck_of(hashed(~place_hash));
    site.luck = luck_of(hashed(own_hash));
    site.outward = heading(f32(ids.z) * 0.382 + stray.x * 0.2 + tuft.w) * sqrt(stray.y);
    // Roberts's R2 sequence spreads any first few places evenly, and the jitter hides its lattice.
    let in_tile = fract(luck_of(tile_hash).xy + f32(place) * vec2f(0.7548777, 0.5698403) + tuft.xy * 0.16);
    let spread = 0.05 + 0.02 * f32(joined) + 0.08 * side * most * most;
    // Roots keep to their tile, whose bounds are known.
    let offset = side - abs(side - abs(in_tile * side + site.outward * spread));

    let in_sward = batch.corners.zw + offset;
    let uv = in_sward * field.to_maps.xy + field.to_maps.zw;
    let growth = textureSampleLevel(sward_maps, light_sampler, uv, 0, 0.0);
    let ground = textureSampleLevel(sward_maps, light_sampler, uv, 1, 0.0);
    let blades = textureSampleLevel(sward_maps, light_sampler, uv, 2, 0.0);
    let under = height_and_hole(in_sward);
    let tilt = vec2f(ground.a, blades.a) * (255.0 / 127.0) - 128.0 / 127.0;
    site.root = vec3f(batch.corners.x + offset.x, under.x - frame.eye_height, batch.corners.y + offset.y);
    site.distance = length(site.root);
    site.normal = vec3f(tilt.x, sqrt(max(1.0 - dot(tilt, tilt), 1e-4)), tilt.y);
    site.ground = ground.rgb * ground.rgb;
    site.blades = blades.rgb * blades.rgb;
    site.length = growth.a * LONGEST;
    site.detail = saturate(1.0 - site.distance / field.farthest);

    @if(blades) let amount = growth.r;
    @else let amount = select(growth.b, growth.g, ids.x == FLOWER);
    let rank = (f32(place) + tuft.z) * f32(1u << joined) / PLACES / max(amount, 1e-6);
    let left = saturate(2.0 - 2.0 * site.distance / batch.side_reach_most.y);
    let on_floor = vec2f(dot(field.to_floor[0].xyz, vec3f(in_sward, 1.0)), dot(field.to_floor[1].xyz, vec3f(in_sward, 1.0)));
    let is_ground = under.y == 0.0 && any(abs(on_floor) >= vec2f(1.0)) && inside_map(site.root) >= 0.0 && site.root.y > frame.water_level;
    site.size = select(0.0, saturate((left - rank) / WITHERING), is_ground);
    return site;
}

// A vertex, but for its light.
struct Formed {
    // From the root.
    offset: vec3f,
    normal: vec3f,
    albedo: vec3f,
    // The share of the sun that it gives back besides, when seen against it.
    glow: f32,
}

// A stalk of this `length` that has this `lean`.
fn tip_of(lean: vec2f, length: f32) -> vec3f {
    return normalize(vec3f(lean.x, 1.0, lean.y)) * length;
}

// A ribbon always shows its whole width, which is never much under a pixel, so that it does not sparkle.
fn across_ribbon(site: Site, along: vec3f, width: f32) -> vec3f {
    let pixel = field.pixel * site.distance;
    return normalize(cross(along, site.root) + 1e-9) * (0.5 * sqrt(width * width + 3.2 * pixel * pixel) * site.size);
}

// Roots go down as far as the drawn ground may be under the true one.
fn root_depth(site: Site) -> f32 {
    return min(0.01 + field.mesh_error * site.distance, 1.0);
}

fn blade(corner: Corner, site: Site, seconds: f32) -> Formed {
    let along = corner.at.y;
    let length = site.length * (0.65 + 0.5 * site.shared_luck.x) * (0.55 + 0.6 * site.luck.x);
    let wind = blade_lean(site.root, site.luck.y, seconds);
    let lean = site.outward * (0.15 + 1.1 * site.luck.z * site.luck.z) + (site.shared_luck.yz - 0.5) * 0.5 + wind;
    let tip = tip_of(lean, length * site.size);
    // A quadratic Bézier curve, which straightens before the blade changes its mesh.
    let curve = saturate(4.0 - 4.0 * site.distance / field.curved) * f32(corner.ids.x == CURVED_TUFT);
    let control = mix(0.5 * tip, UP * (0.72 * length * site.size), curve);
    let spine = (2.0 * (1.0 - along) * control + along * tip) * along - UP * (root_depth(site) * (1.0 - along));
    let taper = (1.0 - along) * (1.0 + 1.3 * along * curve);
    let tangent = mix(control, tip - control, along) + UP * 1e-6;
    let across = across_ribbon(site, tangent, 0.005 + 0.016 * length * site.luck.w);

    let near = site.detail * site.detail;
    let facing = normalize(vec3f(site.outward.x, 0.0, site.outward.y) + UP * (0.15 + 0.6 * along));
    let dryness = saturate(site.luck.y * 6.0 - 5.0) * 0.8 + 0.3 * along * along * site.shared_luck.w;
    let tone = (0.8 + 0.4 * site.shared_luck.w) * (0.85 + 0.3 * site.luck.w) * (1.0 + 0.25 * (dot(wind, wind)));
    // The depths of the grass are in the shade of the rest.
    let colour = site.blades * mix(vec3f(0.92, 1.06, 0.8), STRAW, dryness) * (tone * (0.4 + 1.05 * along));

    var formed: Formed;
    formed.offset = spine + across * (corner.at.x * taper);
    formed.normal = normalize(site.normal + facing * (0.75 * near));
    formed.albedo = mix(site.ground, colour, site.detail * (2.0 - site.detail) * mix(0.6, 1.0, near));
    formed.glow = 0.7 * along * near;
    return formed;
}

// Daisies, buttercups, harebells and clover, each in drifts of its own.
fn petals_of(site: Site) -> vec3f {
    let at = site.root.xz + frame.eye_in_period.xz;
    let drifts = sin(TAU * fract(vec2f(dot(at, vec2f(151.0, 67.0)), dot(at, vec2f(-83.0, 199.0))) / TEXTURE_PERIOD));
    let kind = 0.5 + 0.2 * (drifts.x + drifts.y) + (site.luck.w - 0.5) * 0.8;
    let warm = select(vec3f(0.6, 0.6, 0.56), vec3f(0.66, 0.46, 0.02), kind < 0.42);
    let cool = select(vec3f(0.17, 0.12, 0.5), vec3f(0.36, 0.12, 0.26), kind > 1.0);
    return select(warm, cool, kind > 0.8);
}

fn flower(corner: Corner, site: Site, seconds: f32) -> Formed {
    let lean = (site.shared_luck.yz - 0.5) * 0.5 + 0.6 * blade_lean(site.root, site.luck.y, seconds);
    let head = tip_of(lean, site.length * (0.7 + 0.45 * site.luck.x) * sqrt(site.size));
    if corner.at.z == 0.0 {
        let stem = across_ribbon(site, head + UP * 1e-6, 0.006) * corner.at.x + mix(-UP * root_depth(site), head, corner.at.y);
        return Formed(stem, site.normal, site.blades * (0.6 + 0.5 * corner.at.y), 0.0);
    }
    // Heads face up, and enough toward the eye to be seen.
    let facing = normalize(UP * 1.1 + vec3f(lean.x, 0.0, lean.y) - site.root / site.distance);
    let right = normalize(cross(facing, vec3f(1.0, 0.0, 1e-3)));
    let radius = (0.009 + 0.009 * site.luck.z + 0.55 * field.pixel * site.distance) * site.size;
    let is_eye = all(corner.at.xy == vec2f(0.0));
    let colour = petals_of(site) * select(vec3f(1.0), vec3f(1.0, 0.75, 0.1), is_eye && site.distance < field.curved);
    let offset = head + (right * corner.at.x + cross(right, facing) * corner.at.y) * radius;
    return Formed(offset, normalize(site.normal + UP), mix(site.ground, colour, site.detail * site.detail), 0.2);
}

// The wider the tile, the larger its stones, and so each is drawn for as long as it shows.
fn stone(corner: Corner, site: Site, side: f32) -> Formed {
    let knobs = luck_of(hashed(u32(site.luck.x * 65536.0) + corner.ids.w));
    let turn = heading(site.luck.y);
    let lump = (corner.at + (knobs.xyz - 0.5) * vec3f(0.5, 0.3, 0.5)) * vec3f(1.0, 0.5 + 0.5 * site.luck.z, 0.7);
    let turned = vec3f(lump.x * turn.x - lump.z * turn.y, lump.y, lump.x * turn.y + lump.z * turn.x);
    let radius = (0.012 + 0.022 * side * site.luck.x * site.luck.x) * site.size;
    // It lies along the slope.
    let rise = -dot(turned.xz, site.normal.xz) / max(site.normal.y, 0.5);
    let foot = select(0.0, root_depth(site) * site.size, corner.at.y < 0.0);
    let grey = vec3f(1.0, 0.95, 0.86) * (0.05 + 0.5 * dot(site.ground, vec3f(0.33)));
    let colour = mix(site.ground, grey, 0.4 + 0.5 * site.luck.w) * (0.7 + 0.8 * site.shared_luck.x) * (0.55 + 0.7 * corner.at.y + 0.3 * knobs.w);
    let offset = (turned + UP * rise) * radius - UP * foot;
    return Formed(offset, normalize(turned + 0.35 * site.normal), mix(site.ground, colour, site.detail), 0.0);
}

fn formed_at(corner: Corner, batch: Batch, site: Site, seconds: f32) -> Formed {
    @if(!blades) if corner.ids.x == STONE {
        return stone(corner, site, batch.side_reach_most.x);
    }
    @if(blades) return blade(corner, site, seconds);
    @else return flower(corner, site, seconds);
}

struct Lit {
    @builtin(position) @invariant clip: vec4f,
    @if(!game_light) @location(0) radiance: vec3f,
    // The game lights its pixels.
    @if(game_light) @location(0) albedo: vec3f,
    @if(game_light) @location(3) normal: vec3f,
    @if(motion_vectors) @location(1) relative: vec3f,
    @if(motion_vectors) @location(2) before: vec3f,
}

// Its light is that of the ground under it, which the shadow maps leave out.
fn radiance_of(site: Site, formed: Formed) -> vec3f {
    let daylight = daylight_at(site.root, site.normal);
    let against_sun = saturate(dot(site.root, frame.to_sun) / site.distance);
    let receiver = Receiver(site.root + UP * max(formed.offset.y, 0.0), formed.normal, 0.0);
    let glow = formed.glow * (0.15 + against_sun * against_sun);
    let sun = sun_at(daylight, receiver.relative, vec3f(0.0));
    let light = daylight_on(daylight, receiver, sun) + daylight.sunlight * (sun * glow) + lamplight(receiver);
    let veil = veil_at(site.root);
    return light * formed.albedo * veil.clear + veil.light;
}

@vertex
fn vertex(corner: Corner, batch: Batch) -> Lit {
    let site = site_of(corner.ids, batch);
    let formed = formed_at(corner, batch, site, frame.seconds);
    let relative = site.root + formed.offset;

    var lit: Lit;
    // What has withered away is put where nothing is drawn.
    lit.clip = select(vec4f(0.0, 0.0, 0.0, 1.0), frame.clip_from_relative * vec4f(relative, 1.0), site.size > 0.0);
    @if(game_light) {
        lit.albedo = formed.albedo;
        lit.normal = formed.normal;
    }
    @if(!game_light) lit.radiance = radiance_of(site, formed);
    @if(motion_vectors) {
        lit.relative = relative;
        lit.before = site.root + formed_at(corner, batch, site, frame.wind.y).offset;
    }
    return lit;
}

@if(game_light) @fragment
fn fragment(lit: Lit) -> TerrainOutput {
    let receiver = Receiver(lit.relative, normalize(lit.normal), 0.0);
    let motion = motion_between(vec4f(lit.before, 1.0), vec4f(lit.relative, 1.0));
    return lit_by_game(Figure(lit.clip, receiver, vec3f(0.0), lit.albedo, 1.0, vec3f(0.0), motion));
}

@if(!game_light) @fragment
fn fragment(lit: Lit) -> Written {
    @if(motion_vectors) return written_moving(from_radiance(lit.radiance), lit.before, lit.relative);
    @else return Written(from_radiance(lit.radiance));
}

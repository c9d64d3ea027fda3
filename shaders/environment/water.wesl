// Water, blended over the ground under it: the sea's level sheet or, with `inland`, the mesh of the lakes and rivers.

import package::environment::noise::{noise, noise_sampler};
import package::environment::reflection::reflection;
import package::lighting::atmosphere::{Air, air_toward, sky, through_air};
import package::lighting::cascades::{cascade_at, cascade_offset, sample_cascades};
import package::lighting::daylight::{edge_mist, exposure_at, glint, light_sampler, sun_past_clouds, toward_edges};
import package::output::from_radiance;
import package::view::{frame, sight_to};

// Metres of water over the ground, and the share of it that is not the sea's, in the light's cascades.
@group(0) @binding(5) var depths: texture_2d_array<f32>;

// What deep water gives back, and how much of the bed each metre of it hides.
const DEEP = vec3f(0.004, 0.022, 0.042);
const SHALLOW = vec3f(0.02, 0.16, 0.15);
const MURK = 0.32;
// Fresh water is peaty and its bed is dark, so its depth counts for more: this is an offset and a scale.
const FRESH_MURK = vec2f(2.5, 6.0);
// Its waves, as a share of the sea's.
const FRESH_WAVES = 0.4;
const FRESH = vec3f(0.016, 0.07, 0.075);
// A river turns from that to the sea's colour over its last so many metres of fall.
const ESTUARY_HEIGHT = 1.0;
// The scene is mirrored in waves this many times flatter, since single pixels cannot blur it as real ones do.
const MIRROR_CALM = 2.5;
// Metres away at which half of that image is left on the sea.
const SEA_MIRROR_REACH = 900.0;
const WATER_INDEX = 1.33;
// Metres of water beyond the map.
const OCEAN_DEPTH = 150.0;
// The sheet is rings around the eye, each this much wider than the last, so that no triangle is so long that
// its depth loses precision.
const RING_GROWTH = 2.0;
const SPOKES = 48u;
// Metres across one repeat of the ripples, and the metres a second that the wind moves them.
const RIPPLE_TILE = 32.0;
const DRIFT = vec2f(-0.375, -0.125);
// In seconds.
const FLOW_PERIOD = 2.0;
// Shallower water than this many metres has foam, and so has faster water than this many metres a second.
const FOAM_DEPTH = 0.45;
const CALM_SPEED = 2.0;
const FOAM = vec3f(0.72, 0.76, 0.78);
// How far the ground's mesh may stray for each metre of distance, and the most metres of that which are allowed for.
const MESH_ERROR = 0.003;
const HIGHEST_LIFT = 12.0;
// As a share of the distance.
const MOST_PULL = 0.03;
// Metres of water a cell inside the edge, where the cascades are too coarse to say.
const DISTANT_DEPTH = 3.0;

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
    @location(7) low_sky_and_time: vec4f,
    @location(8) high_sky: vec3f,
    @location(9) @interpolate(flat) cascade_centre: vec4f,
    @location(10) @interpolate(flat) cascade_limits: vec4f,
    @location(11) relative: vec3f,
    @if(inland) @location(12) flow_inside_share: vec4f,
}

fn sheet_at(relative: vec3f) -> Sheet {
    let position = relative.xz + frame.eye_in_period.xz;
    let air = air_toward(relative);
    let onward = normalize(sight_to(relative) * vec3f(1.0, 0.0, 1.0) + vec3f(1e-3, 0.0, 0.0));
    var sheet: Sheet;
    sheet.clip = frame.clip_from_relative * vec4f(relative, 1.0);
    sheet.relative = relative;
    sheet.sight = sight_to(relative);
    sheet.offset_and_edges = vec4f(cascade_offset(frame.cascades, relative.xz), toward_edges(relative));
    sheet.veil_and_air = vec4f(air.colour, air.density.x);
    sheet.to_sun_and_ocean = vec4f(frame.to_sun, frame.ocean);
    sheet.sunlight_and_haze = vec4f(frame.sunlight, air.density.y);
    sheet.skylight_and_mist = vec4f(frame.skylight, frame.mist);
    sheet.waves = vec4f((position - DRIFT * frame.seconds) / RIPPLE_TILE, position.yx / vec2f(512.0, 256.0) - frame.seconds / 512.0);
    sheet.low_sky_and_time = vec4f(sky(normalize(onward + vec3f(0.0, 0.08, 0.0))), frame.seconds % 8.0);
    sheet.high_sky = sky(normalize(onward + vec3f(0.0, 0.6, 0.0)));
    sheet.cascade_centre = frame.cascades.centre;
    sheet.cascade_limits = frame.cascades.limits;
    return sheet;
}

@if(!inland) @vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) ring: u32) -> Sheet {
    let edge = ring + (index & 1u);
    let radius = select(0.0, pow(RING_GROWTH, f32(edge)), edge > 0u);
    let angle = f32((index / 2u) % SPOKES) * (6.2831853 / f32(SPOKES));
    return sheet_at(vec3f(cos(angle) * radius, frame.water_level, sin(angle) * radius));
}

// As `Vertex` in `crates/water/src/mesh.rs`.
@if(inland) @vertex
fn vertex(@location(0) sample: vec2i, @location(1) flow: vec2f, @location(2) level_inside_share: vec3f) -> Sheet {
    let over = vec2f(sample - frame.anchor) * frame.cell - frame.eye_in_cell;
    let relative = vec3f(over.x, level_inside_share.x - frame.eye_height, over.y);
    var sheet = sheet_at(relative);
    sheet.flow_inside_share = vec4f(flow, level_inside_share.yz);
    // Distant ground is drawn without its finer hollows, and would bury a river. Coming nearer along the line of sight
    // lifts the water clear of that, and leaves it on the same pixels.
    let distance = length(sheet.sight);
    let lift = min(MESH_ERROR * distance * smoothstep(100.0, 400.0, distance), HIGHEST_LIFT);
    let nearer = min(lift / (abs(sheet.sight.y) + 1e-3), MOST_PULL);
    sheet.clip = frame.clip_from_relative * vec4f(relative - sheet.sight * nearer, 1.0);
    return sheet;
}

// The noise, carried along by the flow. It would stretch without end, so two copies take turns to start afresh, as in
// Vlachos, "Water Flow in Portal 2" (2010). `stagger` keeps the whole river from doing that at once.
fn carried(place: vec2f, flow: vec2f, seconds: f32, stagger: f32) -> vec3f {
    let phases = fract(seconds / FLOW_PERIOD + stagger + vec2f(0.0, 0.5)) - 0.5;
    let travel = (flow - DRIFT * saturate(dot(flow, flow) * 16.0)) * (FLOW_PERIOD / RIPPLE_TILE);
    let across = dpdx(place);
    let down = dpdy(place);
    let first = textureSampleGrad(noise, noise_sampler, place - travel * phases.x, across, down).rgb;
    let second = textureSampleGrad(noise, noise_sampler, place - travel * phases.y, across, down).rgb;
    return mix(first, second, 2.0 * abs(phases.x));
}

// How much of the surface is white: where waves lap the shore, and where the water runs fast. `grain` is the noise.
fn foam_on(depth: f32, speed: f32, grain: f32, surge: f32) -> f32 {
    let lapping = saturate(1.0 - depth / FOAM_DEPTH) * (0.65 + 0.25 * abs(2.0 * fract(surge) - 1.0));
    let churn = max(lapping, saturate((speed - CALM_SPEED) * 0.2));
    return saturate((grain - 0.75 + 0.6 * churn) * 2.5) * saturate(churn * 4.0) * 0.8;
}

// The slopes of the waves along X and Z, and two kinds of noise that move with them.
fn waves_on(sheet: Sheet, speed: f32) -> vec4f {
    let swell = textureSample(noise, noise_sampler, sheet.waves.zw).grb;
    let stagger = dot(sheet.waves.zw, vec2f(2.0, 1.0));
    @if(inland) let ripples = carried(sheet.waves.xy, sheet.flow_inside_share.xy, sheet.low_sky_and_time.w, stagger);
    @else let ripples = textureSample(noise, noise_sampler, sheet.waves.xy).rgb;
    let slopes = (ripples.xy - 128.0 / 255.0) * (1.0 + 1.5 * speed) + swell.xy - 128.0 / 255.0;
    // The slopes are finer than the value, and break foam up into flecks.
    return vec4f(slopes * 0.2, dot(ripples, vec3f(0.7, 0.5, 0.45)) - 0.325, swell.z);
}

// Metres of water over the ground, and the share of the surface there that is not the sea's.
fn sounding_at(sheet: Sheet) -> vec2f {
    let offset = sheet.offset_and_edges.xy;
    var sounding = max(sample_cascades(depths, light_sampler, offset, sheet.cascade_centre, sheet.cascade_limits), vec2f(0.0));
    @if(inland) {
        let cascade = cascade_at(offset, sheet.cascade_limits);
        let inside = sheet.flow_inside_share.z;
        let distant = max(sounding.x * saturate(inside * 4.0), inside * DISTANT_DEPTH);
        sounding.x = mix(sounding.x, distant, saturate(f32(cascade.whole) + cascade.blend));
    }
    return sounding;
}

fn air_before(sheet: Sheet) -> Air {
    return Air(sheet.veil_and_air.rgb, vec2f(sheet.veil_and_air.w, sheet.sunlight_and_haze.w));
}

@fragment
fn fragment(sheet: Sheet) -> @location(0) vec4f {
    let to_sun = sheet.to_sun_and_ocean.xyz;
    let ocean = sheet.to_sun_and_ocean.w;
    let distance = length(sheet.sight);
    let direction = sheet.sight * (1.0 / distance);
    let edges = sheet.offset_and_edges.zw;
    let outermost = max(abs(edges.x), abs(edges.y));
    @if(inland) let speed = length(sheet.flow_inside_share.xy);
    @else let speed = 0.0;
    @if(inland) let fresh = saturate((sheet.relative.y - frame.water_level) / ESTUARY_HEIGHT);
    @else let fresh = 0.0;
    @if(inland) let offshore = 0.0;
    @else let offshore = ocean * saturate((outermost - 0.96) * 25.0);

    let waves = waves_on(sheet, speed);
    // From far enough off, the swell would show only its repeat.
    let tilt = waves.xy * (mix(1.0, FRESH_WAVES, fresh) * saturate(1.0 - distance * (1.0 / 6000.0)));
    let normal = normalize(vec3f(tilt.x, 1.0, tilt.y));
    let sounding = sounding_at(sheet);
    let depth = mix(sounding.x, OCEAN_DEPTH, offshore * offshore);
    let exposed = exposure_at(sheet.offset_and_edges.xy, sheet.cascade_centre, sheet.cascade_limits);
    let sun = sheet.sunlight_and_haze.rgb * (max(exposed.sun, offshore) * sun_past_clouds(sheet.relative));

    let incidence = saturate(-dot(normal, direction));
    let grazing = 0.94 - 0.94 * incidence;
    let fresnel = 0.02 + 0.9 * grazing * grazing * grazing * grazing * grazing;
    var mirrored = mix(sheet.low_sky_and_time.rgb, sheet.high_sky, min(incidence * 3.0, 1.0));
    @if(mirrors) {
        let ray = reflect(direction, normalize(vec3f(tilt.x, MIRROR_CALM, tilt.y)));
        let scene = reflection(sheet.relative, vec3f(ray.x, max(ray.y, 0.002), ray.z));
        // Waves too small to see scatter the sea's image, until none is left.
        let stillness = max(fresh, SEA_MIRROR_REACH / (SEA_MIRROR_REACH + distance * distance * (1.0 / SEA_MIRROR_REACH)));
        // Rapids face every way, and mostly the sky.
        mirrored = mix(mirrored, scene.rgb, scene.a * stillness * saturate(1.0 - 0.12 * speed));
    }
    // Waves too small to see spread the sun's reflection.
    let roughness = 0.16 + 0.2 * distance / (distance + 600.0);
    let sparkle = sun * min(0.02 * glint(normal, to_sun - direction, roughness), 12.0) * saturate(to_sun.y * 8.0);

    let hidden = (1.0 - fresnel) * (1.0 - exp2(-MURK * mix(depth, FRESH_MURK.x + FRESH_MURK.y * depth, fresh)));
    let light = sun * max(to_sun.y, 0.0) + sheet.skylight_and_mist.rgb;
    let body = mix(mix(SHALLOW, FRESH, fresh), DEEP, depth / (depth + 5.0)) * light;
    // A lake has little surf.
    let surf = depth + FOAM_DEPTH * 0.5 * fresh;
    let foam = foam_on(surf, speed, waves.z, sheet.low_sky_and_time.w / 4.0 + waves.w * 4.0);
    let clear = vec4f(mirrored * fresnel + body * hidden + sparkle, fresnel + hidden);
    let surface = mix(clear, vec4f(FOAM * light, 1.0), foam);

    let shore = min(depth * (1.0 / 0.1), 1.0) * max(ocean, f32(outermost <= 1.0));
    let mist = edge_mist(edges, sheet.skylight_and_mist.w, distance);
    // Where a river gives way to the sea, which is drawn first, the two add up to one surface.
    let whole = surface.a * shore;
    let ceded = sounding.y * f32(outermost <= 1.0);
    @if(inland) let opacity = whole * sheet.flow_inside_share.w;
    @else let opacity = whole * (1.0 - ceded) / max(1.0 - whole * ceded, 1e-4);
    return from_radiance(through_air(surface.rgb * (1.0 / surface.a), air_before(sheet), distance, mist)) * opacity;
}

// From below, the whole sky is squeezed into Snell's window overhead, and outside that the surface mirrors the deep.
@fragment
fn underside(sheet: Sheet) -> @location(0) vec4f {
    let distance = length(sheet.sight);
    let direction = sheet.sight * (1.0 / distance);
    let tilt = waves_on(sheet, 0.0).xy * 3.0;
    let normal = normalize(vec3f(tilt.x, 1.0, tilt.y));
    let escaping = refract(direction, -normal, WATER_INDEX);
    let window = saturate(dot(escaping, normal) * 2.5);
    let toward_sun = saturate(dot(escaping, sheet.to_sun_and_ocean.xyz));
    let daylight = sheet.skylight_and_mist.rgb * 1.6 + sheet.sunlight_and_haze.rgb * (0.2 + 3.0 * pow(toward_sun, 40.0));
    let air = air_before(sheet);
    let deep = air.colour * (0.9 + 2.5 * dot(tilt, direction.xz));
    return from_radiance(through_air(mix(max(deep, vec3f(0.0)), daylight, window), air, distance, 0.0));
}

// Near ground: the layers' textures, as detail on top of their average colours.
//
// A tap is one layer through one projection, and takes two samples. With the normal, colour and weight maps,
// six taps make 15 samples. The result is scaled by what the same taps would average to, so a tap that is left
// out costs a little detail and shifts no colour, and with distance the result becomes the average exactly.

struct Layer {
    // Linear RGB after tinting, and height.
    average: vec4f,
    tint: vec3f,
    repeats_per_metre: f32,
    // Which texture of the arrays it has.
    slot: f32,
    normal_y: f32,
    height_scale: f32,
    // Negative where roughness is in alpha, and there is no occlusion.
    roughness_scale: f32,
}

@group(1) @binding(4) var weight_map: texture_2d_array<u32>;
@group(1) @binding(5) var layer_sampler: sampler;
@group(1) @binding(6) var albedo_textures: texture_2d_array<f32>;
@group(1) @binding(7) var surface_textures: texture_2d_array<f32>;
@group(1) @binding(8) var<uniform> layers: array<Layer, 32>;

const TAPS = 6;
// How strongly the higher of two textures wins.
const HEIGHT_CONTRAST = 9.0;
// A layer weaker than this is not worth a tap.
const FAINTEST = 0.04;
const VARIANTS = 14.0;
// The share of each variant's region, and the range of the normal, over which two projections blend.
const VARIANT_BLEND = 0.16;
const AXIS_BLEND = 0.1;
// The share of the splat range at which detail starts to fade.
const FADE_START = 0.6;

// A way to lay textures on the ground: along an axis, and shifted by one of many amounts.
struct Projection {
    // 0, 1 or 2 for X, Y or Z.
    axis: f32,
    variant: f32,
    weight: f32,
}

// The four layers here, strongest first, each as its weight in the high bits over its index.
fn strongest_layers(site: Site) -> vec4u {
    let size = vec2i(textureDimensions(weight_map));
    let at = site.uv * vec2f(size) - 0.5;
    let texel = textureLoad(weight_map, vec2i(floor(at)) & (size - 1), site.layer, 0);
    let share = fract(at);
    let north = mix(vec4f(texel & vec4u(63)), vec4f((texel >> vec4u(6)) & vec4u(63)), share.x);
    let south = mix(vec4f((texel >> vec4u(12)) & vec4u(63)), vec4f((texel >> vec4u(18)) & vec4u(63)), share.x);
    let weights = saturate(mix(north, south, share.y) / 63.0 - FAINTEST);
    let keys = (vec4u(vec4i(weights * 65536.0)) << vec4u(5)) | (texel >> vec4u(24));

    let high = max(keys.xy, keys.zw);
    let low = min(keys.xy, keys.zw);
    let middle = vec2u(min(high.x, high.y), max(low.x, low.y));
    return vec4u(max(high.x, high.y), max(middle.x, middle.y), min(middle.x, middle.y), min(low.x, low.y));
}

// The two strongest projections. Each gives up the third's weight, so that none appears or vanishes abruptly.
fn strongest_projections(shape: Shape) -> array<Projection, 2> {
    let facing = abs(shape.normal);
    let most = max(facing.x, max(facing.y, facing.z));
    let least = min(facing.x, min(facing.y, facing.z));
    let first_axis = select(select(2.0, 0.0, facing.x == most), 1.0, facing.y == most);
    let last_axis = select(select(1.0, 2.0, facing.z == least && first_axis != 2.0), 0.0, facing.x == least && first_axis != 0.0);
    let others = saturate(1.0 - (most - vec2f(facing.x + facing.y + facing.z - most - least, least)) / AXIS_BLEND);
    let by_axis = (others.x - others.y) / max(1.0 - others.y, 1e-4);

    let variant = floor(shape.variant * VARIANTS);
    let from_middle = shape.variant * VARIANTS - variant - 0.5;
    let by_variant = saturate(1.0 - (0.5 - abs(from_middle)) / (0.5 * VARIANT_BLEND));

    let third = min(by_axis, by_variant);
    var second = Projection(first_axis, variant + sign(from_middle), by_variant - third);
    if by_axis > by_variant {
        second = Projection(3.0 - first_axis - last_axis, variant, by_axis - third);
    }
    return array(Projection(first_axis, variant, 1.0 - third + 1e-4), second);
}

fn flatten(position: vec3f, axis: f32) -> vec2f {
    return vec2f(select(position.x, position.z, axis == 0.0), select(-position.y, position.z, axis == 1.0));
}

fn unflatten(on_texture: vec2f, axis: f32) -> vec3f {
    let side = select(vec3f(on_texture.x, -on_texture.y, 0.0), vec3f(0.0, -on_texture.y, on_texture.x), axis == 0.0);
    return select(side, vec3f(on_texture.x, 0.0, on_texture.y), axis == 1.0);
}

fn material(site: Site, shape: Shape) -> Surface {
    let across = dpdx(site.relative);
    let down = dpdy(site.relative);
    let position = site.relative + frame.eye_in_period;
    let projections = strongest_projections(shape);
    var projection = projections[0];
    let keys = strongest_layers(site);
    let weights = vec4f(vec4i(keys >> vec4u(5))) / 65536.0;
    let fade = 1.0 - smoothstep(FADE_START, 1.0, site.distance / frame.splat_range);
    let strength = fade * saturate(1.5 * dot(weights, vec4f(1.0)));

    // The second projection has two layers. Where it is as strong as the first, so has that.
    let evenness = projections[1].weight / projection.weight;
    let spare = max(weights.xy - weights.z, vec2f(0.0)) * projections[1].weight;
    var queue = max(weights - weights.z * evenness, vec4f(0.0)) * projection.weight;
    var ids = keys & vec4u(31);
    var waiting = spare;

    var colour = vec4f(1e-6);
    var expected = vec4f(1e-6);
    var bump = vec3f(0.0);
    var finish = vec2f(0.0);
    for (var tap = 0; tap < TAPS; tap++) {
        if queue.x <= 0.0 {
            queue = vec4f(waiting, 0.0, 0.0);
            ids = keys & vec4u(31);
            projection = projections[1];
            waiting = vec2f(0.0);
        }
        let layer = layers[ids.x];
        let scale = layer.repeats_per_metre;
        let uv = flatten(position, projection.axis) * scale + projection.variant * vec2f(0.7549, 0.5698);
        let dx = flatten(across, projection.axis) * scale;
        let dy = flatten(down, projection.axis) * scale;
        let albedo = textureSampleGrad(albedo_textures, layer_sampler, uv, i32(layer.slot), dx, dy);
        let surface = textureSampleGrad(surface_textures, layer_sampler, uv, i32(layer.slot), dx, dy);

        let weight = queue.x * exp2(HEIGHT_CONTRAST * (albedo.a * layer.height_scale - layer.average.a));
        colour += vec4f(albedo.rgb * layer.tint, 1.0) * weight;
        expected += vec4f(layer.average.rgb, 1.0) * queue.x;
        bump += unflatten((surface.xy * 2.0 - 1.0) * vec2f(1.0, layer.normal_y), projection.axis) * weight;
        let channels = select(surface.ba, vec2f(surface.a, 1.0), layer.roughness_scale < 0.0);
        finish += channels * vec2f(abs(layer.roughness_scale), 1.0) * weight;

        queue = vec4f(queue.yzw, 0.0);
        ids = ids.yzwx;
        if (queue.x + waiting.x) * strength <= 0.0 {
            break;
        }
    }

    let far = average_surface(site, shape);
    let detail = colour.rgb * expected.a / (expected.rgb * colour.a);
    let blended = mix(vec2f(far.roughness, 1.0), finish / colour.a, strength);
    let normal = normalize(far.normal + bump * (strength / colour.a));
    return Surface(normal, far.albedo * mix(vec3f(1.0), detail, strength), blended.x, blended.y);
}


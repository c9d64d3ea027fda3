// The near tier of material LOD: texture splatting with height blending, as detail on top of the layers' average colours.
//
// A tap is one layer through one triplanar projection, and takes two samples. With the weights, and two levels each
// of the normals and colours, five taps make 15 samples. The result is scaled by what the same taps would average to, so a
// tap that is left out costs a little detail and shifts no colour, and with distance the result becomes the average exactly.

import package::lighting::shadow_maps::past_shadow_maps;
import package::terrain::clipmap::{Site, orientation_at};
import package::terrain::filtering::{footprint_of, sample_layer};
import package::terrain::layers::{albedo_textures, cell_at, cover_in, layer_at, surface_textures};
import package::terrain::surface::{Surface, average_surface};
import package::terrain::triplanar::{shift_of, strongest_projections, unflatten};
import package::view::frame;

const TAPS = 5;
// How strongly the higher of two textures wins.
const HEIGHT_CONTRAST = 2.2;
// The last share of the splat range, over which detail fades out.
const FADE = 0.35;
// The root of a wood's floor, over that of its treetops and their shade. It shows where that shade is really cast.
const FLOOR_OVER_CANOPY = vec3f(1.6, 1.28, 1.44);
// The share of the sky that such a floor sees.
const SKY_UNDER_CANOPY = 0.6;

fn splat_constants() -> vec4f {
    return vec4f(frame.eye_in_period, frame.per_splat_range);
}

fn splatted_surface(site: Site, constants: vec4f) -> Surface {
    // All three maps are read before any is used, so that their cache misses overlap.
    let cell = cell_at(site);
    let orientation = orientation_at(site);
    let far = average_surface(site, orientation);
    let footprint = footprint_of(site.relative);
    let projections = strongest_projections(site.relative + constants.xyz, orientation);
    let cover = cover_in(cell);
    let fade = saturate((1.0 - site.distance * constants.w) * (1.0 / FADE));
    let strength = fade * min(2.0 * dot(cover.weights, vec4f(1.0)), 1.0);

    // The first projection has four layers, and the second two. Where they are even, so has the first.
    var projection = projections.first;
    var indices = cover.indices;
    var queue = (cover.weights - cover.weights.z * projections.evenness) * fade;
    var waiting = (cover.weights.xy - cover.weights.z) * (projections.evenness * fade);
    // Of those six, the last of one projection gives way to the last of the other.
    let contested = max(min(queue.w, waiting.y), 0.0);
    queue.w -= contested;
    waiting.y -= contested;

    @if(populated) let wood_floor = mix(vec4f(FLOOR_OVER_CANOPY, SKY_UNDER_CANOPY), vec4f(1.0), past_shadow_maps(site.relative));
    @else let wood_floor = vec4f(1.0);
    var colour = vec4f(1e-9);
    var expected = vec4f(1e-9);
    var bump = vec3f(0.0);
    var finish = vec2f(0.0);
    for (var tap = 0; tap < TAPS; tap++) {
        let layer = layer_at(indices.x);
        let uv = projection.position * layer.repeats_per_metre + shift_of(projection, layer.repeats_per_metre);
        let albedo = sample_layer(albedo_textures, uv, layer, projection.axis, footprint);
        let surface = sample_layer(surface_textures, uv, layer, projection.axis, footprint);

        let prominence = max(1.0 + HEIGHT_CONTRAST * (albedo.a * layer.height_scale - layer.average_height), 0.2);
        let weight = queue.x * (prominence * prominence) * (prominence * prominence);
        let floor_scales = select(vec4f(1.0), wood_floor, layer.is_wooded);
        colour += vec4f(albedo.rgb * layer.tint * floor_scales.rgb, 1.0) * weight;
        expected += vec4f(layer.average, 1.0) * queue.x;
        bump += unflatten((surface.xy * 2.0 - 1.0) * vec2f(1.0, layer.normal_y), projection.axis) * weight;
        let own_finish = select(surface.ba, vec2f(surface.a * layer.roughness_scale, 1.0), layer.roughness_in_alpha);
        finish += own_finish * vec2f(1.0, floor_scales.a) * weight;

        queue = vec4f(queue.yzw, 0.0);
        indices = indices.yzwx;
        if queue.x <= 0.0 {
            if waiting.x <= 0.0 {
                break;
            }
            queue = vec4f(waiting, 0.0, 0.0);
            waiting = vec2f(0.0);
            indices = cover.indices;
            projection = projections.second;
        }
    }

    let share = strength / colour.a;
    let detail = 1.0 - strength + colour.rgb * (expected.a * share) / expected.rgb;
    let blended = vec2f(far.roughness, 1.0) * (1.0 - strength) + finish * share;
    // Keeps the normal's own length, so that with no bump it is exactly the far shader's.
    let tilt = bump * share;
    let normal = (far.normal + tilt) * inverseSqrt(max(1.0 + dot(tilt, tilt + 2.0 * far.normal), 1e-4));
    return Surface(normal, far.albedo * detail, blended.x, blended.y);
}

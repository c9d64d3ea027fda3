// The light of point and spot lamps, before shadows.
//
// It is tiled forward shading: each cell of a grid on the ground lists the lamps that reach it. All is in a texture,
// which is portable, and which a software rasteriser reads faster than a uniform. `light_grid.rs` has the layout.

import package::gpu::squeeze::squeezed;
import package::lighting::receiver::{Receiver, facing_of};

@group(2) @binding(0) var lamp_table: texture_2d<u32>;

// As in `light_grid.rs`.
const ROW = 512u;
const GRID_TEXEL = 4u;

fn table_texel(address: u32) -> vec4u {
    return textureLoad(lamp_table, vec2u(address % ROW, address / ROW), 0);
}

fn table_floats(address: u32) -> vec4f {
    return bitcast<vec4f>(table_texel(address));
}

// The list of the lamps that may reach a point: its first entry, the first that has no shadows, and its end.
fn lamps_at(relative: vec3f) -> vec3u {
    let grid = table_texel(GRID_TEXEL);
    let offset_and_scale = bitcast<vec3f>(grid.xyz);
    let place = squeezed(relative.xz) * offset_and_scale.z + offset_and_scale.xy;
    let cell = vec2u(clamp(place, vec2f(0.0), vec2f(f32(grid.w) - 0.5)));
    return table_texel(GRID_TEXEL + 1u + cell.y * grid.w + cell.x).xyz;
}

struct Beam {
    light: vec3f,
    to_lamp: vec3f,
    // A spot's, of any length.
    axis: vec3f,
    // The address of how to read its shadows.
    lookup: u32,
}

fn beam_of(entry: u32, receiver: Receiver) -> Beam {
    let listed = table_texel(entry);
    let colour = table_floats(listed.w);
    let cone = table_floats(listed.w + 1u);
    let to_lamp = bitcast<vec3f>(listed.xyz) - receiver.relative;
    let squared = dot(to_lamp, to_lamp) + 1e-6;
    let toward = to_lamp * inverseSqrt(squared);
    // The inverse square, eased to nothing at the range as by Karis (2013), and kept finite at the lamp.
    let share = squared * colour.w;
    let within = saturate(1.0 - share * share) * saturate(cone.w - dot(toward, cone.xyz));
    let strength = within * within * facing_of(receiver, toward) / (squared + 0.25);
    return Beam(colour.rgb * strength, to_lamp, cone.xyz, listed.w + 2u);
}

// The test is at the end because a software rasteriser runs a loop's body once more otherwise.
fn unshadowed(first: u32, end: u32, receiver: Receiver) -> vec3f {
    var sum = vec3f(0.0);
    var entry = first;
    if first < end {
        loop {
            sum += beam_of(entry, receiver).light;
            continuing {
                entry++;
                break if entry >= end;
            }
        }
    }
    return sum;
}

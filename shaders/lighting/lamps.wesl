// The light of point and spot lamps, before shadows.
//
// Each patch and prop has a list of the lamps that reach it. Lists are in a texture, which is portable, and which a
// software rasteriser reads faster than a uniform. `lamp_table.rs` has the layout.

import package::lighting::receiver::{Receiver, facing_of};

@group(2) @binding(0) var lamp_table: texture_2d<f32>;

fn table_texel(entry: u32, part: u32) -> vec4f {
    return textureLoad(lamp_table, vec2u((entry & 255u) * 4u + part, entry >> 8u), 0);
}

// The first entry, the first that has no shadows, and the end.
fn entries_of(list: u32) -> vec3u {
    let first = list >> 16u;
    return vec3u(first, first + ((list >> 10u) & 63u), first + ((list >> 10u) & 63u) + (list & 1023u));
}

struct Beam {
    light: vec3f,
    to_lamp: vec3f,
    // A spot's, of any length.
    axis: vec3f,
    shadow_layer: f32,
}

fn beam_of(entry: u32, receiver: Receiver) -> Beam {
    let place = table_texel(entry, 0u);
    let colour = table_texel(entry, 1u);
    let cone = table_texel(entry, 2u);
    let to_lamp = place.xyz - receiver.relative;
    let squared = dot(to_lamp, to_lamp) + 1e-6;
    let toward = to_lamp * inverseSqrt(squared);
    // The inverse square, eased to nothing at the range as by Karis (2013), and kept finite at the lamp.
    let share = squared * place.w;
    let within = saturate(1.0 - share * share) * saturate(colour.w - dot(toward, cone.xyz));
    let strength = within * within * facing_of(receiver, toward) / (squared + 0.25);
    return Beam(colour.rgb * strength, to_lamp, cone.xyz, cone.w);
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

// Places the vertices of a patch, with geomorphing (Hoppe, 1998): new vertices slide from the coarser mesh to their own
// heights.

import package::view::frame;

@group(1) @binding(0) var heights: texture_2d<f32>;

struct PatchVertex {
    // Steps along the two legs, then the steps to either of the vertices that it morphs from.
    @location(0) along_and_parent: vec4i,
    // The patch's corner in the height atlas, then the step along its first leg.
    @location(1) corner_and_step: vec4i,
    // The corner in full-resolution samples from the eye's; the samples to one texel of its tile; and the last layer of
    // the surface maps that it reads.
    @location(2) from_eye_stride_and_layer: vec4i,
    @location(3) morph: f32,
    // What `map_coordinates` gives at the eye.
    @location(5) maps: vec4f,
}

// Neighbouring patches get the same bits for a shared vertex, since everything before the last two lines is
// exact, or the same sum in the other order.
fn position_of(vertex: PatchVertex) -> vec3f {
    let step = vertex.corner_and_step.zw;
    let turned = vec2i(-step.y, step.x);
    let offset = step * vertex.along_and_parent.x + turned * vertex.along_and_parent.y;
    let to_parent = step * vertex.along_and_parent.z + turned * vertex.along_and_parent.w;
    let texel = vertex.corner_and_step.xy + offset;
    let own = textureLoad(heights, texel, 0).r;
    let coarse = 0.5 * (textureLoad(heights, texel - to_parent, 0).r + textureLoad(heights, texel + to_parent, 0).r);
    let samples = vertex.from_eye_stride_and_layer.xy + offset * vertex.from_eye_stride_and_layer.z;

    let ground = vec2f(samples) * frame.cell - frame.eye_in_cell;
    return vec3f(ground.x, own + (coarse - own) * (1.0 - vertex.morph) - frame.eye_height, ground.y);
}

fn project(relative: vec3f) -> vec4f {
    return frame.clip_from_relative * vec4f(relative, 1.0);
}

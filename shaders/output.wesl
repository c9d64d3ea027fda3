// How colours are written to the pass's targets.
//
// A `float_target` takes linear light of any brightness, an `srgb_target` takes it up to 1 and encodes it, and a
// `unorm_target` is shown as it is. With `motion_vectors` there is a second target.

import package::gpu::colour::{filmic, srgb_from_linear};
import package::view::{frame, motion_between, motion_of};

struct Written {
    @location(0) colour: vec4f,
    @if(motion_vectors) @location(1) motion: vec4f,
}

// `point` is a position or, with a `w` of 0, a direction.
fn written(colour: vec4f, point: vec4f) -> Written {
    @if(motion_vectors) return Written(colour, vec4f(motion_of(point), 0.0, 0.0));
    @else return Written(colour);
}

// For a point that has moved since the frame before.
fn written_moving(colour: vec4f, before: vec3f, now: vec3f) -> Written {
    @if(motion_vectors) return Written(colour, vec4f(motion_between(vec4f(before, 1.0), vec4f(now, 1.0)), 0.0, 0.0));
    @else return Written(colour);
}

fn from_radiance(radiance: vec3f) -> vec4f {
    @if(float_target) return vec4f(radiance, 1.0);
    @elif(srgb_target) return vec4f(filmic(radiance * frame.gain), 1.0);
    @else return vec4f(srgb_from_linear(filmic(radiance * frame.gain)), 1.0);
}

// `root` is the square root of linear light. The polynomial keeps within 4% of the sRGB curve. It lets `Offscreen` do
// without an sRGB target, which makes plain shading a fifth slower on a software rasteriser, and no faster on a GPU.
fn from_root(root: vec3f) -> vec4f {
    @if(unorm_target) return vec4f(root * (1.12 - 0.12 * root), 1.0);
    @else return vec4f(root * root, 1.0);
}

// What multiplies a colour that faces the sun this much. The sRGB curve is nearly a power, so it can be encoded apart.
fn sunlit(facing: f32) -> f32 {
    @if(unorm_target) return 0.49 + facing * (1.025 - 0.325 * facing);
    @else return 0.22 + 1.25 * facing;
}

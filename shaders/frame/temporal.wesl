// Temporal anti-aliasing, after Karis, "High-Quality Temporal Supersampling" (2014): blends each jittered picture into
// the history of where its pixels were, once that is clamped to the colours that are around them now.

import package::frame::source::{source, source_sampler, source_texel};
import package::gpu::colour::linear_from_srgb;
import package::gpu::screen::screen_corner;

@group(0) @binding(2) var history: texture_2d<f32>;
@group(0) @binding(3) var motions: texture_2d<f32>;

// As in `temporal.rs`: the bit which says that the history is of this same moment.
const IS_REPEAT = 16u;
// The new picture's share: at rest, and at most. It grows with each pixel a frame of speed, since resampling blurs.
const SHARES = vec2f(0.06, 0.25);
const SHARE_A_PIXEL = 0.15;
// Ripples and shadows move with no motion vectors. Where contrast is low they get a larger share, of up to this much
// colour, which is too little to flicker.
const UNSEEN = 0.007;
// How far a slow pixel's history may stray from the colours around it: outright, and as a share of their contrast. What is
// thinner than a pixel is missing from some pictures, and would blink if there were no room at all.
const SLACK = vec2f(0.03, 0.3);

struct Blending {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // The share that makes an even average of the pictures so far, and 1 if none of them is out of date.
    @location(1) @interpolate(flat) share_and_trust: vec2f,
}

struct Resolved {
    @location(0) shown: vec4f,
    @location(1) history: vec4f,
}

// The triangle's number is that of the pictures in the history.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Blending {
    let screen = screen_corner(index % 3u);
    let number = index / 3u;
    return Blending(screen.position, screen.uv, vec2f(1.0 / f32(number % IS_REPEAT + 1u), f32(number / IS_REPEAT)));
}

fn history_at(uv: vec2f) -> vec3f {
    return textureSampleLevel(history, source_sampler, uv, 0.0).rgb;
}

// A Catmull-Rom filter, less its corners, in five bilinear samples.
fn sharp_history(uv: vec2f, texel: vec2f) -> vec3f {
    let at = uv / texel - 0.5;
    let past = fract(at);
    let centre = floor(at) + 0.5;
    let ease = past * (1.0 - past);
    let first = -0.5 * ease * (1.0 - past);
    let last = -0.5 * ease * past;
    let inner = 1.0 + 0.5 * ease;
    let between = (centre + (past + ease * (1.5 * past - 0.5)) / inner) * texel;
    let before = (centre - 1.0) * texel;
    let after = (centre + 2.0) * texel;
    let across = history_at(vec2f(before.x, between.y)) * first.x + history_at(vec2f(after.x, between.y)) * last.x;
    let down = history_at(vec2f(between.x, before.y)) * first.y + history_at(vec2f(between.x, after.y)) * last.y;
    let sum = history_at(between) * (inner.x * inner.y) + across * inner.y + down * inner.x;
    return sum / (inner.x + inner.y - inner.x * inner.y);
}

// Green, and how the others differ from it. A box in this space is tight around hues, however much brightness varies.
fn opposed(colour: vec3f) -> vec3f {
    return colour - vec3f(colour.g, 0.0, colour.g);
}

// Brings `past` into the box, unless it is within `slack` of it. What is twice as far out has truly changed.
fn rectified(past: vec3f, least: vec3f, most: vec3f, slack: f32) -> vec3f {
    let stray = opposed(past) - clamp(opposed(past), least, most);
    return past - (stray + vec3f(stray.g, 0.0, stray.g)) * saturate(length(stray) / (slack + 1e-5) - 1.0);
}

fn faster(one: vec2f, other: vec2f) -> vec2f {
    return select(one, other, dot(other, other) > dot(one, one));
}

@fragment
fn fragment(blending: Blending) -> Resolved {
    let pixel = vec2i(blending.position.xy);
    let low = max(pixel - 1, vec2i(0));
    let high = min(pixel + 1, vec2i(textureDimensions(source)) - 1);
    let now = textureLoad(source, pixel, 0).rgb;
    let around = array(
        vec2i(low.x, pixel.y), vec2i(high.x, pixel.y), vec2i(pixel.x, low.y), vec2i(pixel.x, high.y),
        low, high, vec2i(low.x, high.y), vec2i(high.x, low.y),
    );
    var least = opposed(now);
    var most = least;
    for (var index = 0; index < 8; index++) {
        let colour = opposed(textureLoad(source, around[index], 0).rgb);
        least = min(least, colour);
        most = max(most, colour);
    }

    // An edge goes with the nearer side, which is nearly always the faster.
    let beside = faster(textureLoad(motions, low, 0).xy, textureLoad(motions, high, 0).xy);
    let motion = faster(textureLoad(motions, pixel, 0).xy, beside);
    let texel = source_texel();
    let speed = length(motion / texel);
    let was_at = blending.uv - motion;
    let contrast = distance(least, most) + 1e-3;
    let slack = (SLACK.x + SLACK.y * contrast) * saturate(2.0 - speed) + 4.0 * blending.share_and_trust.y;
    let past = rectified(sharp_history(was_at, texel), least, most, slack);

    let fresh = min(max(SHARES.x + SHARE_A_PIXEL * speed, UNSEEN / contrast), SHARES.y);
    let share = max(blending.share_and_trust.x, fresh * (1.0 - blending.share_and_trust.y));
    let was_seen = all(abs(was_at - 0.5) <= vec2f(0.5));
    let colour = saturate(select(now, mix(past, now, share), was_seen));
    @if(srgb_target) return Resolved(vec4f(linear_from_srgb(colour), 1.0), vec4f(colour, 1.0));
    @else return Resolved(vec4f(colour, 1.0), vec4f(colour, 1.0));
}

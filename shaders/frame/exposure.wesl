// Meters the picture, by its centre-weighted geometric mean, and gives the stops to brighten it by in one texel.

import package::frame::source::sample_source;
import package::gpu::screen::{Screen, screen_corner};

const TAPS = vec2i(24, 14);
// The mean that is left as it is: that of a green landscape by day.
const USUAL = 0.26;
// An eye makes up for only part of a difference, so night stays dark and snow bright.
const ADAPTATION = 0.42;
const STOPS = vec2f(-0.8, 1.6);

@fragment
fn fragment() -> @location(0) vec4f {
    var sum = vec2f(0.0);
    for (var tap = 0; tap < TAPS.x * TAPS.y; tap++) {
        let uv = (vec2f(vec2i(tap % TAPS.x, tap / TAPS.x)) + 0.5) / vec2f(TAPS);
        sum += vec2f(sample_source(uv).a, 1.0) * (0.6 - dot(uv - 0.5, uv - 0.5));
    }
    return vec4f(clamp(ADAPTATION * (log2(USUAL) - sum.x / sum.y), STOPS.x, STOPS.y));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    return screen_corner(index);
}

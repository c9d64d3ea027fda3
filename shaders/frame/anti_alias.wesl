// Anti-aliasing: smooths edges by blurring along them, after the console form of Lottes's FXAA (2011).

import package::frame::source::{sample_source, source_texel};
import package::gpu::colour::linear_from_srgb;
import package::gpu::screen::{Screen, screen_corner};

// An edge has at least this contrast, as a share of its brighter side and outright.
const CONTRAST = vec2f(0.125, 0.04);
// The farthest along an edge to read, in pixels.
const REACH = 2.0;

fn smoothed(screen: Screen) -> vec3f {
    let texel = source_texel();
    let north_west = sample_source(screen.uv - 0.5 * texel).a;
    let north_east = sample_source(screen.uv + vec2f(0.5, -0.5) * texel).a;
    let south_west = sample_source(screen.uv + vec2f(-0.5, 0.5) * texel).a;
    let south_east = sample_source(screen.uv + 0.5 * texel).a;
    let brightest = max(max(north_west, north_east), max(south_west, south_east));
    let darkest = min(min(north_west, north_east), min(south_west, south_east));

    let diagonals = vec2f(south_east - north_west, south_west - north_east);
    let along = vec2f(diagonals.x + diagonals.y, diagonals.y - diagonals.x);
    let is_edge = brightest - darkest > max(CONTRAST.x * brightest, CONTRAST.y);
    // The nearer an edge is to an axis, the longer its steps, and the farther it is worth reading.
    let longer = max(abs(along.x), abs(along.y)) + 1e-6;
    let reach = clamp(0.25 * longer / (min(abs(along.x), abs(along.y)) + 1e-6), 0.5, REACH * 0.75);
    let step = select(vec2f(0.0), along / longer * reach * texel, is_edge);
    return 0.5 * (sample_source(screen.uv - step).rgb + sample_source(screen.uv + step).rgb);
}

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    @if(srgb_target) return vec4f(linear_from_srgb(smoothed(screen)), 1.0);
    @else return vec4f(smoothed(screen), 1.0);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    return screen_corner(index);
}

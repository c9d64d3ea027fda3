// The stars and the moon.

import package::environment::noise::{noise, noise_sampler};
import package::view::frame;

// Each cell of a cubic lattice holds one star, and the sky is a sphere of this many cells' radius.
const STAR_CELLS = 70.0;
const GALACTIC_POLE = vec3f(0.66, 0.42, 0.62);
// In radians. It is larger than life, as it seems to be.
const MOON_RADIUS = 0.021;
const MOON_COLOUR = vec3f(2.3, 2.3, 2.2);

// From 0 to 1, by a few rounds of multiplying and shifting.
fn luck_of(cell: vec3i) -> vec4f {
    let parts = bitcast<vec3u>(cell) * vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    var bits = parts.x ^ parts.y ^ parts.z;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    bits ^= bits >> 16u;
    return vec4f((vec4u(bits) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) * (1.0 / 255.0);
}

// 1 along the Milky Way, and 0 far from it.
fn galaxy(direction: vec3f) -> f32 {
    let aside = dot(direction, GALACTIC_POLE);
    return 1.0 / (1.0 + 45.0 * aside * aside);
}

// A `pixel` is so many radians wide. No star is narrower, so none twinkles as the camera turns.
fn stars(direction: vec3f, pixel: f32) -> vec3f {
    let at = direction * STAR_CELLS;
    let cell = floor(at);
    let luck = luck_of(vec3i(cell));
    let away = at - normalize(cell + 0.2 + 0.6 * luck.xyz) * STAR_CELLS;
    let edges = 0.5 - abs(at - cell - 0.5);
    let radius = max(1.25 * pixel * STAR_CELLS, 0.08);
    let spot = saturate(1.0 - dot(away, away) / (radius * radius)) * saturate(8.0 * min(edges.x, min(edges.y, edges.z)));
    // A few are bright, and most are faint.
    let brightness = max(0.01 / (luck.w + 0.007) - 0.075 + 0.04 * galaxy(direction), 0.0);
    let colour = mix(vec3f(0.7, 0.85, 1.2), vec3f(1.15, 0.95, 0.75), luck.x * luck.y);
    return colour * (spot * spot * brightness * min(0.11 / radius, 1.5) * saturate(direction.y * 5.0));
}

// Its light, and how much it hides of the stars.
fn moon(direction: vec3f, pixel: f32) -> vec4f {
    let offset = (direction - frame.to_moon) * (1.0 / MOON_RADIUS);
    let squared = dot(offset, offset);
    let cover = saturate((1.0 - squared) * (0.5 * MOON_RADIUS) / pixel) * frame.moon;
    let across = dot(offset.xz, normalize(vec2f(frame.to_moon.z, -frame.to_moon.x)));
    let seas = textureSampleLevel(noise, noise_sampler, vec2f(across, offset.y) * 0.11 + 0.3, 0.0).b;
    let face = (0.3 + 0.7 * smoothstep(0.36, 0.6, seas)) * (1.0 - 0.3 * squared);
    let halo = 0.05 * frame.moon / (1.0 + 0.25 * squared);
    return vec4f(MOON_COLOUR * (face * cover) + vec3f(0.7, 0.85, 1.2) * halo, cover);
}

// What shines through the air from beyond it.
fn night_sky(direction: vec3f, pixel: f32) -> vec3f {
    let disc = moon(direction, pixel);
    let milky_way = vec3f(0.008, 0.009, 0.012) * galaxy(direction) * saturate(direction.y * 3.0);
    return disc.rgb + (stars(direction, pixel) + milky_way) * (frame.stars * (1.0 - disc.a));
}

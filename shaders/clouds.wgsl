// A thin, high layer of cloud.

@group(0) @binding(3) var noise_sampler: sampler;
// Tiling noise: its slopes in red and green, and its value in blue.
@group(0) @binding(4) var noise: texture_2d<f32>;

// The sky with its clouds. `detail` adds a second, finer octave.
fn cloudy_sky(direction: vec3f, detail: f32) -> vec3f {
    let clear = sky(direction);
    let rise = max(direction.y, 0.0);
    let broad = textureSampleLevel(noise, noise_sampler, cloud_uv(direction), 0.0);
    let thickness = (broad.b - 0.5 + 0.22 * detail) * 5.0 + 2.6 * frame.clouds - 1.3;
    let cover = smoothstep(0.0, 1.0, thickness) * smoothstep(0.015, 0.22, rise) * saturate(frame.clouds * 20.0);
    let toward_sun = max(dot(direction, frame.to_sun), 0.0);
    let lit = 0.5 + 0.45 * toward_sun * toward_sun * toward_sun - 0.16 * saturate(thickness - 0.5);
    return mix(clear, mix(frame.sunlight, frame.high_sunlight, 0.2) * lit + frame.skylight * 0.8, cover * 0.9);
}

// The layer is curved like a dome, which keeps it from shrinking to noise at the horizon.
fn cloud_uv(direction: vec3f) -> vec2f {
    return direction.xz / (max(direction.y, 0.0) + 0.14) * vec2f(0.065, 0.1) + frame.seconds * vec2f(1.0 / 2048.0, 0.0);
}


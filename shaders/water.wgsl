// A level sheet of water, blended over the ground under it.

// Metres of water over the ground, on the light map's grid.
@group(1) @binding(0) var depths: texture_2d<f32>;

// What deep water gives back, and how much of the bed each metre of it hides.
const DEEP = vec3f(0.004, 0.022, 0.042);
const SHALLOW = vec3f(0.02, 0.16, 0.15);
const MURK = 0.22;
// The sheet is rings around the eye, each this much wider than the last, so that no triangle is so long that
// its depth loses precision.
const RING_GROWTH = 2.0;
const SPOKES = 16u;

struct Sheet {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) ring: u32) -> Sheet {
    let edge = ring + (index & 1u);
    let radius = select(0.0, pow(RING_GROWTH, f32(edge)), edge > 0u);
    let angle = f32((index / 2u) % SPOKES) * (6.2831853 / f32(SPOKES));
    let relative = vec3f(radius * cos(angle), frame.water_level, radius * sin(angle));
    return Sheet(frame.clip_from_relative * vec4f(relative, 1.0), relative);
}

@fragment
fn fragment(@location(0) relative: vec3f) -> @location(0) vec4f {
    let distance = length(relative);
    let direction = relative / distance;
    let position = relative.xz + frame.eye_in_period.xz;
    let ripples = textureSample(noise, noise_sampler, position / 32.0 + frame.seconds * vec2f(3.0, 1.0) / 256.0);
    let swell = textureSample(noise, noise_sampler, position.yx / vec2f(512.0, 256.0) - frame.seconds / 512.0);
    let tilt = (ripples.rg + swell.gr - 256.0 / 255.0) * 0.2;
    let normal = normalize(vec3f(tilt.x, 1.0, tilt.y));

    let inside = inside_map(relative);
    let offshore = frame.ocean * (1.0 - saturate(inside / (0.02 * (frame.map_max.x - frame.map_min.x))));
    let depth = max(textureSampleLevel(depths, light_sampler, light_map_uv(relative), 0.0).r, 0.0) + 80.0 * offshore * offshore;
    let sun = mix(exposure_at(relative).sun, 1.0, offshore);

    let grazing = 1.0 - saturate(0.06 - dot(normal, direction));
    let fresnel = 0.02 + 0.9 * grazing * grazing * grazing * grazing * grazing;
    let bounced = reflect(direction, normal);
    // Waves too small to see tilt the reflection up, away from the horizon, and spread the sun's.
    let mirrored = sky(normalize(vec3f(bounced.x, abs(bounced.y) + 0.07, bounced.z)));
    let roughness = 0.16 + 0.2 * distance / (distance + 600.0);
    let sparkle = frame.sunlight * (sun * min(glint(normal, direction, roughness, 0.02), 12.0));

    let hidden = 1.0 - exp(-MURK * depth);
    let daylight = frame.sunlight * (sun * max(frame.to_sun.y, 0.0)) + frame.skylight;
    let body = mix(SHALLOW, DEEP, depth / (depth + 5.0)) * daylight;
    let opacity = fresnel + (1.0 - fresnel) * hidden;
    let colour = (mirrored * fresnel + body * ((1.0 - fresnel) * hidden) + sparkle) / opacity;

    let mist = edge_mist(relative, distance) * (1.0 - frame.ocean);
    let shore = saturate(depth / 0.3) * max(frame.ocean, f32(inside >= 0.0));
    return vec4f(through_air(colour, direction, distance, mist), 1.0) * (opacity * shore);
}

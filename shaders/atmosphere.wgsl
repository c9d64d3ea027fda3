// Single scattering by air and haze, in closed form. The sky is the same formula at the end of the air, so
// distant ground fades into exactly the colour of the sky behind it.

// Extinction for each metre at sea level, and the heights over which it falls by e.
const AIR = vec3f(5.8e-6, 13.5e-6, 33.1e-6);
const HAZE = 1.1e-5;
const SCALE_HEIGHTS = vec2f(8000.0, 1500.0);
// How far above the horizon a ray must point to escape the curve of each layer.
const GRAZING = vec2f(0.045, 0.02);
const HAZE_FORWARDNESS = 0.72;

struct Veil {
    added: vec3f,
    kept: vec3f,
}

// `lengths` are the metres of sea-level air and haze that the ray crosses.
fn scatter(direction: vec3f, lengths: vec2f) -> Veil {
    let cosine = dot(direction, frame.to_sun);
    let air_phase = 0.1875 * (1.0 + cosine * cosine);
    let g = HAZE_FORWARDNESS;
    let falloff = inverseSqrt(1.0 + g * g - 2.0 * g * cosine);
    let haze_phase = 0.25 * (1.0 - g * g) * falloff * falloff * falloff;
    let rise = max(direction.y, 0.0);
    let sun = mix(frame.sunlight, frame.high_sunlight, 0.25 + 0.75 * rise / (rise + 0.12));
    let glow = frame.skylight * 0.55;

    let air = AIR * lengths.x;
    let haze = HAZE * frame.haze * lengths.y;
    let depth = air + haze + 1e-9;
    let source = (air * (sun * air_phase + glow) + haze * (frame.sunlight * haze_phase * 0.7 + glow)) / depth;
    let kept = exp(-depth);
    return Veil(source * (1.0 - kept), kept);
}

fn density(height: f32) -> vec2f {
    return exp(-max(height, 0.0) / SCALE_HEIGHTS);
}

fn lengths_to_sky(direction: vec3f) -> vec2f {
    return density(min(frame.eye_height, 3000.0)) * SCALE_HEIGHTS / (max(direction.y, 0.0) + GRAZING);
}

// Below the horizon, it is the horizon's mist.
fn sky(direction: vec3f) -> vec3f {
    return scatter(direction, lengths_to_sky(direction)).added;
}

// How `colour` looks from `distance` metres off. As `mist` goes to 1 it gives way to the sky behind it.
fn through_air(colour: vec3f, direction: vec3f, distance: f32, mist: f32) -> vec3f {
    let clear = density(frame.eye_height + 0.5 * direction.y * distance) * distance;
    let limit = lengths_to_sky(direction);
    let lost = max(mist, smoothstep(0.5, 1.0, clear.x / limit.x));
    let veil = scatter(direction, mix(min(clear, limit), limit, lost * lost));
    return colour * veil.kept * (1.0 - lost) + veil.added;
}


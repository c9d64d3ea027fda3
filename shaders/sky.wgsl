// The sky, its clouds and the sun's disc, wherever nothing else was drawn.

// The cosines of the angles between which the disc fades out.
const SUN_EDGE = vec2f(0.99994, 0.99997);

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let direction = normalize(frame.ray_from_screen * vec3f(screen.uv.x * 2.0 - 1.0, 1.0 - screen.uv.y * 2.0, 1.0));
    let wisps = textureSampleLevel(noise, noise_sampler, cloud_uv(direction).yx * 5.0, 0.0).b - 0.5;
    let disc = smoothstep(SUN_EDGE.x, SUN_EDGE.y, dot(direction, frame.to_sun)) * saturate(direction.y * 400.0);
    return vec4f(cloudy_sky(direction, wisps * 2.0) + frame.sunlight * (disc * 60.0), 1.0);
}

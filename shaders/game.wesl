// What passes between Escarp and a game's own lighting.

// What the game's lighting receives.
struct TerrainSurface {
    // In the game's space.
    position: vec3f,
    // From the eye, which keeps its precision anywhere in the world.
    relative: vec3f,
    // The pixel's coordinates and depth, as `@builtin(position)` gives them.
    pixel: vec4f,
    normal: vec3f,
    // In linear light.
    albedo: vec3f,
    roughness: f32,
    // 1 in the open, and less in crevices and valleys.
    occlusion: f32,
    // 1 in the sun, and 0 in the terrain's shadow.
    sun: f32,
    // Since the view's last frame, in texture coordinates.
    motion: vec2f,
}

// These two stand in for the game's, and are left out of what is linked.
struct TerrainOutput {
    @location(0) colour: vec4f,
}

fn terrain_lighting(surface: TerrainSurface) -> TerrainOutput {
    return TerrainOutput();
}

// What passes between Escarp and a game's own lighting and surface hook.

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
    // 1 in the sun, and 0 in the shadow of the terrain or of what stands on it.
    sun: f32,
    // Since the view's last frame, in texture coordinates.
    motion: vec2f,
    // The share of the sun that gets past the clouds.
    past_clouds: f32,
    // What a white, matt surface would give back of the lamps' light.
    lamplight: vec3f,
    // These two are zero on the ground.
    emissive: vec3f,
    translucency: f32,
    is_ground: bool,
}

// What falls on a point of a game's own mesh. The members are as in `TerrainSurface`, where `sky` is the occlusion.
struct TerrainLight {
    sun: f32,
    past_clouds: f32,
    sky: f32,
    lamplight: vec3f,
}

// What the game's hook receives, and gives back. The members are as in `TerrainSurface`.
struct TerrainMaterial {
    position: vec3f,
    relative: vec3f,
    normal: vec3f,
    albedo: vec3f,
    roughness: f32,
    occlusion: f32,
}

// These three stand in for the game's, and are left out of what is linked.
struct TerrainOutput {
    @location(0) colour: vec4f,
}

fn terrain_lighting(surface: TerrainSurface) -> TerrainOutput {
    return TerrainOutput();
}

fn terrain_material(material: TerrainMaterial) -> TerrainMaterial {
    return material;
}


// Hands Escarp's surface to `surface.wesl`.

alias TerrainOutput = FragmentOutput;

fn terrain_lighting(surface: TerrainSurface) -> TerrainOutput {
    // The world's own lamps are in Escarp's units, which are already exposed.
    let glow = surface.emissive + surface.albedo * surface.lamplight;
    // Plants are drawn as if smooth, and would shine white against the sun. As in Escarp's own light, the rougher they
    // are, the less they reflect.
    let reflectance = select(0.5 * sqrt(1.0 - saturate(surface.roughness)), 0.5, surface.is_ground);
    // Light that comes through leaves is mostly from above. Bevy's transmission would light every pixel twice.
    let normal = normalize(surface.normal + vec3f(0.0, min(2.0 * surface.translucency, 0.9), 0.0));
    return shade(Surface(
        surface.pixel,
        surface.relative,
        normal,
        surface.albedo,
        surface.roughness,
        reflectance,
        surface.occlusion,
        surface.sun,
        surface.motion,
        glow,
    ));
}

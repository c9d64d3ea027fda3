// Quicker forms of `solid` in `terrain.wgsl`, for ground that the sun alone lights, with no motion vectors. Each input
// that a shader declares is set up and stored for every triangle, whether or not it is used.

@fragment
fn textured(
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
    @location(2) @interpolate(flat) to_sun: vec3f,
    @location(3) @interpolate(flat) constants: vec4f,
) -> Written {
    return shade(Placed(vec4f(), relative, maps, to_sun, constants));
}

// With no layer textures.
@fragment
fn lean(located: Located, @location(2) @interpolate(flat) to_sun: vec3f) -> Written {
    let surface = material(site_of(located), vec4f());
    return written(in_sun(surface.albedo, dot(surface.normal, to_sun)), vec4f());
}

// The same with one sample, where the colour map's alpha holds how much the ground faces the sun.
@fragment
fn baked(located: Located) -> Written {
    let texel = colour_at(site_of(located));
    return written(in_sun(texel.rgb, texel.a * 2.0 - 1.0), vec4f());
}


// What `locate_any.wgsl` comes to for patches that one layer serves alone, with no blending. Most pixels are theirs,
// and their samples need no level worked out and no mips.

fn site_coordinates(relative: vec3f, corner: PatchVertex) -> vec4f {
    let layer = corner.from_eye_stride_and_layer.w;
    // The half keeps interpolation from rounding it down.
    return vec4f(map_coordinates(relative, corner).xy * power_of_two(-layer), f32(layer) + 0.5, 0.0);
}

fn locate(relative: vec3f, coordinates: vec4f) -> Site {
    return Site(relative, length(relative), coordinates.xy, i32(coordinates.z), 0.0);
}

// The least that `locate` needs.
struct Located {
    @location(1) maps: vec4f,
}

fn site_of(located: Located) -> Site {
    return locate(vec3f(), located.maps);
}


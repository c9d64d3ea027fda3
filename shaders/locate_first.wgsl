// What `locate_any.wgsl` comes to for patches that the first layer serves alone. Most pixels are theirs, and
// their samples need not wait for a level to be worked out.

fn locate(relative: vec3f, coordinates: vec4f) -> Site {
    return Site(relative, length(relative), coordinates.xy, 0, 0.0);
}


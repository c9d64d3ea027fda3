// Draws each patch in a colour that the CPU chose, with or without its triangles' edges.

struct Marked {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) along: vec2f,
    @location(2) colour: vec3f,
}

@vertex
fn vertex(vertex: PatchVertex, @location(4) colour: vec4f) -> Marked {
    let relative = place(vertex);
    return Marked(project(relative), relative, vec2f(vertex.along_and_parent.xy), colour.rgb);
}

fn shaded(marked: Marked) -> vec3f {
    let site = locate(marked.relative, map_coordinates(marked.relative));
    let shape = shape_at(site);
    if !is_ground(site, shape) {
        discard;
    }
    return marked.colour * (0.5 + 0.5 * max(dot(shape.normal, frame.to_sun), 0.0));
}

@fragment
fn tinted(marked: Marked) -> @location(0) vec4f {
    return from_root(shaded(marked));
}

// Lines are found per pixel because a line polygon mode is an optional feature.
@fragment
fn wireframe(marked: Marked) -> @location(0) vec4f {
    let lines = vec4f(marked.along, 0.5 * (marked.along.x + marked.along.y), 0.5 * (marked.along.x - marked.along.y));
    let pixels = abs(lines - round(lines)) / max(fwidth(lines), vec4f(1e-6));
    let nearest = min(min(pixels.x, pixels.y), min(pixels.z, pixels.w));
    return from_root(shaded(marked) * (0.25 + 0.75 * saturate(nearest * 1.5)));
}

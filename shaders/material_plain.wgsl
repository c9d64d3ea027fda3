// One colour everywhere.

fn material(site: Site, constants: vec4f) -> Surface {
    return Surface(shape_at(site).normal, vec3f(0.65, 0.63, 0.58), 1.0, 1.0);
}


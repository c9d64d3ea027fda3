// One colour everywhere.

fn material(site: Site, shape: Shape, period_and_range: vec4f) -> Surface {
    return Surface(shape.normal, vec3f(0.42, 0.40, 0.34), 1.0, 1.0);
}


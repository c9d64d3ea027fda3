// One colour everywhere.

fn material(site: Site, shape: Shape) -> Surface {
    return Surface(shape.normal, vec3f(0.65, 0.63, 0.58), 1.0, 1.0);
}


// Distant ground: the layers' average colours, and no layer texture.

fn material(site: Site, shape: Shape, period_and_range: vec4f) -> Surface {
    return average_surface(site, shape);
}


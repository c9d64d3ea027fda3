// Distant ground: the layers' average colours, and no layer texture.

fn material(site: Site, constants: vec4f) -> Surface {
    return average_surface(site, shape_at(site));
}


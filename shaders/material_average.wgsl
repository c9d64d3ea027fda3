// Distant ground: the layers' average colours, and no layer texture.

fn material(site: Site, shape: Shape) -> Surface {
    return average_surface(site, shape);
}


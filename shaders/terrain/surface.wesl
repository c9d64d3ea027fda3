// The ground at a pixel, as its material leaves it for the light.

import package::terrain::clipmap::{Orientation, Site, colour_at};

struct Surface {
    normal: vec3f,
    // The square root of linear light, which filters well in eight bits and is near what a display wants.
    albedo: vec3f,
    roughness: f32,
    occlusion: f32,
}

// One colour everywhere.
fn plain_surface(orientation: Orientation) -> Surface {
    return Surface(orientation.normal, vec3f(0.65, 0.63, 0.58), 1.0, 1.0);
}

// The far tier of material LOD: the layers' average colours, and no layer texture.
fn average_surface(site: Site, orientation: Orientation) -> Surface {
    let texel = colour_at(site);
    return Surface(orientation.normal, texel.rgb, texel.a, 1.0);
}

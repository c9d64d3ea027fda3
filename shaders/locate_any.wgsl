// Finds a point in whichever layer of the surface maps serves its distance.

// The last share of a layer's range, over which it blends into the next. `first_layer_range` in
// `placement.rs` follows from it.
const LAYER_BLEND = 0.25;

fn locate(relative: vec3f, coordinates: vec4f) -> Site {
    let squared = dot(relative, relative);
    let level = level_of(max(squared * coordinates.z, coordinates.w), LAYER_BLEND);
    let layer = min(level.whole, last_layer_in(coordinates));
    let uv = coordinates.xy * power_of_two(-layer);
    return Site(relative, sqrt(squared), uv, layer, f32(level.whole - layer) + level.blend);
}


// Finds a point in whichever layer of the surface maps serves its distance.

// The last share of a layer's range, over which it blends into the next. `first_layer_range` in
// `clipmap.rs` follows from it.
const LAYER_BLEND = 0.25;

fn locate(relative: vec3f, coordinates: vec4f) -> Site {
    let squared = dot(relative, relative);
    let level = level_of(squared * coordinates.z, LAYER_BLEND);
    let layer = min(level.whole, i32(coordinates.w));
    let shrink = bitcast<f32>((127 - layer) << 23u);
    return Site(relative, sqrt(squared), coordinates.xy * shrink, layer, f32(level.whole - layer) + level.blend);
}


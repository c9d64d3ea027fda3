// Finds a point in whichever layer of the surface maps serves its distance.

// The last share of a layer's range, over which it blends into the next. `sole_layer` in
// `placement.rs` follows from it.
const LAYER_BLEND = 0.125;

fn site_coordinates(relative: vec3f, corner: PatchVertex) -> vec4f {
    return map_coordinates(relative, corner);
}

fn locate(relative: vec3f, coordinates: vec4f) -> Site {
    let squared = dot(relative, relative);
    let level = level_of(max(squared * coordinates.z, coordinates.w), LAYER_BLEND);
    let layer = min(level.whole, last_layer_in(coordinates));
    let uv = coordinates.xy * power_of_two(-layer);
    return Site(relative, sqrt(squared), uv, layer, f32(level.whole - layer) + level.blend);
}

// The least that `locate` needs.
struct Located {
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
}

fn site_of(located: Located) -> Site {
    return locate(located.relative, located.maps);
}


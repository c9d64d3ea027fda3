// Paints a track. `line.rs` fills the grid, and puts CORNER, TEXEL and REACH in front of this.

@group(3) @binding(0) var nearest_segments: texture_2d<f32>;

const LINE_COLOUR = vec3f(1.0, 0.16, 0.01);
// Half the line's width: at least in metres, and as a share of its distance.
const HALF_WIDTH = vec2f(0.6, 0.004);

// In texels, as `at` is.
fn distance_to_segment(texel: vec2i, at: vec2f) -> f32 {
    let last = vec2i(textureDimensions(nearest_segments)) - 1;
    let ends = textureLoad(nearest_segments, clamp(texel, vec2i(0), last), 0);
    let along = ends.zw - ends.xy;
    return distance(at, ends.xy + along * saturate(dot(at - ends.xy, along) / max(dot(along, along), 1e-12)));
}

fn terrain_material(bare: TerrainMaterial) -> TerrainMaterial {
    let at = (bare.position.xz - CORNER) / TEXEL;
    let texel = vec2i(floor(at));
    let north = min(distance_to_segment(texel, at), distance_to_segment(texel + vec2i(1, 0), at));
    let south = min(distance_to_segment(texel + vec2i(0, 1), at), distance_to_segment(texel + 1, at));
    let half_width = min(max(HALF_WIDTH.x, HALF_WIDTH.y * length(bare.relative)) / TEXEL, REACH);
    let cover = saturate(3.0 - 3.0 * min(north, south) / half_width);
    var painted = bare;
    painted.albedo = mix(bare.albedo, LINE_COLOUR, cover);
    painted.roughness = mix(bare.roughness, 1.0, cover);
    return painted;
}

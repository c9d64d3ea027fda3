// Draws depth alone. It can also write distance along the view axis to a colour target, since OpenGL cannot read a
// depth buffer back.

import package::terrain::clipmap::{is_ground, map_coordinates};
import package::terrain::patches::{PatchVertex, position_of, project};
import package::view::distance_bits;

struct DepthPoint {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
}

@vertex
fn vertex(corner: PatchVertex) -> DepthPoint {
    let relative = position_of(corner);
    return DepthPoint(project(relative), relative, map_coordinates(relative, corner));
}

@fragment
fn cut(point: DepthPoint) {
    if !is_ground(point.relative, point.maps) {
        discard;
    }
}

@fragment
fn solid_distance(point: DepthPoint) -> @location(0) u32 {
    return distance_bits(point.relative);
}

@fragment
fn cut_distance(point: DepthPoint) -> @location(0) u32 {
    if !is_ground(point.relative, point.maps) {
        discard;
    }
    return distance_bits(point.relative);
}

// Draws each patch in a colour that the CPU chose, with or without its triangles' edges, or counts its pixels.

import package::gpu::overdraw::ONE_SHADING;
import package::output::from_root;
import package::terrain::clipmap::{is_ground, locate, map_coordinates, orientation_at};
import package::terrain::patches::{KeptPatch, PatchVertex, position_of, project, unpacked};
import package::view::frame;

struct Marked {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) along: vec2f,
    @location(2) colour: vec3f,
    @location(3) maps: vec4f,
}

@vertex
fn vertex(corner: PatchVertex, @location(4) colour: vec4f) -> Marked {
    let relative = position_of(corner);
    let along = vec2f(corner.along_and_parent.xy);
    let tint = select(colour.rgb, colour_of_level(unpacked(corner)), colour.a > 0.0);
    return Marked(project(relative), relative, along, tint, map_coordinates(relative, corner));
}

// Darker for the half step between two levels.
fn colour_of_level(kept: KeptPatch) -> vec3f {
    var colours = array(
        vec3f(235, 90, 80),
        vec3f(245, 180, 60),
        vec3f(100, 205, 100),
        vec3f(80, 210, 215),
        vec3f(95, 140, 240),
        vec3f(200, 110, 225),
    );
    return colours[kept.level % 6u] * select(1.0, 0.8, kept.step.x * kept.step.y != 0) / 255.0;
}

fn shaded(marked: Marked) -> vec3f {
    let orientation = orientation_at(locate(marked.relative, marked.maps));
    if !is_ground(marked.relative, marked.maps) {
        discard;
    }
    return marked.colour * (0.5 + 0.5 * max(dot(orientation.normal, frame.to_sun), 0.0));
}

@fragment
fn tinted(marked: Marked) -> @location(0) vec4f {
    return from_root(shaded(marked));
}

@fragment
fn counted(marked: Marked) -> @location(0) vec4f {
    if !is_ground(marked.relative, marked.maps) {
        discard;
    }
    return vec4f(vec3f(ONE_SHADING), 1.0);
}

// Lines are found per pixel because a line polygon mode is an optional feature.
@fragment
fn wireframe(marked: Marked) -> @location(0) vec4f {
    let lines = vec4f(marked.along, 0.5 * (marked.along.x + marked.along.y), 0.5 * (marked.along.x - marked.along.y));
    let pixels = abs(lines - round(lines)) / max(fwidth(lines), vec4f(1e-6));
    let nearest = min(min(pixels.x, pixels.y), min(pixels.z, pixels.w));
    return from_root(shaded(marked) * (0.25 + 0.75 * saturate(nearest * 1.5)));
}

// Draws patches in colour: a material gives the surface, and a light shades it.
//
// This is where material LOD takes effect. Near patches are drawn with `splat`, and distant ones in average colours.
// `material/src/tier.rs` chooses between them, by the range from `renderer/wants.rs`, and `splat.wesl` fades one into the other.

import package::game::TerrainOutput;
import package::output::{Written, written};
import package::terrain::clipmap::{Site, colour_at, is_ground, is_on_map, locate, orientation_at, site_coordinates};
import package::terrain::dressing::dressed;
import package::terrain::light::{PatchPoint, in_daylight, in_sun, lit_by_game, point_at};
import package::terrain::patches::{PatchVertex, position_of};
import package::terrain::splat::{splat_constants, splatted_surface};
import package::terrain::surface::{Surface, average_surface, plain_surface};
import package::view::frame;

@if(game_light) alias Shaded = TerrainOutput;
@else alias Shaded = Written;

@vertex
fn vertex(corner: PatchVertex) -> PatchPoint {
    let relative = position_of(corner);
    return point_at(relative, site_coordinates(relative, corner));
}

fn material(site: Site, constants: vec4f) -> Surface {
    @if(splat) return splatted_surface(site, constants);
    @elif(plain) return plain_surface(orientation_at(site));
    @else return average_surface(site, orientation_at(site));
}

fn shade(point: PatchPoint) -> Shaded {
    let site = locate(point.relative, point.maps);
    @if(sun_light) let bare = material(site, point.splat_constants);
    @else let bare = material(site, splat_constants());
    let surface = dressed(point.relative, bare);

    @if(game_light) return lit_by_game(point, site, surface);
    @elif(full_light) return written(in_daylight(point, site, surface), vec4f(point.relative, 1.0));
    @else return written(in_sun(surface.albedo, dot(surface.normal, point.to_sun)), vec4f(point.relative, 1.0));
}

@fragment
fn solid(point: PatchPoint) -> Shaded {
    return shade(point);
}

// Apart from `solid` because a shader that may discard loses the early depth test.
@fragment
fn cut(point: PatchPoint) -> Shaded {
    let shaded = shade(point);
    if !is_ground(point.relative, point.maps) {
        discard;
    }
    return shaded;
}

// What `cut` comes to on a terrain that has no holes.
@fragment
fn trimmed(point: PatchPoint) -> Shaded {
    let shaded = shade(point);
    if !is_on_map(point.relative) {
        discard;
    }
    return shaded;
}

// The rest are quicker forms of `solid`, for ground that the sun alone lights, with no motion vectors or dressing. A
// software rasteriser sets up and stores each input that a shader declares for every triangle, whether or not it is used.

@if(sun_light && splat) @fragment
fn textured(
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
    @location(2) @interpolate(flat) to_sun: vec3f,
    @location(3) @interpolate(flat) constants: vec4f,
) -> Shaded {
    return shade(PatchPoint(vec4f(), relative, maps, to_sun, constants));
}

// The least that `locate` needs.
struct Located {
    @if(!one_level) @location(0) relative: vec3f,
    @location(1) maps: vec4f,
}

fn site_of(located: Located) -> Site {
    @if(one_level) return locate(vec3f(), located.maps);
    @else return locate(located.relative, located.maps);
}

// With no layer textures.
@if(sun_light && !splat) @fragment
fn lean(located: Located) -> Shaded {
    let surface = material(site_of(located), vec4f());
    return written(in_sun(surface.albedo, dot(surface.normal, frame.to_sun)), vec4f());
}

// The same with one sample, where the colour map's alpha holds how much the ground faces the sun.
@if(sun_light && !splat) @fragment
fn baked(located: Located) -> Shaded {
    let texel = colour_at(site_of(located));
    return written(in_sun(texel.rgb, texel.a * 2.0 - 1.0), vec4f());
}

// Lights the terrain's surface: with `sun_light`, `full_light` or `game_light`.

import package::game::{TerrainOutput, TerrainSurface, terrain_lighting};
import package::lighting::atmosphere::{Air, air_toward, through_air};
import package::lighting::cascades::{Exposed, cascade_offset};
import package::lighting::daylight::{BOUNCE, edge_mist, exposure_at, glint, sun_past_clouds, toward_edges};
import package::lighting::receiver::Receiver;
import package::lighting::shadow_maps::{lamplight, sun_past_props};
import package::output::{from_radiance, from_root, sunlit};
import package::terrain::clipmap::Site;
import package::terrain::patches::project;
import package::terrain::splat::splat_constants;
import package::terrain::surface::Surface;
import package::view::{frame, motion_of, sight_to};

// What the vertex shader hands on. Whatever changes slowly is worked out for each vertex. The flat members are
// constants: a software rasteriser reads uniforms slowly in a fragment shader, and draws about 5% faster with these.
struct PatchPoint {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
    @if(sun_light) @location(2) @interpolate(flat) to_sun: vec3f,
    @if(sun_light) @location(3) @interpolate(flat) splat_constants: vec4f,
    // The offset in the cascades, and the distances from the map's middle as shares of the way to its edge.
    @if(full_light) @location(2) offset_and_edges: vec4f,
    // The colour of the haze, and the density of air on the way to the eye. That of haze is with the sunlight.
    @if(full_light) @location(3) veil_and_air: vec4f,
    @if(full_light) @location(4) @interpolate(flat) to_sun_and_water: vec4f,
    @if(full_light) @location(5) sunlight_and_haze: vec4f,
    @if(full_light) @location(6) @interpolate(flat) skylight_and_mist: vec4f,
    @if(full_light) @location(7) @interpolate(flat) cascade_centre: vec4f,
    @if(full_light) @location(8) @interpolate(flat) cascade_limits: vec4f,
    @if(full_light) @location(9) sight: vec3f,
}

fn point_at(relative: vec3f, maps: vec4f) -> PatchPoint {
    var point: PatchPoint;
    point.clip = project(relative);
    point.relative = relative;
    point.maps = maps;
    @if(sun_light) {
        point.to_sun = frame.to_sun;
        point.splat_constants = splat_constants();
    }
    @if(full_light) {
        let air = air_toward(relative);
        point.offset_and_edges = vec4f(cascade_offset(frame.cascades, relative.xz), toward_edges(relative));
        point.veil_and_air = vec4f(air.colour, air.density.x);
        point.to_sun_and_water = vec4f(frame.to_sun, frame.water_level);
        point.sunlight_and_haze = vec4f(frame.sunlight, air.density.y);
        point.skylight_and_mist = vec4f(frame.skylight, frame.mist);
        point.cascade_centre = frame.cascades.centre;
        point.cascade_limits = frame.cascades.limits;
        point.sight = sight_to(relative);
    }
    return point;
}

// The sun and a flat ambient term.
fn in_sun(albedo: vec3f, facing: f32) -> vec4f {
    return vec4f(from_root(albedo).rgb * sunlit(max(facing, 0.0)), 1.0);
}

fn in_daylight(point: PatchPoint, site: Site, surface: Surface) -> vec4f {
    return in_daylight_of(exposure_at(point.offset_and_edges.xy, point.cascade_centre, point.cascade_limits), point, site, surface);
}

// Sun, sky, shadows and haze, and with `populated` props' shadows and lamps.
fn in_daylight_of(exposed: Exposed, point: PatchPoint, site: Site, surface: Surface) -> vec4f {
    let to_sun = point.to_sun_and_water.xyz;
    let sunlight = point.sunlight_and_haze.rgb;
    let distance = length(point.sight);
    // Ground is darker where the water laps it.
    let dry = clamp(0.65 + 0.5 * (site.relative.y - point.to_sun_and_water.w), 0.65, 1.0);

    let albedo = surface.albedo * surface.albedo * dry;
    var direct = max(dot(surface.normal, to_sun), 0.0) * exposed.sun * sun_past_clouds(site.relative);
    @if(populated) direct *= sun_past_props(site.relative, vec3f(0.0));
    let open = exposed.sky * (0.7 + 0.3 * surface.normal.y) * surface.occlusion;
    let bounced = max(to_sun.y, 0.0) * (surface.occlusion - open);
    var light = sunlight * (direct + BOUNCE * bounced) + point.skylight_and_mist.rgb * open;
    @if(populated) light += lamplight(Receiver(site.relative, surface.normal, 0.0));
    // Rough ground shadows most of its own highlights.
    let halfway = to_sun - point.sight * (1.0 / distance);
    let specular = direct * glint(normalize(surface.normal), halfway, surface.roughness) * 0.04 * (1.0 - surface.roughness);

    let air = Air(point.veil_and_air.rgb, vec2f(point.veil_and_air.w, point.sunlight_and_haze.w));
    let mist = edge_mist(point.offset_and_edges.zw, point.skylight_and_mist.w, distance);
    return from_radiance(through_air(light * albedo + sunlight * specular, air, distance, mist));
}

fn lit_by_game(point: PatchPoint, site: Site, surface: Surface) -> TerrainOutput {
    let cascades = frame.cascades;
    let exposed = exposure_at(cascade_offset(cascades, site.relative.xz), cascades.centre, cascades.limits);
    var sun = exposed.sun * frame.day;
    var lamps = vec3f(0.0);
    @if(populated) {
        sun *= sun_past_props(site.relative, vec3f(0.0));
        lamps = lamplight(Receiver(site.relative, surface.normal, 0.0));
    }
    return terrain_lighting(TerrainSurface(
        site.relative + frame.origin,
        site.relative + frame.to_origin,
        point.clip,
        normalize(surface.normal),
        surface.albedo * surface.albedo,
        surface.roughness,
        surface.occlusion * exposed.sky,
        sun,
        motion_of(vec4f(site.relative, 1.0)),
        sun_past_clouds(site.relative),
        lamps,
        vec3f(0.0),
        0.0,
        true,
    ));
}

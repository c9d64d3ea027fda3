// Sun, sky, shadows and haze.

// What the surrounding ground throws back, as a share of the light on it.
const BOUNCE = vec3f(0.10, 0.10, 0.06);

struct Placed {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
}

fn prepare(relative: vec3f) -> Placed {
    return Placed(project(relative), relative, map_coordinates(relative));
}

fn light(placed: Placed, site: Site, surface: Surface) -> vec3f {
    let direction = site.relative / site.distance;
    let exposed = exposure_at(site.relative);
    // Ground is darker where the water laps it.
    let wet = saturate(1.0 - (site.relative.y - frame.water_level) / 0.7);
    let albedo = surface.albedo * (1.0 - 0.35 * wet);

    let direct = frame.sunlight * (max(dot(surface.normal, frame.to_sun), 0.0) * exposed.sun);
    let open = exposed.sky * (0.7 + 0.3 * surface.normal.y);
    let bounced = BOUNCE * (frame.sunlight * max(frame.to_sun.y, 0.0) + frame.skylight) * (1.0 - open);
    let diffuse = albedo * (direct + (frame.skylight * open + bounced) * surface.occlusion);
    // Rough ground shadows most of its own highlights.
    let specular = direct * glint(surface.normal, direction, surface.roughness, 0.04 * (1.0 - surface.roughness));
    return through_air(diffuse + specular, direction, site.distance, edge_mist(site.relative, site.distance));
}


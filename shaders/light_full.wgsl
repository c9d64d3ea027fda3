// Sun, sky, shadows and haze.

// Whatever changes slowly is worked out for each vertex, and whatever is constant is passed along.
struct Placed {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
    // The offset in the cascades, and the distances from the map's middle as shares of the way to its edge.
    @location(2) offset_and_edges: vec4f,
    // The colour of the haze, and the density of air on the way to the eye. That of haze is with the sunlight.
    @location(3) veil_and_air: vec4f,
    @location(4) @interpolate(flat) to_sun_and_water: vec4f,
    @location(5) sunlight_and_haze: vec4f,
    @location(6) @interpolate(flat) skylight_and_mist: vec4f,
    @location(7) @interpolate(flat) cascade_centre: vec4f,
    @location(8) @interpolate(flat) cascade_limits: vec4f,
    @location(9) sight: vec3f,
    @location(10) @interpolate(flat) lamps: u32,
}

fn prepare(relative: vec3f, maps: vec4f) -> Placed {
    let air = air_toward(relative);
    return Placed(
        project(relative),
        relative,
        maps,
        vec4f(cascade_offset(frame.cascades, relative.xz), toward_edges(relative)),
        vec4f(air.colour, air.density.x),
        vec4f(frame.to_sun, frame.water_level),
        vec4f(frame.sunlight, air.density.y),
        vec4f(frame.skylight, frame.mist),
        frame.cascades.centre,
        frame.cascades.limits,
        sight_to(relative),
        0u,
    );
}

fn constants_in(placed: Placed) -> vec4f {
    return material_constants();
}

fn light(placed: Placed, site: Site, surface: Surface) -> vec4f {
    let to_sun = placed.to_sun_and_water.xyz;
    let sunlight = placed.sunlight_and_haze.rgb;
    let exposed = exposure_at(placed.offset_and_edges.xy, placed.cascade_centre, placed.cascade_limits);
    let distance = length(placed.sight);
    // Ground is darker where the water laps it.
    let dry = clamp(0.65 + 0.5 * (site.relative.y - placed.to_sun_and_water.w), 0.65, 1.0);

    let albedo = surface.albedo * surface.albedo * dry;
    let direct = max(dot(surface.normal, to_sun), 0.0) * exposed.sun * sun_past_props(site.relative, vec3f(0.0), to_sun);
    let open = exposed.sky * (0.7 + 0.3 * surface.normal.y) * surface.occlusion;
    let bounced = max(to_sun.y, 0.0) * (surface.occlusion - open);
    let lamps = lamplight(placed.lamps, Receiver(site.relative, surface.normal, 0.0));
    let diffuse = (sunlight * (direct + BOUNCE * bounced) + placed.skylight_and_mist.rgb * open + lamps) * albedo;
    // Rough ground shadows most of its own highlights.
    let halfway = to_sun - placed.sight * (1.0 / distance);
    let specular = direct * glint(normalize(surface.normal), halfway, surface.roughness) * 0.04 * (1.0 - surface.roughness);

    let air = Air(placed.veil_and_air.rgb, vec2f(placed.veil_and_air.w, placed.sunlight_and_haze.w));
    let mist = edge_mist(placed.offset_and_edges.zw, placed.skylight_and_mist.w, distance);
    return from_radiance(through_air(diffuse + sunlight * specular, air, distance, mist));
}


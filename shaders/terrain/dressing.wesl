// What changes the ground between its material and its light: `decals`, and then a game's `hook`.
//
// Terrain programs are linked with neither. `lib.rs` swaps in the variant of this module that is wanted, so that the
// variants of the two add up, and do not multiply.

import package::game::{TerrainMaterial, terrain_material};
import package::terrain::decals::under_decals;
import package::terrain::surface::Surface;
import package::view::frame;

fn dressed(relative: vec3f, bare: Surface) -> Surface {
    var surface = bare;
    @if(decals) surface = under_decals(relative, surface);
    @if(hook) surface = changed_by_game(relative, surface);
    return surface;
}

@if(hook)
fn changed_by_game(relative: vec3f, surface: Surface) -> Surface {
    let changed = terrain_material(TerrainMaterial(
        relative + frame.origin,
        relative + frame.to_origin,
        normalize(surface.normal),
        surface.albedo * surface.albedo,
        surface.roughness,
        surface.occlusion,
    ));
    // The normal's length averages the light over a ridge.
    let normal = normalize(changed.normal) * length(surface.normal);
    return Surface(normal, sqrt(max(changed.albedo, vec3f(0.0))), saturate(changed.roughness), changed.occlusion);
}

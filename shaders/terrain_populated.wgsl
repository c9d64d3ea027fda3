// Gives each patch its list of lamps.

@vertex
fn populated(corner: PatchVertex, @location(6) lamps: u32) -> Placed {
    let relative = position_of(corner);
    var placed = prepare(relative, site_coordinates(relative, corner));
    placed.lamps = lamps;
    return placed;
}

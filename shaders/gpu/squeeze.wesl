// The spacing of the grids that sort lamps and decals for a pixel, as in `squeeze.rs`.

const EVEN_WITHIN = 16.0;

fn squeezed(metres: vec2f) -> vec2f {
    return metres / (sqrt(abs(metres) + EVEN_WITHIN) + sqrt(EVEN_WITHIN));
}

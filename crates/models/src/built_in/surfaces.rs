//! The built-in models' materials. Most are painted in near greys, and take their colours from the models.

use std::sync::{Arc, LazyLock};

use fast_srgb8::{f32_to_srgb8, srgb8_to_f32};
use glam::{FloatExt, IVec2, UVec2, Vec2, Vec3, Vec4, vec2, vec3};

use crate::{Material, Picture};

/// Texels along a map.
pub(super) const SIDE: u32 = 256;
pub(super) const TRUNK: [u8; 3] = [78, 64, 52];
const LAMPLIGHT: Vec3 = vec3(1.0, 0.5, 0.15);

pub(super) struct Surface {
    pub material: Material,
    /// Of the colour map.
    pub average: Vec3,
    /// Metres to one repeat of the maps.
    pub repeat: f32,
}

impl Surface {
    pub fn new(material: Material, repeat: f32) -> Self {
        Self { average: average(material.colour_map.as_deref()), material, repeat }
    }

    /// From a colour, and a height in metres, at each point of the unit square.
    fn modelled(repeat: f32, roughness: f32, at: impl Fn(Vec2) -> (Vec3, f32)) -> Self {
        let texel = 1.0 / SIDE as f32;
        let centre = |index: u32| (UVec2::new(index % SIDE, index / SIDE).as_vec2() + 0.5) * texel;
        let texels: Vec<_> = (0..SIDE * SIDE).map(centre).map(at).collect();
        let at = |uv: Vec2| texels[(uv * SIDE as f32).as_uvec2().dot(UVec2::new(1, SIDE)) as usize];
        let normal = |uv: Vec2| {
            let rise = |step: Vec2| (at((uv + step * texel).fract()).1 - at(uv).1) / (repeat * texel);
            vec3(-rise(Vec2::X), rise(Vec2::Y), 1.0).normalize() * 127.0 + 128.0
        };
        let normal_map = Some(picture(|uv| normal(uv).extend(255.0).as_u8vec4().into()));
        let colour_map = Some(picture(|uv| encoded(at(uv).0.extend(1.0))));
        Self::new(Material { colour_map, normal_map, roughness, variety: 0.25, ..Material::default() }, repeat)
    }

    /// How it looks from afar.
    pub fn plain(&self) -> Material {
        let Material { emissive, ref emissive_map, glows_by_day, roughness, translucency, variety, .. } = self.material;
        let emissive = emissive * average(emissive_map.as_deref());
        Material {
            colour: self.average,
            emissive,
            glows_by_day,
            roughness,
            translucency,
            variety,
            ..Material::default()
        }
    }
}

pub(super) fn picture(at: impl Fn(Vec2) -> [u8; 4]) -> Arc<Picture> {
    Picture::from_fn(SIDE, SIDE, |x, y| at((vec2(x as f32, y as f32) + 0.5) / SIDE as f32).into()).into()
}

pub(super) fn encoded(colour: Vec4) -> [u8; 4] {
    [f32_to_srgb8(colour.x), f32_to_srgb8(colour.y), f32_to_srgb8(colour.z), (colour.w * 255.0) as u8]
}

/// Of the opaque parts.
fn average(picture: Option<&Picture>) -> Vec3 {
    let weighted = |&image::Rgba([r, g, b, a]): &_| Vec3::from([r, g, b].map(srgb8_to_f32)).extend(1.0) * f32::from(a);
    let sum = picture.map_or(Vec4::ONE, |picture| picture.pixels().map(weighted).sum());
    sum.truncate() / sum.w
}

/// From 0 to 1.
fn random(at: IVec2) -> f32 {
    fastrand::Rng::with_seed((at.x as u64) << 32 ^ at.y as u32 as u64).f32()
}

/// From −0.5 to 0.5, with `cells` bumps across and down the unit square. It tiles.
fn noise(uv: Vec2, cells: [i32; 2]) -> f32 {
    let at = uv * IVec2::from(cells).as_vec2();
    let (first, past) = (at.floor().as_ivec2(), at - at.floor());
    let (share, knot) =
        (past * past * (3.0 - 2.0 * past), |at: IVec2| random(at.rem_euclid(cells.into()) + cells[0] * 99));
    let row = |first: IVec2| knot(first).lerp(knot(first + IVec2::X), share.x);
    row(first).lerp(row(first + IVec2::Y), share.y) - 0.5
}

fn fractal(uv: Vec2, cells: i32) -> f32 {
    noise(uv, [cells; 2]) + 0.6 * noise(uv, [cells * 3; 2]) + 0.4 * noise(uv, [cells * 8; 2])
}

/// A point among rows of blocks.
struct Laid {
    /// Differs from block to block.
    luck: f32,
    /// Across and down its block, from 0 to 1.
    within: Vec2,
}

/// Each joint strays from its place by up to `uneven` of a block.
fn laid(uv: Vec2, [columns, rows]: [i32; 2], uneven: f32) -> Laid {
    let down = uv.y.rem_euclid(1.0) * rows as f32;
    let row = down as i32;
    let across = uv.x * columns as f32 + row as f32 / 2.0;
    let block = |column: i32| IVec2::new(column.rem_euclid(columns), row + 50 * rows);
    let joint = |column: i32| column as f32 + uneven * (random(block(column)) - 0.5);
    let column = across.round() as i32 - i32::from(across < joint(across.round() as i32));
    let within = vec2(across.remap(joint(column), joint(column + 1), 0.0, 1.0), down.fract());
    Laid { luck: random(block(column) + 7), within }
}

/// A grey that leans warm as `warmth` rises.
fn grey(brightness: f32, warmth: f32) -> Vec3 {
    brightness * (1.0 + vec3(0.5, 0.0, -0.7) * warmth)
}

pub(super) static PAINT: LazyLock<Surface> =
    LazyLock::new(|| Surface::new(Material { roughness: 0.6, ..Material::default() }, 1.0));

pub(super) static PLASTER: LazyLock<Surface> = LazyLock::new(|| {
    Surface::modelled(3.0, 0.9, |uv| {
        let stains = fractal(uv, 3) + 0.5 * noise(uv, [14, 2]);
        (grey(0.8 + 0.13 * stains, -0.08 * stains), 0.006 * fractal(uv, 11))
    })
});

pub(super) static MASONRY: LazyLock<Surface> = LazyLock::new(|| {
    Surface::modelled(2.4, 0.9, |uv| {
        let bent = uv + vec2(0.02 * noise(uv, [9, 11]), 0.05 * noise(uv, [5, 6]) + 0.012 * noise(uv, [17, 13]));
        let Laid { luck, within } = laid(bent, [6, 10], 0.75);
        let inside = (within.min(1.0 - within) * vec2(8.0, 5.0)).min(Vec2::ONE);
        let (bulge, grain) = ((inside * (2.0 - inside)).element_product(), fractal(uv, 12));
        let stone = grey(0.36 + 0.36 * luck + 0.17 * grain, (luck * 17.0).fract() * 0.34 - 0.15);
        (Vec3::splat(0.17).lerp(stone, (bulge * 2.5 - 0.7).clamp(0.0, 1.0)), 0.028 * bulge + 0.012 * grain)
    })
});

pub(super) static TILES: LazyLock<Surface> = LazyLock::new(|| {
    Surface::modelled(2.6, 0.7, |uv| {
        let Laid { luck, within } = laid(uv, [11, 8], 0.2);
        let gap = (within.x.min(1.0 - within.x) * 10.0).min(1.0);
        let lit = (0.4 + 0.6 * (within.y * 3.0).min(1.0)) * (0.5 + 0.5 * gap);
        let colour = grey((0.52 + 0.3 * luck + 0.2 * fractal(uv, 3)) * lit, (luck * 13.0).fract() * 0.25 - 0.12);
        (colour, 0.022 * within.y + 0.008 * gap + 0.006 * luck)
    })
});

pub(super) static TIMBER: LazyLock<Surface> = LazyLock::new(|| {
    Surface::modelled(2.4, 0.75, |uv| {
        let Laid { luck, within } = laid(uv, [1, 10], 0.9);
        let round = (within.y.min(1.0 - within.y) * 6.0).min(1.0);
        let grain = noise(uv + Vec2::X * luck, [4, 120]) + 0.6 * noise(uv, [7, 30]);
        (grey((0.5 + 0.28 * luck + 0.26 * grain) * (0.3 + 0.7 * round), 0.15 * grain), 0.02 * round + 0.003 * grain)
    })
});

pub(super) static BARK: LazyLock<Surface> = LazyLock::new(|| {
    Surface::modelled(1.5, 1.0, |uv| {
        let ridges = (noise(uv, [14, 4]) + 0.5 * noise(uv, [30, 13])).abs().min(0.3) / 0.3;
        (grey(0.25 + 0.45 * ridges + 0.15 * fractal(uv, 5), 0.0), 0.03 * ridges)
    })
});

/// Pale, with dark scars across it.
pub(super) static BIRCH_BARK: LazyLock<Surface> = LazyLock::new(|| {
    Surface::modelled(1.5, 0.9, |uv| {
        let scar = ((noise(uv, [3, 22]) + 0.6 * fractal(uv, 3) - 0.2) * 9.0).clamp(0.0, 1.0);
        (grey((0.8 + 0.15 * noise(uv, [5, 70])).lerp(0.07, scar), 0.0), -0.004 * scar)
    })
});

/// A cactus's skin.
pub(super) static RIBS: LazyLock<Surface> = LazyLock::new(|| {
    Surface::modelled(1.0, 0.7, |uv| {
        let rib = ((uv.x * 8.0).fract() * 2.0 - 1.0).abs();
        let spines = f32::from(rib > 0.82 && (uv.y * 24.0).fract() < 0.4);
        (grey(0.3 + 0.3 * rib + 0.1 * fractal(uv, 3) + 0.35 * spines, 0.4 * spines), 0.04 * rib)
    })
});

pub(super) static STONE: LazyLock<Surface> = LazyLock::new(|| {
    Surface::modelled(3.0, 0.9, |uv| {
        let (crack, grain) = ((fractal(uv, 2).abs() * 22.0).min(1.0), fractal(uv, 9));
        let lichen = (fractal(uv, 5) * 5.0 - 0.8).clamp(0.0, 1.0);
        let colour =
            grey((0.55 + 0.24 * grain) * (0.72 + 0.28 * crack), 0.0).lerp(vec3(0.42, 0.46, 0.24), lichen * 0.7);
        (colour, 0.012 * crack + 0.03 * grain + 0.1 * fractal(uv, 4))
    })
});

pub(super) static LIT_WINDOW: LazyLock<Surface> = LazyLock::new(|| {
    let glow = |uv: Vec2| {
        let from_middle = (uv.x - 0.5).abs();
        let is_curtain = from_middle > 0.1 + 0.42 * uv.y.min(0.7);
        let curtain = vec3(0.42, 0.28, 0.2) * (1.0 + 0.3 * (from_middle * 95.0).sin());
        let room = Vec3::ONE * (1.1 - 1.3 * uv.distance(vec2(0.5, 0.45)));
        (if is_curtain { curtain } else { room }) * f32::from(is_glass(uv))
    };
    let emissive_map = Some(picture(|uv| encoded(glow(uv).extend(1.0))));
    Surface::new(
        Material { emissive: LAMPLIGHT * 6.5, emissive_map, glows_by_day: false, ..DARK_WINDOW.material.clone() },
        1.0,
    )
});

pub(super) static DARK_WINDOW: LazyLock<Surface> = LazyLock::new(|| {
    let colour = |uv: Vec2| if is_glass(uv) { vec3(0.1, 0.13, 0.19) * (1.3 - uv.y) } else { Vec3::splat(0.8) };
    let colour_map = Some(picture(|uv| encoded(colour(uv).extend(1.0))));
    Surface::new(Material { colour_map, roughness: 0.3, ..Material::default() }, 1.0)
});

/// Six panes in a frame.
fn is_glass(uv: Vec2) -> bool {
    let panes = (uv - 0.05) / 0.9 * vec2(2.0, 3.0);
    (uv - 0.5).abs().max_element() < 0.45 && (panes - panes.round()).abs().min_element() > 0.055
}

pub(super) static FLAME: LazyLock<Surface> = LazyLock::new(|| {
    Surface::new(Material { emissive: LAMPLIGHT * 26.0, glows_by_day: false, ..Material::default() }, 1.0)
});

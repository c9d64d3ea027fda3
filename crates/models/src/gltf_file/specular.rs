//! Brings the specular-glossiness model, which Sketchfab exports, down to one colour and one roughness.
//!
//! In that model a metal has no diffuse colour, and gets its look from the specular one.

use fast_srgb8::{f32_to_srgb8, srgb8_to_f32};
use glam::{FloatExt, Vec3};
use image::Rgba;

use crate::Picture;

/// A surface is more and more a metal as its diffuse colour falls from this to black, and as its specular one rises
/// through this range. No other substance reflects over 17%, which diamond does.
const DIFFUSE_OF_METAL: f32 = 0.05;
const SPECULAR_OF_METAL: [f32; 2] = [0.25, 0.45];
/// A map is judged from this many texels along each side.
const PROBES: u32 = 64;

fn metalness(diffuse: Vec3, specular: Vec3) -> f32 {
    let is_dark = 1.0 - diffuse.max_element() / DIFFUSE_OF_METAL;
    let is_shiny = f32::inverse_lerp(SPECULAR_OF_METAL[0], SPECULAR_OF_METAL[1], specular.max_element());
    is_dark.clamp(0.0, 1.0) * is_shiny.clamp(0.0, 1.0)
}

pub(super) fn colour(diffuse: Vec3, specular: Vec3) -> Vec3 {
    diffuse.lerp(specular, metalness(diffuse, specular))
}

pub(super) fn mean_gloss(shine: &Picture) -> f32 {
    let alphas = probes().map(|place| f32::from(texel(shine, place, [PROBES; 2])[3]));
    alphas.sum::<f32>() / 255.0 / (PROBES * PROBES) as f32
}

/// The colours of a surface, with the two factors multiplied in. `None` if it has no metal.
pub(super) fn with_metal(diffuse: Vec3, map: Option<&Picture>, specular: Vec3, shine: &Picture) -> Option<Picture> {
    let linear = |[r, g, b, _]: [u8; 4]| Vec3::from([r, g, b].map(srgb8_to_f32));
    let own = |place, size| map.map_or([255; 4], |map| texel(map, place, size));
    let both = |place, size| (diffuse * linear(own(place, size)), specular * linear(texel(shine, place, size)));
    probes().map(|place| both(place, [PROBES; 2])).find(|&(diffuse, specular)| metalness(diffuse, specular) > 0.0)?;

    let larger = map.filter(|map| map.len() >= shine.len()).unwrap_or(shine);
    let size = [larger.width(), larger.height()];
    Some(Picture::from_fn(size[0], size[1], |x, y| {
        let (diffuse, specular) = both([x, y], size);
        let [r, g, b] = colour(diffuse, specular).to_array().map(f32_to_srgb8);
        Rgba([r, g, b, own([x, y], size)[3]])
    }))
}

fn probes() -> impl Iterator<Item = [u32; 2]> {
    (0..PROBES).flat_map(|y| (0..PROBES).map(move |x| [x, y]))
}

/// What would be at a `place` in the picture if it had this `size`.
fn texel(picture: &Picture, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> [u8; 4] {
    picture.get_pixel(x * picture.width() / width, y * picture.height() / height).0
}

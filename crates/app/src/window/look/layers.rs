//! Each layer's colour, and the rules that place it.

use std::ops::RangeInclusive;

use egui::{DragValue, Slider, Ui};
use escarp::material::{Band, Layer, Patches, TextureSource};
use escarp::{Terrain, World};

use super::{in_hundredths, in_metres, slide};
use crate::window::widgets::{self, note, row};

/// For a layer that has only its texture's colour.
const UNTINTED: [u8; 3] = [128; 3];

pub fn layer_name(index: usize, layer: &Layer) -> String {
    let file_name = |path: &std::path::Path| Some(path.file_stem()?.to_string_lossy().into_owned());
    let texture = match &layer.texture {
        Some(TextureSource::Generated(kind)) => Some(format!("{kind:?}").to_lowercase()),
        Some(TextureSource::Files(files)) => files.folder.as_deref().or(files.albedo.as_deref()).and_then(file_name),
        None => None,
    };
    layer.name.clone().unwrap_or_else(|| format!("{} {}", texture.as_deref().unwrap_or("layer"), index + 1))
}

/// In sRGB.
pub fn layer_colour(layer: &Layer) -> [u8; 3] {
    match (layer.colour, &layer.texture) {
        (Some(colour), _) => colour,
        (None, Some(TextureSource::Generated(kind))) => kind.swatch(),
        (None, _) => UNTINTED,
    }
}

/// Changing one of a preset's layers makes them all the world's own.
pub fn show(ui: &mut Ui, chosen: &mut usize, world: &mut World, terrain: &Terrain) {
    let mut own = world.with_own_layers(terrain);
    for (index, layer) in own.layers.iter().enumerate().rev() {
        ui.horizontal(|ui| {
            widgets::swatch(ui, layer_colour(layer));
            ui.selectable_value(chosen, index, layer_name(index, layer));
        });
    }
    *chosen = (*chosen).min(own.layers.len() - 1);
    ui.separator();
    let (layer, is_bottom) = (&mut own.layers[*chosen], *chosen == 0);
    let before = layer.clone();
    appearance(ui, layer);
    if is_bottom && layer.channel.is_none() {
        note(ui, "The bottom layer shows wherever no other does, so it has no rules.");
    } else {
        note(ui, "It covers the layers below it where all its rules hold.");
        rules(ui, layer, terrain.unexaggerated_relief());
    }
    if *layer != before {
        *world = own;
    } else if world.layers.is_empty() {
        note(ui, "A change here copies the preset's layers and plants into the world, in place of the preset.");
    } else if let Some(plain) = world.with_presets_layers()
        && ui.button("Use the preset's layers").clicked()
    {
        *world = plain;
    }
}

fn appearance(ui: &mut Ui, layer: &mut Layer) {
    let mut colour = layer_colour(layer);
    if row(ui, "Colour", |ui| ui.color_edit_button_srgb(&mut colour)).changed() {
        layer.colour = Some(colour);
    }
    if layer.texture.is_some() {
        let repeat = slide(ui, "Texture size", layer.repeat(), 0.5..=256.0, |it| it.logarithmic(true).suffix(" m"));
        layer.repeat = repeat.or(layer.repeat);
    }
}

fn rules(ui: &mut Ui, layer: &mut Layer, [low, high]: [f32; 2]) {
    layer.opacity = slide(ui, "Opacity", layer.opacity.unwrap_or(1.0), 0.0..=1.0, in_hundredths).or(layer.opacity);
    band(ui, "Height", "Metres", &mut layer.height, low.floor()..=high.ceil().max(low + 1.0));
    band(ui, "Relief", "From 0, the lowest dry land, to 1, the highest point", &mut layer.relief, 0.0..=1.0);
    band(ui, "Slope", "Degrees", &mut layer.slope, 0.0..=90.0);
    band(ui, "Shore", "Metres above the sea, or a lake or river close by", &mut layer.shore, 0.0..=50.0);
    band(ui, "Curvature", "About 0.1 in a gully, and −0.1 on a ridge", &mut layer.curvature, -0.2..=0.2);
    let patches = Patches { size: 300.0, cover: 0.5 };
    if let Some(patches) = optional(ui, "Patches", "Random patches", &mut layer.noise, patches) {
        widgets::slider(ui, "    across", in_metres(Slider::new(&mut patches.size, 5.0..=5000.0).logarithmic(true)));
        widgets::slider(ui, "    cover", in_hundredths(Slider::new(&mut patches.cover, 0.0..=1.0)));
    }
}

/// A box that turns a `rule` off, or on as `usual`.
fn optional<'a, T>(ui: &mut Ui, name: &str, tip: &str, rule: &'a mut Option<T>, usual: T) -> Option<&'a mut T> {
    let mut is_on = rule.is_some();
    if ui.checkbox(&mut is_on, name).on_hover_text(tip).changed() {
        *rule = is_on.then_some(usual);
    }
    rule.as_mut()
}

/// A limit that is taken to its own end of `range` is no limit.
fn band(ui: &mut Ui, name: &str, unit: &str, rule: &mut Option<Band>, range: RangeInclusive<f32>) {
    let (least, most) = (*range.start(), *range.end());
    let decimals = if most - least < 2.0 { 2 } else { 0 };
    let usual = Band { above: Some(least.midpoint(most)), fade: (most - least) / 20.0, ..Band::default() };
    let Some(band) = optional(ui, name, unit, rule, usual) else { return };
    let mut limit = |word: &str, value: Option<f32>, end: f32| {
        let mut shown = value.unwrap_or(end);
        let slider = Slider::new(&mut shown, range.clone()).fixed_decimals(decimals);
        let slider = if value.is_some() { slider } else { slider.custom_formatter(|_, _| "any".into()) };
        widgets::slider(ui, word, slider).changed().then(|| Some(shown).filter(|&shown| shown != end))
    };
    let [above, below] = [limit("    above", band.above, least), limit("    below", band.below, most)];
    // Neither limit may pass the other.
    if let Some(above) = above.filter(|above| above.zip(band.below).is_none_or(|(above, below)| above < below)) {
        band.above = above;
    }
    if let Some(below) = below.filter(|below| band.above.zip(*below).is_none_or(|(above, below)| above < below)) {
        band.below = below;
    }
    let fade = DragValue::new(&mut band.fade).range(0.0..=most - least).clamp_existing_to_range(false);
    row(ui, "    fade", |ui| ui.add(fade.speed((most - least) / 500.0).update_while_editing(false)));
}

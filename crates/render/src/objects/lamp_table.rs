//! The lists of lamps that `shaders/lamps.wgsl` reads.
//!
//! An entry is four texels. The first holds the sun's cascades, and each other one lamp of one list. A list is named
//! by its first entry, and how many of its lamps have shadows and how many have none, in 16, 6 and 10 bits.

use std::collections::HashMap;

use escarp_population::Seen;
use escarp_scene::Lit;
use glam::{DVec3, UVec2, Vec3, Vec4};
use wgpu::TextureFormat;

use super::lamp_shadows::Lens;
use crate::gpu::texture::{self, Region};
use crate::renderer::shared::Shared;

const ENTRIES_A_ROW: usize = 256;
const MOST_ENTRIES: usize = 1 << 16;
const MOST_UNSHADOWED: usize = 1023;
/// The outer share of a spot's angle, over which it fades.
const PENUMBRA: f32 = 0.35;

/// The position and one over the squared range; the colour, and what is added to the cone's cosine; the cone's axis
/// times its sharpness, and the shadow's layer; and the shadow's lens.
type Entry = [Vec4; 4];

#[derive(Default)]
pub(super) struct LampTable {
    /// Each lamp that is seen, and whether it has shadows.
    lamps: Vec<(Entry, bool)>,
    entries: Vec<Entry>,
    lists: HashMap<Vec<u32>, u32>,
    key: Vec<u32>,
    /// The list of every lamp, which will do for anything.
    pub all: u32,
    texture: Option<wgpu::TextureView>,
}

impl LampTable {
    /// `lenses` has one for each lamp that is seen, and with none at all, nothing is lit.
    pub fn start(&mut self, seen: Seen, origin: DVec3, cascades: [Vec4; 2], lenses: &[Option<Lens>]) {
        self.lamps.clear();
        self.entries.clear();
        self.lists.clear();
        self.entries.push([cascades[0], cascades[1], Vec4::ZERO, Vec4::ZERO]);
        for (id, lens) in seen.visible.lights().iter().map(|light| light.id).zip(lenses) {
            let lamp = seen.population.scene().light(id).zip(seen.population.lamp(id));
            let entry = lamp.map_or([Vec4::ZERO; 4], |(light, lamp)| {
                let (axis, offset) = light.cone.map_or((Vec3::ZERO, 1.0), |cone| {
                    let sharpness = ((cone.angle * (1.0 - PENUMBRA)).cos() - cone.angle.cos()).max(1e-6).recip();
                    (cone.direction.normalize() * sharpness, -cone.angle.cos() * sharpness)
                });
                let Lens { layer, zoom, near, texel } = lens.unwrap_or_default();
                let place = (light.position - origin).as_vec3().extend(light.range.powi(-2) as f32);
                [place, lamp.colour.extend(offset), axis.extend(layer as f32), Vec4::new(zoom, near, texel, 0.0)]
            });
            self.lamps.push((entry, lens.is_some()));
        }
        self.key.clear();
        self.key.extend(0..self.lamps.len() as u32);
        self.all = self.add();
    }

    #[inline]
    pub fn list(&mut self, lit: &[Lit]) -> u32 {
        if lit.is_empty() || self.lamps.is_empty() {
            return 0;
        }
        if lit.len() == self.lamps.len() {
            return self.all;
        }
        self.key.clear();
        self.key.extend(lit.iter().map(|lit| lit.light as u32));
        match self.lists.get(&self.key) {
            Some(&known) => known,
            None if self.entries.len() + lit.len() > MOST_ENTRIES => self.all,
            None => self.add(),
        }
    }

    /// Adds the list that `key` stands for.
    fn add(&mut self) -> u32 {
        let (first, lamps) = (self.entries.len(), || self.key.iter().map(|&index| self.lamps[index as usize]));
        self.entries.extend(lamps().filter(|(_, has_shadows)| *has_shadows).map(|(entry, _)| entry));
        let second = self.entries.len();
        self.entries
            .extend(lamps().filter(|(_, has_shadows)| !has_shadows).map(|(entry, _)| entry).take(MOST_UNSHADOWED));
        let list = (first << 16 | (second - first) << 10 | (self.entries.len() - second)) as u32;
        self.lists.insert(self.key.clone(), list);
        list
    }

    pub fn upload(&mut self, Shared { device, queue, .. }: &Shared) -> &wgpu::TextureView {
        let size = UVec2::new(4 * ENTRIES_A_ROW as u32, self.entries.len().div_ceil(ENTRIES_A_ROW) as u32);
        self.entries.resize(size.y as usize * ENTRIES_A_ROW, [Vec4::ZERO; 4]);
        self.texture.take_if(|view| texture::size(view).y < size.y);
        let view = self.texture.get_or_insert_with(|| {
            let size = size.map(u32::next_power_of_two);
            texture::flat(device, "escarp lamps", size, TextureFormat::Rgba32Float, texture::SAMPLED)
        });
        texture::write(queue, view, Region::whole(size), &self.entries);
        view
    }
}

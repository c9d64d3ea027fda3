//! Grass, with its flowers and stones: what grows on a layer, and the maps that say how much of it is where.

use fast_srgb8::srgb8_to_f32;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::noise::smooth;
use crate::paint::to_byte;
use crate::{Band, LayerError, Painter, Rules, Swatch};

/// The size in metres of the patches where grass is long or short, and of the drifts of flowers.
const LUSH_SIZE: f32 = 22.0;
const DRIFT_SIZE: f32 = 35.0;
/// The same for where it is dry, and how much lighter a unit of that makes it.
const DRY_SIZE: f32 = 13.0;
const DRYNESS: Vec3 = Vec3::new(0.2, 0.09, 0.1);
/// A layer's texture shows only once it is the stronger, so grass ends where grassy layers have the first of these
/// weights, and is whole from the second.
const VERGE: [f32; 2] = [0.3, 0.75];

crate::with_rules! {
    /// The grass, flowers and small stones on one layer. The bands and the noise are as in a layer, but with no
    /// `shore` it keeps to dry ground.
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case", deny_unknown_fields)]
    pub struct Grass {
        /// The terrain's layer, from 0, whose weight it follows.
        pub layer: usize,
        /// From 0 to 1, which is a thick meadow and the default. Sparse grass grows in tufts.
        pub density: Option<f32>,
        /// About how many metres long its blades are: 0.35 by default, and at most 1.5.
        pub length: Option<f32>,
        /// The blades' sRGB colour. By default they have the ground's.
        #[serde(default, deserialize_with = "crate::read_colour")]
        pub colour: Option<[u8; 3]>,
        /// From 0, the default, to 1, which is about ten to a square metre.
        pub flowers: Option<f32>,
        /// From 0, the default, to 1, which is about forty to a square metre.
        pub stones: Option<f32>,
    } + rules + {}
}

#[doc(hidden)]
impl Grass {
    /// In metres. The maps hold lengths as shares of it.
    pub const LONGEST: f32 = 1.5;

    /// Checks every value, given how many `layers` the terrain has.
    pub fn check(&self, layers: usize) -> Result<(), LayerError> {
        let need = |holds: bool, key, needs| if holds { Ok(()) } else { Err(LayerError { key, needs }) };
        need(self.layer < layers, "layer", "is past the terrain's last")?;
        for (key, share) in [("density", self.density), ("flowers", self.flowers), ("stones", self.stones)] {
            need(share.is_none_or(|share| (0.0..=1.0).contains(&share)), key, "must be from 0 to 1")?;
        }
        need((0.02..=Self::LONGEST).contains(&self.length()), "length", "must be from 0.02 to 1.5 metres")?;
        self.rules().check()
    }

    /// The same with `share` times as much of everything, as far as that goes.
    #[must_use]
    pub fn scaled(&self, share: f32) -> Self {
        let [density, flowers, stones] = (self.amounts() * share).min(Vec3::ONE).to_array().map(Some);
        Self { density, flowers, stones, ..self.clone() }
    }

    /// Of blades, flowers and stones.
    fn amounts(&self) -> Vec3 {
        Vec3::new(self.density.unwrap_or(1.0), self.flowers.unwrap_or(0.0), self.stones.unwrap_or(0.0))
    }

    fn length(&self) -> f32 {
        self.length.unwrap_or(0.35)
    }
}

/// What `shaders/objects/grass.wesl` reads. Colours are square roots of linear light.
pub struct GrassMaps {
    /// The amounts of blades, flowers and stones, and the blades' length.
    pub growth: Vec<[u8; 4]>,
    /// The ground's colour, and its normal's X.
    pub ground: Vec<[u8; 4]>,
    /// The blades' colour, and the normal's Z.
    pub blades: Vec<[u8; 4]>,
}

/// The sums at one texel, over every kind of grass.
#[derive(Clone, Copy, Default)]
struct Growth {
    amounts: Vec3,
    /// The weight of the layers that have blades.
    grassy: f32,
    /// The amount of blades and flowers, by which these two are weighted.
    plants: f32,
    length: f32,
    colour: Vec3,
}

impl Painter<'_> {
    /// The maps of these `kinds`. `swatches` has an entry for each layer.
    pub fn grass(&self, kinds: &[Grass], swatches: &[Swatch]) -> GrassMaps {
        let (colours, normals) = (self.colours(swatches), self.normals(true));
        let ground = Vec::from_iter(colours.iter().map(|&[red, green, blue, _]| linear([red, green, blue])));
        let mut sums = vec![Growth::default(); ground.len()];
        kinds.iter().for_each(|kind| self.grow(kind, &ground, &mut sums));

        let [lush, drifts] =
            [(LUSH_SIZE, 54), (DRIFT_SIZE, 55)].map(|(size, seed)| self.cropped(&self.noise(size, seed)));
        let growth = sums.iter().zip(lush).zip(drifts).map(|((sum, lush), drift)| {
            let verge = smooth((sum.grassy - VERGE[0]) / (VERGE[1] - VERGE[0]));
            let amounts = sum.amounts * Vec3::new(verge, verge * 2.0 * smooth(0.45 + 0.4 * drift), 1.0);
            let length = sum.length / sum.plants.max(1e-6) * (1.0 + 0.22 * lush.clamp(-2.0, 2.0));
            amounts.extend(length / Grass::LONGEST).to_array().map(to_byte)
        });
        let dry = self.cropped(&self.noise(DRY_SIZE, 56));
        let blades = sums.iter().zip(&ground).zip(&normals).zip(dry).map(|(((sum, &ground), normal), dry)| {
            let colour = if sum.plants > 1e-6 { sum.colour / sum.plants } else { ground };
            let [red, green, blue] =
                (colour * (1.0 + DRYNESS * dry.clamp(-1.5, 3.0))).to_array().map(|channel| to_byte(channel.sqrt()));
            [red, green, blue, normal[1]]
        });
        let ground = colours.iter().zip(&normals).map(|(&[red, green, blue, _], normal)| [red, green, blue, normal[0]]);
        GrassMaps { growth: growth.collect(), blades: blades.collect(), ground: ground.collect() }
    }

    fn grow(&self, kind: &Grass, ground: &[Vec3], sums: &mut [Growth]) {
        let Some(weights) = self.weight_of(kind.layer) else { return };
        let shore = kind.shore.or(Some(Band { above: Some(0.3), ..Band::default() }));
        let Some(cover) = self.cover_of(Rules { shore, ..kind.rules() }) else { return };
        let colour = kind.colour.map(|colour| Vec3::from(colour.map(srgb8_to_f32)));
        for (((sum, weight), cover), &ground) in sums.iter_mut().zip(weights).zip(cover).zip(ground) {
            let amounts = kind.amounts() * (weight * cover);
            sum.amounts += amounts;
            sum.grassy += if kind.amounts().truncate().max_element() > 0.0 { weight } else { 0.0 };
            let plants = amounts.x + amounts.y;
            sum.plants += plants;
            sum.length += kind.length() * plants;
            sum.colour += colour.unwrap_or(ground) * plants;
        }
    }
}

fn linear(roots: [u8; 3]) -> Vec3 {
    Vec3::from(roots.map(|root| (f32::from(root) / 255.0).powi(2)))
}

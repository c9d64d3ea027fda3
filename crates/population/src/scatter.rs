//! A rule for scattering, and where it puts things.
//!
//! Each square of a lattice offers one place, whose luck follows from the square and the seed alone. All the
//! arithmetic is exactly rounded, so a rule gives the same props everywhere, in whatever order it is asked.

use escarp_material::{Band, LayerError, Painter, Rules, Square, Strip, Surface};
use escarp_tiles::Area;
use fastrand::Rng;
use glam::{DVec2, FloatExt, Mat3, UVec2, Vec2, Vec3};

const HECTARE: f64 = 1e4;
/// A clearing's edge thins out over this share of its half width.
const FRINGE: f64 = 0.3;

escarp_material::with_rules! {
    /// Where to scatter a model. The bands and the noise are as in a layer, but with no `shore` it keeps to dry
    /// ground, and rules whose patches have the same size share them.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Scatter {
        /// Props to a hectare, where every rule holds.
        pub density: f32,
        /// Each gives other places. Rules with the same seed and density offer the same ones.
        pub seed: u64,
        /// The least and the greatest scale.
        pub scale: [f32; 2],
        /// The most that a prop leans, as a slope.
        pub lean: f32,
        /// The north-west and south-east corners that it keeps within.
        pub area: Option<[DVec2; 2]>,
        /// Metres from the eye at which its props have shrunk away. By default, 400 times the radius of each.
        pub draw_distance: Option<f32>,
    } + rules + {
        /// The terrain's layer, from 0, whose weight it follows.
        pub layer: Option<usize>,
        /// Where it puts nothing.
        pub clearings: Vec<Strip>,
    }
}

impl Default for Scatter {
    fn default() -> Self {
        let [height, relief, shore, slope, curvature] = [None; 5];
        Self {
            density: 10.0,
            seed: 0,
            scale: [0.8, 1.2],
            lean: 0.04,
            area: None,
            draw_distance: None,
            height,
            relief,
            shore,
            slope,
            curvature,
            noise: None,
            layer: None,
            clearings: Vec::new(),
        }
    }
}

/// What one square of the lattice offers.
pub(crate) struct Place {
    /// Its column and row.
    pub square: UVec2,
    pub at: DVec2,
    /// It is left bare within this many half widths of a clearing's middle.
    pub fringe: f64,
    /// It is left bare unless the cover is more than this.
    pub need: f32,
    /// The rest of its luck, which is drawn only if something grows there.
    rng: Rng,
}

/// How something grows in a place.
pub(crate) struct Growth {
    pub basis: Mat3,
    pub scale: f32,
    /// Which of the rule's models it is.
    pub choice: usize,
}

fn mix(mixed: u64, word: u32) -> u64 {
    Rng::with_seed(mixed).u64(..) ^ u64::from(word)
}

/// From 0 up to 1.
fn luck(rng: &mut Rng) -> f32 {
    rng.u32(..1 << 24) as f32 / (1 << 24) as f32
}

impl Scatter {
    /// Checks every value, given how many `layers` the terrain has.
    #[doc(hidden)]
    pub fn check(&self, layers: usize) -> Result<(), LayerError> {
        let need = |holds: bool, key, needs| if holds { Ok(()) } else { Err(LayerError { key, needs }) };
        let ([least, most], is_place) = (self.scale, |at: &DVec2| at.abs().cmple(DVec2::splat(1e12)).all());
        need((1e-4..=1e6).contains(&self.density), "density", "must be from 0.0001 to 1000000 to a hectare")?;
        need(1e-3 <= least && least <= most && most <= 1e3, "scale", "must be in order, and from 0.001 to 1000")?;
        need((0.0..=1.0).contains(&self.lean), "lean", "must be from 0 to 1")?;
        let is_area = |[min, max]: [DVec2; 2]| is_place(&min) && is_place(&max) && min.cmplt(max).all();
        need(self.area.is_none_or(is_area), "area", "needs a north-west corner and then a south-east one")?;
        let is_distance = |metres| (1.0..=1e6).contains(&metres);
        need(self.draw_distance.is_none_or(is_distance), "draw-distance", "must be from 1 to 1000000 metres")?;
        need(self.layer.is_none_or(|layer| layer < layers), "layer", "is past the terrain's last")?;
        need(self.clearings.iter().all(Strip::is_valid), "clearings", Strip::NEEDS)?;
        self.rules().check()
    }

    /// Metres between the lattice's squares.
    pub(crate) fn spacing(&self) -> f64 {
        (HECTARE / f64::from(self.density)).sqrt()
    }

    /// A hash of all that decides which places it offers.
    pub(crate) fn lattice(&self) -> u16 {
        Rng::with_seed(mix(self.seed, self.density.to_bits())).u64(..) as u16
    }

    /// Whether it puts nothing in water.
    pub(crate) fn keeps_dry(&self) -> bool {
        self.shore.is_none_or(|band| band.above.is_some_and(|above| above > 0.0))
    }

    /// How far the rule holds at each texel. `None` if nowhere.
    pub(crate) fn cover(&self, surface: &Surface, square: Square) -> Option<Vec<f32>> {
        let painter = Painter::new(surface, square);
        let shore = self.shore.or(Some(Band { above: Some(0.5), ..Band::default() }));
        let mut cover = painter.cover_of(Rules { shore, ..self.rules() })?;
        if let Some(layer) = self.layer {
            cover.iter_mut().zip(painter.weight_of(layer)?).for_each(|(cover, weight)| *cover *= weight);
        }
        Some(cover)
    }

    /// The places of the squares that reach into a rectangle.
    pub(crate) fn places(&self, bounds: [DVec2; 2]) -> impl Iterator<Item = Place> {
        let spacing = self.spacing();
        let [first, last] = bounds.map(|corner| (corner / spacing).as_uvec2());
        Area { first, last }.iter().map(move |square| self.place(square, spacing))
    }

    #[inline]
    pub(crate) fn place(&self, square: UVec2, spacing: f64) -> Place {
        let mut rng = Rng::with_seed(Rng::with_seed(mix(mix(self.seed, square.x), square.y)).u64(..));
        let [x, z, fringe, need] = [(); 4].map(|()| luck(&mut rng));
        let at = (square.as_dvec2() + Vec2::new(x, z).as_dvec2() * 0.9) * spacing;
        Place { square, at, fringe: 1.0 + FRINGE * f64::from(fringe), need, rng }
    }

    /// Given how many `models` there are to choose among.
    pub(crate) fn growth(&self, place: &Place, models: usize) -> Growth {
        let rng = &mut place.rng.clone();
        let scale = self.scale[0].lerp(self.scale[1], luck(rng));
        let [x, z, east, south] = [(); 4].map(|()| 2.0 * luck(rng) - 1.0);
        let up = Vec3::new(x * self.lean, 1.0, z * self.lean).normalize();
        let right = up.cross(Vec3::new(east, 0.0, south)).normalize_or(Vec3::X);
        // Some are squat and some slender.
        let girth = 0.88 + 0.24 * luck(rng);
        let basis = Mat3::from_cols(right * girth, up, right.cross(up) * girth) * scale;
        Growth { basis, scale, choice: rng.u32(..models as u32) as usize }
    }
}

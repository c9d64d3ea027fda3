//! A rule for scattering, and where it puts things.
//!
//! Each square of a lattice offers one place, whose luck follows from the square and the seed alone. All the
//! arithmetic is exactly rounded, so a rule gives the same props everywhere, in whatever order it is asked.

use escarp_material::{Band, LayerError, Painter, Rules, Square, Strip, Surface};
use fastrand::Rng;
use glam::{DVec2, FloatExt, Mat3, Vec2, Vec3};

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

/// Where a rule puts a prop.
pub(crate) struct Place {
    pub at: DVec2,
    pub basis: Mat3,
    pub scale: f32,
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

    /// How far the rule holds at each texel. `None` if nowhere.
    fn cover(&self, surface: &Surface, square: Square) -> Option<Vec<f32>> {
        let painter = Painter::new(surface, square);
        let shore = self.shore.or(Some(Band { above: Some(0.5), ..Band::default() }));
        let mut cover = painter.cover_of(Rules { shore, ..self.rules() })?;
        if let Some(layer) = self.layer {
            cover.iter_mut().zip(painter.weight_of(layer)?).for_each(|(cover, weight)| *cover *= weight);
        }
        Some(cover)
    }

    /// The places within `square`.
    pub(crate) fn places(&self, surface: &Surface, square: Square) -> Vec<Place> {
        let Some(cover) = self.cover(surface, square) else { return Vec::new() };
        let (texel, spacing, side) = (square.texel(surface.pyramid.cell()), self.spacing(), square.side as i32);
        let [min, max] = [square.origin, square.origin + side].map(|corner| corner.as_dvec2() * texel);
        let [least, most] = self.area.unwrap_or([DVec2::ZERO, DVec2::INFINITY]);
        let (min, max) = (min.max(least), max.min(most).min(surface.pyramid.extent()));
        let stretches: Vec<_> = self.clearings.iter().flat_map(|clearing| clearing.stretches(min, max)).collect();

        let offer = |column: u64, row: u64| {
            let mixed = [column, row].iter().fold(self.seed, |mixed, word| Rng::with_seed(mixed).u64(..) ^ word);
            let mut rng = Rng::with_seed(Rng::with_seed(mixed).u64(..));
            let mut luck = || rng.u32(..1 << 24) as f32 / (1 << 24) as f32;
            let at = (DVec2::new(column as f64, row as f64) + Vec2::new(luck(), luck()).as_dvec2() * 0.9) * spacing;
            if !(at.cmpge(min).all() && at.cmplt(max).all()) {
                return None;
            }
            let within = ((at / texel).as_ivec2() - square.origin).map(|texel| texel.clamp(0, side - 1));
            let (chance, fringe) = (cover[(within.y * side + within.x) as usize], 1.0 + FRINGE * f64::from(luck()));
            if luck() >= chance || stretches.iter().any(|stretch| stretch.aside(at) < fringe) {
                return None;
            }
            let scale = self.scale[0].lerp(self.scale[1], luck());
            let [x, z, east, south] = [(); 4].map(|()| 2.0 * luck() - 1.0);
            let up = Vec3::new(x * self.lean, 1.0, z * self.lean).normalize();
            let right = up.cross(Vec3::new(east, 0.0, south)).normalize_or(Vec3::X);
            // Some are squat and some slender.
            let girth = 0.88 + 0.24 * luck();
            Some(Place { at, basis: Mat3::from_cols(right * girth, up, right.cross(up) * girth) * scale, scale })
        };
        let [first, last] = [min, max].map(|corner| (corner / spacing).as_u64vec2());
        let squares = (first.y..=last.y).flat_map(|row| (first.x..=last.x).map(move |column| (column, row)));
        squares.filter_map(|(column, row)| offer(column, row)).collect()
    }
}

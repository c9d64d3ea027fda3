//! A population's grass, which has no objects: the renderer makes it from the layers' weights.

use std::sync::Arc;

use escarp_material::Grass;
use glam::{DAffine2, DMat2, DVec2, Vec3Swizzles};

use crate::prop::ground_at;
use crate::{Error, Population, Prop};

/// In metres: how far off a floor is looked for, and how far over the ground it may be.
const FLOOR_REACH: f64 = 40.0;
const HIGHEST_FLOOR: f64 = 1.0;

impl Population {
    /// Replaces its grass. Only full shading draws any.
    pub fn set_grass(&mut self, grass: impl IntoIterator<Item = Grass>) -> Result<(), Error> {
        let grass: Arc<[Grass]> = grass.into_iter().collect();
        grass.iter().try_for_each(|kind| kind.check(self.surface.layers.len()))?;
        self.grass = grass;
        Ok(())
    }

    /// Each kind of grass.
    pub fn grass(&self) -> &Arc<[Grass]> {
        &self.grass
    }

    /// What takes the floor of the building that is nearest to an `eye` to the square from −1 to 1. No grass grows
    /// there. That in other buildings is behind their walls.
    #[doc(hidden)]
    pub fn nearest_floor(&self, eye: DVec2) -> Option<DAffine2> {
        let pyramid = self.census.pyramid();
        let floor = |prop: Prop| {
            let [min, max] = self.census.kinds[prop.model.index()].floor?.map(|corner| corner.as_dvec2());
            let height = prop.position.y + prop.footing.under(prop.position, pyramid);
            let axes = DMat2::from_cols(prop.basis.x_axis.xz().as_dvec2(), prop.basis.z_axis.xz().as_dvec2());
            let from_square = DAffine2::from_mat2_translation(axes, prop.position.xz())
                * DAffine2::from_scale_angle_translation((max - min) / 2.0, 0.0, min.midpoint(max));
            let to_square = from_square.inverse();
            let nearest =
                from_square.transform_point2(to_square.transform_point2(eye).max(-DVec2::ONE).min(DVec2::ONE));
            let is_on_ground = height - ground_at(pyramid, prop.position.xz()) < HIGHEST_FLOOR;
            (is_on_ground && to_square.is_finite()).then_some((nearest.distance(eye), to_square))
        };
        let floors =
            self.census.fixtures_in([eye - FLOOR_REACH, eye + FLOOR_REACH]).filter_map(|(_, prop)| floor(prop));
        floors.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, to_square)| to_square)
    }
}

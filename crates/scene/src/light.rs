//! Lights, and the space that they reach.

use glam::{DVec3, Vec3};

use crate::shape::{MAX_COORDINATE, check_position};
use crate::{Box3, Error, Sphere};

pub(crate) const MIN_RANGE: f64 = 1e-3;
pub(crate) const MAX_CONE_DEGREES: f32 = 85.0;
pub(crate) const MAX_SHADOW_SIZE: u32 = 16384;

/// A point or spot light. Its colour and fall-off are the renderer's business.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    /// Where it is.
    pub position: DVec3,
    /// It lights nothing farther off than this many metres.
    pub range: f64,
    /// Makes it a spot light.
    pub cone: Option<Cone>,
    /// Makes it cast shadows.
    pub shadow: Option<Shadow>,
    /// It is drawn only while the camera is inside this.
    pub camera_box: Option<Box3>,
    /// Whether it stays on while the sun is up, as a cave's lamp does and a street lamp does not.
    pub shines_by_day: bool,
    /// What triggers call it. Lights may share a name.
    pub name: String,
    /// The game's own.
    pub tag: u32,
}

/// What a spot light lights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// Its axis, of any length.
    pub direction: Vec3,
    /// Radians from the axis to where the light ends, up to 85°.
    pub angle: f32,
}

/// A light's shadow maps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shadow {
    /// Texels along the side of each face.
    pub size: u32,
    /// How many texels a look-up may stray by, through filtering and bias. Each face's view is widened by this much
    /// all round, so that look-ups stay on it.
    pub border: u32,
}

impl Default for Shadow {
    fn default() -> Self {
        Self { size: 512, border: 4 }
    }
}

/// A volume that hides lights while the camera is inside it.
#[derive(Clone, Debug, PartialEq)]
pub struct Trigger {
    /// Where it is.
    pub volume: Box3,
    /// The names of the lights.
    pub hides: Vec<String>,
}

impl Light {
    /// A point light with no shadows.
    pub fn point(position: DVec3, range: f64) -> Self {
        Self {
            position,
            range,
            cone: None,
            shadow: None,
            camera_box: None,
            shines_by_day: true,
            name: String::new(),
            tag: 0,
        }
    }

    /// The box around its range and its cone.
    pub fn range_box(&self) -> Box3 {
        Reach::of(self).bounds
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        check_position(self.position)?;
        self.camera_box.map(Box3::checked).transpose()?;
        let angles = 0.01_f32.to_radians()..=MAX_CONE_DEGREES.to_radians();
        let is_cone = |cone: Cone| cone.direction.try_normalize().is_some() && angles.contains(&cone.angle);
        let is_map = |map: Shadow| (8..=MAX_SHADOW_SIZE).contains(&map.size) && map.border <= map.size / 4;
        match self {
            _ if !(MIN_RANGE..=MAX_COORDINATE).contains(&self.range) => Err(Error::Range(self.range)),
            _ if !self.cone.is_none_or(is_cone) => Err(Error::Cone),
            _ if !self.shadow.is_none_or(is_map) => Err(Error::Shadow),
            _ => Ok(self),
        }
    }
}

/// The space within a light's range and cone.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    pub bounds: Box3,
    position: DVec3,
    range: f64,
    /// Its unit axis, and the sine and cosine of its angle.
    cone: Option<(DVec3, (f64, f64))>,
}

impl Reach {
    pub fn of(&Light { position, range, cone, .. }: &Light) -> Self {
        let cone = cone.map(|cone| (cone.direction.as_dvec3().normalize(), f64::from(cone.angle).sin_cos()));
        // How far a cone goes along an axis, given the cosine of the angle between them.
        let along = |toward: f64| match cone {
            Some((_, (sin, cos))) if toward < cos => (toward * cos + sine(toward) * sin).max(0.0) * range,
            _ => range,
        };
        let axis = cone.map_or(DVec3::ZERO, |(axis, _)| axis);
        let bounds = Box3 { min: position - (-axis).map(along), max: position + axis.map(along) };
        Self { bounds, position, range, cone }
    }

    /// A box around the part of `bounds` that it reaches.
    pub fn clip(&self, bounds: Box3) -> Option<Box3> {
        let bounds = bounds.overlap(self.bounds)?;
        let gap = bounds.gap(self.position);
        let spare = Some(self.range.powi(2) - gap.length_squared()).filter(|&spare| spare >= 0.0)?;
        let half = (gap * gap + spare).map(f64::sqrt);
        let bounds = bounds.overlap(Box3 { min: self.position - half, max: self.position + half })?;
        let Some((axis, (sin, cos))) = self.cone else { return Some(bounds) };

        // Only the length of cone between two discs is level with the box.
        let (middle, reach) = (axis.dot(bounds.centre() - self.position), axis.abs().dot(bounds.half_size()));
        let [near, far] = [middle - reach, middle + reach].map(|depth| {
            let (centre, half) = (self.position + axis * depth.max(0.0), axis.map(sine) * depth.max(0.0) * sin / cos);
            Box3 { min: centre - half, max: centre + half }
        });
        let bounds = bounds.overlap(near.union(far))?;
        self.touches(Sphere { centre: bounds.centre(), radius: bounds.half_size().length() }).then_some(bounds)
    }

    /// A box around the part of `sphere` that it reaches.
    pub fn clip_sphere(&self, sphere: Sphere) -> Option<Box3> {
        self.touches(sphere).then(|| self.clip(sphere.bounds()))?
    }

    pub fn is_in_range(&self, bounds: Box3) -> bool {
        bounds.gap(self.position).length_squared() <= self.range.powi(2)
    }

    fn touches(&self, Sphere { centre, radius }: Sphere) -> bool {
        let toward = centre - self.position;
        toward.length_squared() <= (self.range + radius).powi(2)
            && self.cone.is_none_or(|(axis, (sin, cos))| {
                let (depth, aside) = (toward.dot(axis), toward.cross(axis).length());
                let is_behind = depth * cos + aside * sin < 0.0;
                radius >= if is_behind { toward.length() } else { aside * cos - depth * sin }
            })
    }
}

fn sine(cosine: f64) -> f64 {
    (1.0 - cosine * cosine).max(0.0).sqrt()
}

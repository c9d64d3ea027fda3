//! A camera and its viewport.

use glam::camera::rh::{proj::directx, view::look_to_quat};
use glam::{DVec3, Mat4, Quat, UVec2, Vec2, Vec3};

const MAX_COORDINATE: f64 = 1e12;

/// Why a camera is not usable.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ViewError {
    /// The eye or the target is NaN, infinite or absurdly far off.
    #[error("the eye and the target must be finite, and within {MAX_COORDINATE:e} m of the origin")]
    Position,
    /// There is no direction to look in.
    #[error("the eye and the target are the same point")]
    NoDirection,
    /// The field of view, here in degrees, is out of range.
    #[error("the field of view must be from 0.01 to 170 degrees, not {0}")]
    FieldOfView(f32),
    /// The viewport has no pixels.
    #[error("the picture's width and height must be at least 1")]
    NoPixels,
}

/// A perspective camera. The world is right-handed and in metres, with Y up and north at −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where the camera is.
    pub eye: DVec3,
    /// Turns a camera that looks north, level and upright, into this one.
    pub rotation: Quat,
    /// The vertical field of view, in radians.
    pub fov_y: f32,
    /// The viewport, in pixels.
    pub size: UVec2,
    /// Metres to the near plane. There is no far plane.
    pub near: f32,
}

impl View {
    /// An upright camera with its near plane at 10 cm. Looking straight up or down, it has east on its right.
    pub fn look_at(eye: DVec3, target: DVec3, fov_y: f32, size: UVec2) -> Result<Self, ViewError> {
        if ![eye, target].iter().all(|point| point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()) {
            return Err(ViewError::Position);
        }
        if !(0.01_f32.to_radians()..=170_f32.to_radians()).contains(&fov_y) {
            return Err(ViewError::FieldOfView(fov_y.to_degrees()));
        }
        if size.min_element() == 0 {
            return Err(ViewError::NoPixels);
        }
        let forward = (target - eye).try_normalize().ok_or(ViewError::NoDirection)?;
        let up = forward.cross(DVec3::Y).try_normalize().unwrap_or(DVec3::X).cross(forward);
        let rotation = look_to_quat(forward.as_vec3(), up.as_vec3()).inverse();
        Ok(Self { eye, rotation, fov_y, size, near: 0.1 })
    }

    /// The direction that the camera looks in.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The focal length in pixels.
    pub fn focal_length(&self) -> f32 {
        self.size.y as f32 / 2.0 / (self.fov_y / 2.0).tan()
    }

    /// How far the viewport reaches right and up from its centre, one metre from the eye.
    pub fn half_extent(&self) -> Vec2 {
        self.size.as_vec2() / 2.0 / self.focal_length()
    }

    /// From positions relative to the eye to clip space, with depth 1 at the near plane and 0 at infinity.
    pub fn clip_from_relative(&self) -> Mat4 {
        let aspect = self.size.x as f32 / self.size.y as f32;
        directx::perspective_infinite_reverse(self.fov_y, aspect, self.near) * Mat4::from_quat(self.rotation.inverse())
    }

    /// The most pixels that a radian spans within `margin` pixels of the viewport, which is at its corners.
    pub(crate) fn pixels_per_radian(&self, margin: f32) -> f32 {
        let (focal, corner) = (self.focal_length(), self.size.as_vec2().length() / 2.0 + margin);
        focal + corner * corner / focal
    }
}

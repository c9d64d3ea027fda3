//! A camera and its viewport.

use glam::camera::rh::{proj::directx, view::look_to_quat};
use glam::{DMat4, DVec3, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

const MAX_COORDINATE: f64 = 1e12;

/// Why a camera is not usable.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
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
    /// The view matrix stretches or shears.
    #[error("the view matrix may only move, turn and mirror")]
    NotRigid,
    /// The projection is neither perspective nor orthographic.
    #[error("the projection must be a perspective or an orthographic one, with no view matrix multiplied into it")]
    Projection,
}

/// A camera. The world is right-handed and in metres, with Y up and north at −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where the camera is.
    pub eye: DVec3,
    /// The camera's right, up and backward.
    pub basis: Mat3,
    /// From the camera's own space to clip space, where depth runs from 0 to 1 in either direction.
    pub projection: Mat4,
    /// The viewport, in pixels.
    pub size: UVec2,
    /// Pixels by which to shift the picture right and down, for temporal anti-aliasing.
    pub jitter: Vec2,
}

impl View {
    /// An upright perspective camera. `fov_y` is in radians. Depth is reversed: 1 at 10 cm, and 0 at infinity.
    /// Looking straight up or down, it has east on its right.
    pub fn look_at(eye: DVec3, target: DVec3, fov_y: f32, size: UVec2) -> Result<Self, ViewError> {
        if !(is_reasonable(eye) && is_reasonable(target)) {
            return Err(ViewError::Position);
        }
        if !(0.01_f32.to_radians()..=170_f32.to_radians()).contains(&fov_y) {
            return Err(ViewError::FieldOfView(fov_y.to_degrees()));
        }
        let forward = (target - eye).try_normalize().ok_or(ViewError::NoDirection)?;
        let up = forward.cross(DVec3::Y).try_normalize().unwrap_or(DVec3::X).cross(forward);
        let basis = Mat3::from_quat(look_to_quat(forward.as_vec3(), up.as_vec3()).inverse());
        let projection = directx::perspective_infinite_reverse(fov_y, size.x as f32 / size.y as f32, 0.1);
        Self { eye, basis, projection, size, jitter: Vec2::ZERO }.checked()
    }

    /// From a game's own matrices. The projection may be perspective or orthographic, off-centre or oblique, with
    /// standard or reversed depth. An orthographic camera looks along its −Z.
    pub fn from_matrices(view_from_world: DMat4, clip_from_view: Mat4, size: UVec2) -> Result<Self, ViewError> {
        if !(view_from_world.is_finite() && view_from_world.determinant().abs() > 0.5) {
            return Err(ViewError::NotRigid);
        }
        let world_from_view = view_from_world.inverse();
        // A left-handed perspective camera is a right-handed one with its Z turned round.
        let turn = Mat4::from_scale(Vec3::new(1.0, 1.0, if clip_from_view.z_axis.w > 0.0 { -1.0 } else { 1.0 }));
        let (basis, projection) = (Mat3::from_mat4(world_from_view.as_mat4() * turn), clip_from_view * turn);
        Self { eye: world_from_view.w_axis.truncate(), basis, projection, size, jitter: Vec2::ZERO }.checked()
    }

    /// Itself, if it can be drawn from. Nothing is selected for a view that cannot.
    pub fn checked(self) -> Result<Self, ViewError> {
        let (projection, scale) = (self.projection, self.scale());
        let kind = if self.is_orthographic() { Vec4::W } else { Vec4::NEG_Z };
        let is_aligned = projection.x_axis.y == 0.0 && projection.y_axis.x == 0.0;
        let is_known = projection.is_finite() && is_aligned && projection.row(3).abs_diff_eq(kind, 1e-6);
        match self {
            _ if self.size.min_element() == 0 => Err(ViewError::NoPixels),
            _ if !(is_reasonable(self.eye) && self.jitter.is_finite()) => Err(ViewError::Position),
            _ if !(self.basis * self.basis.transpose()).abs_diff_eq(Mat3::IDENTITY, 1e-3) => Err(ViewError::NotRigid),
            _ if !(is_known && scale.abs().min_element() > 1e-12) => Err(ViewError::Projection),
            _ => Ok(self),
        }
    }

    /// The direction that the camera looks in.
    pub fn forward(&self) -> Vec3 {
        -self.basis.z_axis
    }

    /// Whether its rays are parallel.
    pub fn is_orthographic(&self) -> bool {
        self.projection.z_axis.w == 0.0
    }

    /// Whether nearer things have greater depths, so that the depth buffer is cleared to 0.
    pub fn is_reversed(&self) -> bool {
        0.0 < if self.is_orthographic() { self.projection.z_axis.z } else { self.projection.w_axis.z }
    }

    /// Whether triangles wind the other way round in its picture.
    #[doc(hidden)]
    pub fn is_mirrored(&self) -> bool {
        self.basis.determinant() * self.scale().element_product() < 0.0
    }

    /// The pixels that a metre spans: one metre from the eye, or anywhere if the view is orthographic.
    pub fn focal_length(&self) -> f32 {
        (self.scale().abs() * self.size.as_vec2() / 2.0).max_element()
    }

    /// The farthest that a perspective viewport reaches to the side and up or down, one metre from the eye.
    #[doc(hidden)]
    pub fn half_extent(&self) -> Vec2 {
        (1.0 + self.projection.z_axis.xy().abs()) / self.scale().abs()
    }

    /// Metres to the near plane of a perspective view. `None` if it has no such plane square to its axis.
    pub fn near(&self) -> Option<f32> {
        let depth = self.projection.row(2);
        let near = depth.w / (depth.z + f32::from(self.is_reversed()));
        (!self.is_orthographic() && depth.xy() == Vec2::ZERO && near > 0.0).then_some(near)
    }

    /// The same with its near plane at `near` metres, if it is a view like those of [`Self::look_at`].
    #[must_use]
    pub fn with_near(mut self, near: f32) -> Self {
        if self.near().is_some() && self.is_reversed() && self.projection.z_axis.z == 0.0 {
            self.projection.w_axis.z = near;
        }
        self
    }

    /// From positions relative to the eye to clip space, with no jitter.
    pub fn clip_from_relative(&self) -> Mat4 {
        self.projection * Mat4::from_mat3(self.basis.transpose())
    }

    /// The most pixels that a radian spans within `margin` pixels of a perspective viewport, which is at a corner.
    pub(crate) fn pixels_per_radian(&self, margin: f32) -> f32 {
        let shorter_focal = (self.scale().abs() * self.size.as_vec2() / 2.0).min_element();
        let corner = self.half_extent().length() + margin / shorter_focal;
        self.focal_length() * (1.0 + corner * corner)
    }

    fn scale(&self) -> Vec2 {
        Vec2::new(self.projection.x_axis.x, self.projection.y_axis.y)
    }
}

fn is_reasonable(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()
}

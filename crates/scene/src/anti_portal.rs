//! Convex occluders.

use escarp_quadtree::View;
use glam::{DAffine3, DVec2, DVec3, DVec4, Vec4Swizzles};

use crate::shape::check_position;
use crate::{Box3, Error};

pub(crate) const MAX_POINTS: usize = 64;
/// As a share of an anti-portal's size: how far off a face a point may be, and still count as on it.
const FLATNESS: f64 = 1e-6;

/// A convex shape that hides whatever is wholly behind it or inside it. Keep it within something solid that is drawn.
#[doc(alias = "occluder")]
#[derive(Clone, Debug, PartialEq)]
pub struct AntiPortal {
    points: Vec<DVec3>,
    bounds: Box3,
    /// Facing outward, and measured from the first point.
    faces: Vec<DVec4>,
}

impl AntiPortal {
    /// The convex hull of up to 64 points, which may all lie in one plane.
    pub fn new(points: impl IntoIterator<Item = DVec3>) -> Result<Self, Error> {
        let points = points.into_iter().take(MAX_POINTS + 1).map(check_position).collect::<Result<Vec<_>, _>>()?;
        let faces = if points.len() <= MAX_POINTS { hull_faces(&points) } else { Vec::new() };
        let bounds = Box3::around(points.iter().copied());
        if faces.is_empty() { Err(Error::AntiPortal) } else { Ok(Self { points, bounds, faces }) }
    }

    /// A box, after `transform`.
    pub fn from_box(bounds: Box3, transform: DAffine3) -> Result<Self, Error> {
        Self::new(bounds.checked()?.corners().map(|corner| transform.transform_point3(corner)))
    }

    /// The points that it was made from.
    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    pub(crate) fn bounds(&self) -> Box3 {
        self.bounds
    }

    /// Adds the planes around all that it hides from `view`. They face inward, and are measured from the eye.
    /// `None` if it hides nothing. `outline` is scratch space.
    pub(crate) fn cast(&self, view: &View, planes: &mut Vec<DVec4>, outline: &mut Outline) -> Option<()> {
        let (points, first) = (self.points.iter().map(|point| point - view.eye), self.points[0] - view.eye);
        let (forward, is_parallel) = (view.forward().as_dvec3(), view.is_orthographic());
        // In homogeneous coordinates, the eye of an orthographic view is infinitely far behind it.
        let eye = if is_parallel { (-forward).extend(0.0) } else { DVec4::W };
        let faces = self.faces.iter().map(|face| face.with_w(face.w - face.xyz().dot(first)));
        let front = faces.filter(|face| face.dot(eye) > 0.0);
        let squarest = front.clone().max_by(|a, b| a.dot(eye).total_cmp(&b.dot(eye)))?;
        let size = self.bounds.half_size().length();
        let clearance = squarest.dot(eye);
        let near_reach = view.near().map(|near| f64::from(near * view.half_extent().extend(1.0).length()));
        let is_unclipped = near_reach.is_some_and(|reach| clearance > reach)
            || points.clone().all(|point| is_past_near_plane(view, point));
        if !is_unclipped || clearance < FLATNESS * if is_parallel { 1.0 } else { size } {
            return None;
        }

        // Every point is beyond the plane of a front face, so all can be projected along its normal.
        let axis = if is_parallel { forward.normalize() } else { -squarest.xyz() };
        let (across, up) = axis.any_orthonormal_pair();
        let depth = |point: DVec3| if is_parallel { 1.0 } else { point.dot(axis) };
        let corners = outline.of(points.map(|point| DVec2::new(point.dot(across), point.dot(up)) / depth(point)))?;
        planes.extend(front.map(|face| -face));
        planes.extend(corners.windows(2).map(|edge| {
            let inward = (edge[1] - edge[0]).perp();
            let (normal, offset) = (across * inward.x + up * inward.y, -inward.dot(edge[0]));
            let plane = if is_parallel { normal.extend(offset) } else { (normal + axis * offset).extend(0.0) };
            plane / plane.xyz().length()
        }));
        Some(())
    }
}

fn is_past_near_plane(view: &View, from_eye: DVec3) -> bool {
    let clip = view.clip_from_relative().as_dmat4() * from_eye.extend(1.0);
    clip.w > 0.0 && if view.is_reversed() { clip.z < clip.w } else { clip.z > 0.0 }
}

/// The planes through three points that have all the others on one side. One too many can only hide less.
fn hull_faces(points: &[DVec3]) -> Vec<DVec4> {
    let points: Vec<_> = points.iter().map(|point| point - points[0]).collect();
    let tolerance = FLATNESS * Box3::around(points.iter().copied()).half_size().length();
    let triples = (0..points.len()).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    let mut faces: Vec<DVec4> = Vec::new();
    for [a, b, c] in triples.map(|triple| triple.map(|index| points[index])) {
        let across = (b - a).cross(c - a);
        if across.length() <= tolerance * tolerance {
            continue;
        }
        for normal in [across.normalize(), -across.normalize()] {
            let face = normal.extend(-normal.dot(a));
            let is_known = || faces.iter().any(|known| known.xyz().abs_diff_eq(normal, 1e-12));
            if points.iter().all(|point| face.dot(point.extend(1.0)) <= tolerance) && !is_known() {
                faces.push(face);
            }
        }
    }
    faces
}

/// Room to work out convex outlines in.
#[derive(Default)]
pub(crate) struct Outline {
    sorted: Vec<DVec2>,
    corners: Vec<DVec2>,
}

impl Outline {
    /// By Andrew's monotone chain. It runs anticlockwise, and ends where it began. `None` if it has no area.
    fn of(&mut self, points: impl Iterator<Item = DVec2>) -> Option<&[DVec2]> {
        let Self { sorted, corners } = self;
        sorted.clear();
        sorted.extend(points);
        sorted.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        corners.clear();
        let mut fixed = 0;
        for (index, &point) in sorted.iter().chain(sorted.iter().rev().skip(1)).enumerate() {
            if index == sorted.len() {
                fixed = corners.len() - 1;
            }
            while matches!(corners[fixed..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                corners.pop();
            }
            corners.push(point);
        }
        (corners.len() > 3).then_some(corners)
    }
}

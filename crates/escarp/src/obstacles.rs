//! Keeps a walker out of walls and trunks with no physics engine: a circle is pushed out of their sections, in short steps.

use std::collections::HashMap;
use std::sync::Arc;

use escarp_models::Model;
use escarp_population::Population;
use escarp_scene::{Box3, ObjectList};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use crate::Terrain;
use crate::solid::Solid;

/// The walker's radius, which keeps a near plane out of a wall, and the heights between which it bumps into things.
const RADIUS: f64 = 0.35;
const BODY: [f64; 2] = [0.45, 1.85];
/// In metres. A step is too short to cross a wall, and a longer stride is cut short.
const STEP: f64 = RADIUS / 3.0;
const LONGEST_STRIDE: f64 = 100.0;
/// Enough to settle into a corner.
const PUSHES: usize = 4;

/// Stops a walker at the walls, rocks and trunks of a population. It remembers their models' shapes.
#[derive(Clone, Debug, Default)]
pub struct Obstacles {
    /// By the index of their models, which tell whether the population is still the same.
    solids: HashMap<usize, (Arc<Model>, Solid)>,
    nearby: ObjectList,
}

/// From above, all within `radius` of a line.
struct Barrier {
    ends: [DVec2; 2],
    radius: f64,
}

impl Obstacles {
    /// Where someone who walks on the ground `from` one `(x, z)` `to` another ends up, sliding along what is in the way.
    /// It goes by the props of the population's last [update](Population::update), and for at most 100 m.
    pub fn slide(&mut self, population: &Population, terrain: &Terrain, from: DVec2, to: DVec2) -> DVec2 {
        let (corner, stride) = (terrain.position(), (to - from).clamp_length_max(LONGEST_STRIDE));
        let steps = (stride.length() / STEP).ceil();
        (0..steps as usize).fold(from, |at, _| {
            let feet = DVec3::new(at.x, terrain.floor_at(at), at.y) - corner;
            at + step_among(&self.barriers_around(population, feet), stride / steps)
        })
    }

    /// Relative to `feet`, which are in the terrain's own space.
    fn barriers_around(&mut self, population: &Population, feet: DVec3) -> Vec<Barrier> {
        let [min, max] = [-1.0, 1.0].map(|way| DVec3::new(way, 0.0, way) * 2.0 * RADIUS);
        let reach = Box3 { min: min.with_y(BODY[0]), max: max.with_y(BODY[1]) };
        population.scene().objects_in(Box3 { min: feet + reach.min, max: feet + reach.max }, &mut self.nearby);
        let mut barriers = Vec::new();
        for (prop, datum) in self.nearby.iter(population.scene()).filter_map(|it| population.prop(it.id)) {
            let (model, _) = &population.models()[prop.model.index()];
            if !self.solids.get(&prop.model.index()).is_some_and(|(known, _)| Arc::ptr_eq(known, model)) {
                self.solids.insert(prop.model.index(), (model.clone(), Solid::of(model)));
            }
            let place = DAffine3::from_mat3_translation(prop.basis.as_dmat3(), prop.position + DVec3::Y * datum - feet);
            add_barriers(&self.solids[&prop.model.index()].1, place, reach, &mut barriers);
        }
        barriers
    }
}

/// Adds those of a `solid` in its `place` that come within `reach`.
fn add_barriers(solid: &Solid, place: DAffine3, reach: Box3, barriers: &mut Vec<Barrier>) {
    match solid {
        Solid::Nothing => {}
        &Solid::Trunk { foot, radius, height } => {
            let axis = [foot, foot.with_y(foot.y + height)].map(|end| place.transform_point3(end.as_dvec3()));
            let radius = f64::from(radius) * place.x_axis.length().max(place.z_axis.length());
            barriers.extend(section(&axis, radius));
        }
        Solid::Mesh { vertices, triangles } => {
            let vertices = Vec::from_iter(vertices.iter().map(|vertex| place.transform_point3(vertex.as_dvec3())));
            for corners in triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize])) {
                let Box3 { min, max } = Box3::around(corners);
                if min.cmple(reach.max).all() && max.cmpge(reach.min).all() {
                    barriers.extend(section(&corners, 0.0));
                }
            }
        }
    }
}

/// The sides of the part of a convex `polygon` that is level with the body, by Sutherland and Hodgman's clipping.
fn section(polygon: &[DVec3], radius: f64) -> Vec<Barrier> {
    let clip = |polygon: &[DVec3], height: f64, way: f64| {
        let is_kept = move |point: DVec3| (point.y - height) * way >= 0.0;
        let kept = sides(polygon).flat_map(|[from, to]| {
            let crossing = (is_kept(from) != is_kept(to)).then(|| from.lerp(to, (height - from.y) / (to.y - from.y)));
            [is_kept(from).then_some(from), crossing]
        });
        Vec::from_iter(kept.flatten())
    };
    let level = clip(&clip(polygon, BODY[0], 1.0), BODY[1], -1.0);
    sides(&level).map(|ends| Barrier { ends: ends.map(Vec3Swizzles::xz), radius }).collect()
}

fn sides(polygon: &[DVec3]) -> impl Iterator<Item = [DVec3; 2]> {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// What becomes of a `step` from the origin.
fn step_among(barriers: &[Barrier], step: DVec2) -> DVec2 {
    let deepest_push = |at: DVec2| {
        let pushes = barriers.iter().map(|barrier| barrier.push_on(at));
        pushes.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    };
    let end = (0..PUSHES).fold(step, |at, _| at + deepest_push(at).clamp_length_max(STEP));
    // A gap that is too narrow stops it, but whoever has been built into a wall may leave.
    let is_clear = deepest_push(end).length() <= deepest_push(DVec2::ZERO).length().max(0.01);
    if is_clear { end } else { DVec2::ZERO }
}

impl Barrier {
    /// The shortest move that takes a walker out of it.
    fn push_on(&self, at: DVec2) -> DVec2 {
        let [from, to] = self.ends;
        let share = ((at - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0);
        let away = at - from.lerp(to, share);
        away.normalize_or(DVec2::X) * (RADIUS + self.radius - away.length()).max(0.0)
    }
}

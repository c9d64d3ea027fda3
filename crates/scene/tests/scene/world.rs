//! Random worlds, and what rays say can be seen in them.

use std::collections::HashSet;
use std::sync::Arc;

use escarp_quadtree::switches::{FRUSTUM, HORIZON};
use escarp_quadtree::{Advice, Patch, PatchGrain, PatchList, Selection, Switch, View, select};
use escarp_scene::{AntiPortal, Cone, Light, Object, ObjectId, ObjectList, Scene, Shadow, Sphere, Visible};
use escarp_tiles::{Area, NODE_CELLS, Pyramid};
use fastrand::Rng;
use glam::camera::rh::proj::directx;
use glam::{DVec2, DVec3, IVec2, Mat3, UVec2, Vec3, Vec3Swizzles};

use crate::cameras::{cameras, without};
use crate::map::{Map, between, tiles};
use crate::mesh::drawn_heights;

pub const PICTURE: UVec2 = UVec2::new(320, 180);

pub fn direction(rng: &mut Rng) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| between(rng, -1.0, 1.0))).normalize()
}

/// Points all over a sphere, and its very top.
pub fn points_on(sphere: Sphere, rng: &mut Rng) -> [DVec3; 6] {
    std::array::from_fn(|index| sphere.centre + sphere.radius * if index == 0 { DVec3::Y } else { direction(rng) })
}

pub fn ids(list: &ObjectList, scene: &Scene) -> HashSet<ObjectId> {
    let ids: HashSet<_> = list.iter(scene).map(|placed| placed.id).collect();
    assert_eq!((ids.len(), ids.is_empty()), (list.len(), list.is_empty()), "an object is listed twice");
    ids
}

pub struct World {
    pub map: Map,
    pub pyramid: Arc<Pyramid>,
    pub offset: DVec3,
    pub pixel_error: f32,
    pub scene: Scene,
    pub objects: Vec<ObjectId>,
}

impl World {
    pub fn bare(map: Map, offset: DVec3) -> Self {
        let pyramid = map.pyramid();
        let scene = Scene::new(pyramid.layout(), offset).unwrap();
        Self { map, pyramid, offset, pixel_error: 2.0, scene, objects: Vec::new() }
    }

    /// Level ground, 256 m square.
    pub fn plain() -> Self {
        Self::bare(Map::from_fn(UVec2::splat(257), DVec2::ONE, |_| 0.0), DVec3::ZERO)
    }

    /// Some have holes, some lack tiles, and some have been moved far off since their scene was made.
    pub fn random(seed: u64, objects: u32, rng: &mut Rng) -> Self {
        let map = Map::random(seed, 300);
        let mut world = Self::bare(if seed % 4 == 1 { map.with_holes(seed) } else { map }, DVec3::ZERO);
        world.offset = direction(rng) * [0.0, 300.0, 1e8][seed as usize % 3];
        world.pixel_error = [1.0, 4.0, 30.0][rng.usize(..3)];
        if seed % 4 == 2 {
            let layout = *world.pyramid.layout();
            let pyramid = Arc::make_mut(&mut world.pyramid);
            let mut partial = Pyramid::from_top(layout, pyramid.tile(layout.top()).unwrap().clone());
            for id in tiles(&layout).skip(1).filter(|id| id.level > 0 || rng.bool()) {
                partial.insert(id, pyramid.tile(id).unwrap().clone(), 0.0);
            }
            *pyramid = partial;
        }
        for tag in 0..objects {
            let draw_distance = if tag % 4 == 0 { (rng.f64() * world.span()) as f32 } else { f32::INFINITY };
            let object = Object { draw_distance, ..Object::new(world.random_sphere(rng), tag) };
            world.objects.push(world.scene.add_object(object).unwrap());
        }
        world
    }

    pub fn span(&self) -> f64 {
        self.map.extent().max_element()
    }

    /// Mostly just above the ground, and sometimes off the map, underground or high up.
    pub fn random_place(&self, rng: &mut Rng) -> DVec3 {
        let at = self.map.random_point(rng) * 1.2 - self.map.extent() * 0.1;
        let ground = Some(self.map.height(at)).filter(|height| height.is_finite()).unwrap_or(0.0);
        let lift = if rng.u8(..30) == 0 { between(rng, -10.0, 40.0) } else { rng.f64() * 2.0 };
        DVec3::new(at.x, ground + lift * self.map.cell.x, at.y) + self.offset
    }

    pub fn random_sphere(&self, rng: &mut Rng) -> Sphere {
        let cells = if rng.u8(..100) == 0 { 40.0 } else { 1.5 };
        Sphere { centre: self.random_place(rng), radius: rng.f64() * cells * self.map.cell.x }
    }

    pub fn add_lights(&mut self, count: u32, shadow: Option<Shadow>, rng: &mut Rng) {
        for _ in 0..count {
            let cone = Cone { direction: direction(rng).as_vec3() * 3.0, angle: between(rng, 0.05, 1.48) as f32 };
            let light = Light::point(self.random_place(rng), between(rng, 0.02, 0.25) * self.span());
            self.scene.add_light(Light { cone: rng.bool().then_some(cone), shadow, ..light }).unwrap();
        }
    }

    /// Triangles and lumps, some of them around or just in front of the eye.
    pub fn replace_anti_portals(&mut self, view: &View, rng: &mut Rng) {
        let old: Vec<_> = self.scene.anti_portals().map(|(id, _)| id).collect();
        old.into_iter().for_each(|id| drop(self.scene.remove_anti_portal(id)));
        for _ in 0..3 {
            let distance = self.span() * between(rng, -12.0, -2.0).exp2();
            let centre = view.eye + self.offset + (view.forward().as_dvec3() + direction(rng) * 0.7) * distance;
            let size = between(rng, 0.2, 1.0) * if view.is_orthographic() { self.span() / 3.0 } else { distance };
            let points = (0..rng.u32(3..7)).map(|_| centre + direction(rng) * size);
            self.scene.add_anti_portal(AntiPortal::new(points).unwrap());
        }
    }

    /// Awkward cameras, in the terrain's space. Some are orthographic, mirrored, or have standard depth.
    pub fn views(&self, seed: u64, count: usize) -> Vec<View> {
        let (span, near) = (self.span() as f32, self.map.cell.x as f32 * 0.05);
        let vary = |(index, view): (usize, View)| match (index + seed as usize) % 7 {
            2 => View {
                projection: directx::orthographic(-span / 3.0, span / 4.0, -span / 5.0, span / 5.0, 0.0, span),
                ..view
            },
            4 => View { basis: view.basis * Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0)), ..view },
            6 => View { projection: directx::perspective(1.2, 1.8, near, span / 2.0), ..view },
            _ => view,
        };
        cameras(&self.map, seed, PICTURE).take(count).enumerate().map(vary).collect()
    }

    pub fn selection(&self, view: &View, off: &[Switch]) -> Selection {
        let settings = without(off, self.pixel_error);
        Selection { offset: self.offset, ..Selection::new(self.pyramid.clone(), *view, *view, settings) }
    }

    pub fn cull(&self, view: &View, off: &[Switch], visible: &mut Visible) -> PatchList {
        let mut patches = selected(self.selection(view, off));
        self.scene.cull(&mut patches, visible);
        patches
    }

    pub fn witness(&self, view: &View) -> Witness<'_> {
        let all = selected(self.selection(view, &[FRUSTUM, HORIZON]));
        let filled = Map { heights: self.pyramid.block(Area::of_size(self.map.size)).heights, ..self.map.clone() };
        let drawn = drawn_heights(&filled, &all.patches().collect::<Vec<_>>()).into_iter().zip(&self.map.heights);
        let heights = drawn.map(|(drawn, true_height)| drawn as f32 + 0.0 * true_height).collect();
        let origin = all.selection().unwrap().origin + self.offset;
        Witness {
            world: self,
            view: *view,
            origin,
            ground: Map { heights, ..filled },
            patches: all.patches().collect::<Vec<_>>(),
        }
    }

    /// Raises the samples of `area`.
    pub fn raise(&mut self, area: Area, metres: f32) {
        let mut block = self.pyramid.block(area);
        block.heights.iter_mut().for_each(|height| *height += metres);
        Arc::make_mut(&mut self.pyramid).write(&block).unwrap();
        area.iter().for_each(|at| self.map.heights[(at.y * self.map.size.x + at.x) as usize] += metres);
    }
}

pub fn selected(selection: Selection) -> PatchList {
    let mut patches = PatchList::default();
    patches.advise(Advice { grain: PatchGrain::Patches, ..Advice::default() });
    select(selection, &mut patches);
    patches
}

pub fn is_same(a: &Patch, b: &Patch) -> bool {
    (a.level, a.corner, a.step, a.morph) == (b.level, b.corner, b.step, b.morph)
}

/// Where a ray from a view to `point` leaves the near plane. `None` unless the point is in the picture.
pub fn ray_start(view: &View, point: DVec3) -> Option<DVec3> {
    let clip = |point: DVec3| view.clip_from_relative().as_dmat4() * (point - view.eye).extend(1.0);
    let past_near = |point| if view.is_reversed() { clip(point).w - clip(point).z } else { clip(point).z };
    let back = if view.is_orthographic() { point - view.forward().as_dvec3() } else { view.eye };
    let at = clip(point);
    let is_in_picture = at.x.abs() < at.w && at.y.abs() < at.w && 0.0 < at.z && at.z < at.w;
    is_in_picture.then(|| point.lerp(back, past_near(point) / (past_near(point) - past_near(back))))
}

/// Says what one view sees, without any of the culling that is being tested. Points are in the game's space.
pub struct Witness<'a> {
    world: &'a World,
    view: View,
    origin: DVec3,
    /// As it is drawn.
    pub ground: Map,
    /// Of the whole map.
    pub patches: Vec<Patch>,
}

impl Witness<'_> {
    pub fn sees(&self, point: DVec3) -> bool {
        let offset = self.world.offset;
        ray_start(&self.view, point - offset).is_some_and(|start| {
            let ray = point - offset - start;
            let mut anti_portals = self.world.scene.anti_portals();
            self.ground.cast(start, ray) > 1.0 - 1e-6
                && !anti_portals.any(|(_, it)| meets(it.points(), start + offset, ray))
        })
    }

    pub fn is_near_enough(&self, object: &Object) -> bool {
        object.sphere.centre.distance(self.origin) - object.sphere.radius <= object.draw_distance.into()
    }

    /// A random point of the ground that a patch draws. `None` in a hole or off the map.
    pub fn point_on(&self, patch: &Patch, rng: &mut Rng) -> Option<DVec3> {
        let along = DVec2::new(rng.f64(), rng.f64());
        let along = if along.element_sum() > 1.0 { 1.0 - along } else { along } * f64::from(NODE_CELLS);
        let at = (patch.corner.as_dvec2() + patch.step.as_dvec2().rotate(along)) * f64::from(1 << patch.level);
        let (at, ground) = (at * self.ground.cell, &self.ground);
        let point = DVec3::new(at.x, ground.height(at), at.y);
        (ground.contains(at) && point.is_finite()).then_some(point + self.world.offset)
    }

    /// Whether `point` is over or under a patch.
    pub fn is_over(&self, patch: &Patch, point: DVec3) -> bool {
        let at = (point - self.world.offset).xz() / self.ground.cell / f64::from(1 << patch.level);
        let unturn = (patch.step * IVec2::new(1, -1)).as_dvec2() / f64::from(patch.step.length_squared());
        let along = unturn.rotate(at - patch.corner.as_dvec2());
        along.min_element() > -1e-6 && along.element_sum() < f64::from(NODE_CELLS) + 1e-6
    }
}

/// Whether the segment from `start` along `ray` passes through a triangle of any three `points`.
pub fn meets(points: &[DVec3], start: DVec3, ray: DVec3) -> bool {
    let triples = (0..points.len()).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    triples.map(|triple| triple.map(|index| points[index])).any(|[a, b, c]| {
        let solved = glam::DMat3::from_cols(b - a, c - a, -ray).inverse() * (start - a);
        solved.cmpge(DVec3::ZERO).all() && solved.x + solved.y <= 1.0 && solved.z <= 1.0
    })
}

/// Standing at `eye`, and looking at `target`.
pub fn looking(eye: [f64; 3], target: [f64; 3]) -> View {
    View::look_at(eye.into(), target.into(), 1.0, PICTURE).unwrap()
}

pub fn ball(centre: [f64; 3], radius: f64) -> Sphere {
    Sphere { centre: centre.into(), radius }
}

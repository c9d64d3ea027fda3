//! The colliders of trees, rocks and buildings.

use std::collections::BTreeSet;

use escarp::rapier3d::prelude::*;
use escarp::{BuiltIn, Ground, ObjectKey, Population, Prop, Scatter, Solid, Terrain};
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use crate::Swells;
use crate::map::Map;

pub struct Game {
    pub world: PhysicsWorld,
    pub ground: Ground,
    pub ball: RigidBodyHandle,
}

impl Game {
    pub fn new(terrain: &Terrain, population: &Population, at: Vec3) -> Self {
        let (mut world, mut ground) = (PhysicsWorld::new(), Ground::new(terrain).with_objects(population));
        let (ball, _) = world.insert(RigidBodyBuilder::dynamic().translation(at), ColliderBuilder::ball(0.3));
        ground.track(ball);
        ground.update(&mut world).unwrap();
        Self { world, ground, ball }
    }

    fn run(&mut self, steps: u32) -> Vec3 {
        for _ in 0..steps {
            self.ground.update(&mut self.world).unwrap();
            self.world.step();
        }
        self.world.bodies[self.ball].translation()
    }

    /// The object that a ray first hits, and how far away.
    pub fn hit(&self, from: Vec3, toward: Vec3) -> Option<(ObjectKey, f32)> {
        let (collider, distance) =
            self.world.cast_ray(&Ray::new(from, toward), 30.0, true, QueryFilter::only_fixed())?;
        Some((self.ground.object_of(collider)?, distance))
    }

    pub fn keys(&self) -> BTreeSet<ObjectKey> {
        self.ground.colliders().filter_map(|collider| self.ground.object_of(collider)).collect()
    }
}

fn plain_with(kind: BuiltIn) -> (Terrain, Population) {
    let terrain = Map::from_fn(UVec2::splat(100), DVec2::ONE, |_| 0.0).terrain();
    let mut population = Population::new(&terrain);
    let model = population.add_model(kind.model());
    population.add_prop(Prop::standing(model, DVec2::splat(50.0))).unwrap();
    (terrain, population)
}

#[test]
fn a_tree_is_as_wide_as_its_trunk_a_house_as_its_walls_and_a_bush_is_not_there() {
    use BuiltIn::*;
    for (kind, height, half_width) in [
        (Conifer, 4.0, Some(0.1..0.7)),
        (Broadleaf, 1.0, Some(0.1..0.8)),
        (LampPost, 1.0, Some(0.02..0.3)),
        (Boulder, 0.5, Some(1.0..2.6)),
        (House, 1.0, Some(3.8..5.3)),
        (Wall, 0.5, Some(1.9..2.2)),
        (Bush, 0.5, None),
        (Grass, 0.1, None),
    ] {
        let (terrain, population) = plain_with(kind);
        let game = Game::new(&terrain, &population, Vec3::new(45.0, 9.0, 45.0));
        let found = game.hit(Vec3::new(40.0, height, 50.0), Vec3::X).map(|(_, distance)| 10.0 - distance);
        let agrees = half_width.map_or(found.is_none(), |range| found.is_some_and(|found| range.contains(&found)));
        assert!(agrees, "{kind:?}: {found:?}");
    }
}

#[test]
fn a_ball_rests_on_a_roof_until_the_house_is_taken_away() {
    let (terrain, mut population) = plain_with(BuiltIn::Well);
    let (id, &Prop { model, .. }, _) = population.props().next().unwrap();
    let mut game = Game::new(&terrain, &population, Vec3::new(50.0, 6.0, 50.0));
    let wrong = Solid::Mesh { vertices: vec![Vec3::ZERO], triangles: vec![[0, 0, 1]] };
    assert!(game.ground.set_solid(model, wrong, &mut game.world).is_err());
    let flat_roofed = Solid::Trunk { foot: Vec3::ZERO, radius: 2.0, height: 5.0 };
    game.ground.set_solid(model, flat_roofed, &mut game.world).unwrap();
    assert!((game.run(300).y - 5.3).abs() < 0.02 && game.world.bodies[game.ball].is_sleeping());
    population.remove_prop(id);
    assert!((game.run(120).y - 0.3).abs() < 0.05);
}

#[test]
fn colliders_agree_with_queries_on_streamed_ground_that_moves() {
    let terrain = Swells::default().terrain(32);
    let mut population = Population::new(&terrain);
    let [tree, grass] = [BuiltIn::Conifer, BuiltIn::Grass].map(|kind| population.add_model(kind.model()));
    let wet_or_dry = Scatter { density: 600.0, lean: 0.0, shore: Some(Default::default()), ..Scatter::default() };
    population.scatter_among(&[tree, grass], wet_or_dry).unwrap();
    let mut game = Game::new(&terrain, &population, Vec3::new(0.0, 99.0, 0.0));
    for corner in [DVec3::new(-1024.0, 0.0, -2040.0), DVec3::new(-1030.0, 5.0, -2040.0), DVec3::new(-4e4, 0.0, -3e4)] {
        terrain.set_position(corner).unwrap();
        game.ground.update(&mut game.world).unwrap();
        let around = |queries: &escarp::Queries| queries.objects_in(&population, DVec2::splat(-8.0), DVec2::splat(8.0));
        let near = Vec::from_iter(terrain.wait_for(around).unwrap().unwrap());
        assert!(near.len() > 8 && near.iter().all(|it| it.position.xz().abs().max_element() <= 8.0), "{near:?}");
        for standing in near {
            let hit = game.hit(standing.position.as_vec3() + Vec3::Y * 28.0, Vec3::NEG_Y).map(|(key, _)| key);
            assert_eq!(hit == Some(standing.key), standing.model == tree, "{standing:?}");
        }
    }
    (0..70).for_each(|_| game.ground.update(&mut game.world).unwrap());
    assert!(game.keys().len() < 150, "those left behind are dropped");
    game.ground.remove(&mut game.world);
    assert_eq!(game.world.colliders.len(), 1);
}

//! The rules, which need no GPU.

use std::path::{Path, PathBuf};

use escarp::glam::{DVec2, DVec3, Mat3, Quat, Vec3, Vec3Swizzles};
use escarp::{Brush, Edit, Edits, Ground, Population, Prop, Standing, Terrain, World, scene::ObjectId};

use super::{Outcome, walker::Walker};

pub struct Game {
    pub world: World,
    pub terrain: Terrain,
    pub population: Population,
    pub walker: Walker,
    pub facing: DVec2,
    pub time: f64,
    falling: Vec<ObjectId>,
    news: String,
    save: PathBuf,
}

impl Game {
    /// Starts just south of the tree that is nearest the map's middle.
    pub fn open(pack: &Path, save: PathBuf) -> Outcome<Self> {
        let world = World::from_inputs(&[pack])?;
        let terrain = Terrain::load(&world)?;
        let (population, middle) = (world.populate(&terrain, None)?, terrain.extent() / 2.0);
        terrain.set_position(-DVec3::new(middle.x, 0.0, middle.y))?; // rapier's `f32` is best near the origin
        let tree = nearest_tree(&terrain, &population, DVec2::ZERO, 30.0)?;
        let walker = spawn(&terrain, &population, tree.map_or(DVec2::ZERO, |it| it.position.xz() + 3.0 * DVec2::Y))?;
        let (time, falling, news) = Default::default();
        Ok(Self { world, terrain, population, walker, facing: DVec2::NEG_Y, time, falling, news, save })
    }

    pub fn step(&mut self, direction: DVec2, seconds: f64) -> Outcome {
        (self.time, self.facing) = (self.time + seconds, direction.try_normalize().unwrap_or(self.facing));
        let at = self.walker.centre().xz();
        let water = self.terrain.wait_for(|queries| queries.water_at(at.x, at.y))?.flatten();
        let (depth, flow) = water.map_or((0.0, DVec2::ZERO), |water| (water.depth.min(0.7), water.flow.as_dvec2()));
        let velocity = (4.0 * direction).lerp(flow, depth);
        let is_on_map = (at + velocity).abs().cmplt(self.terrain.extent() / 2.0).all();
        let news = match self.walker.step(if is_on_map { velocity } else { DVec2::ZERO }, seconds)? {
            Some(key) => format!("Bumped into {key:?}"),
            None => if water.is_some() { "Wading" } else { "On dry land" }.into(),
        };
        if std::mem::replace(&mut self.news, news) != self.news {
            self.report(&self.news);
        }
        self.falling.retain(|&id| topple(&mut self.population, id, seconds as f32));
        Ok(())
    }

    /// The edit is what lasts. The tree that is seen to fall is a loose copy.
    pub fn fell(&mut self) -> Outcome<String> {
        let axe = self.walker.centre().xz() + self.facing;
        let tree = nearest_tree(&self.terrain, &self.population, axe, 1.2)?.ok_or("no tree is in reach")?;
        self.terrain.edit(&Edit::RemoveObject(tree.key))?;
        let push = Quat::from_scaled_axis(0.1 * DVec3::new(self.facing.y, 0.0, -self.facing.x).as_vec3());
        let copy = Prop::standing(tree.model, (tree.position - self.terrain.position()).xz());
        self.falling.push(self.population.add_loose_prop(Prop { basis: Mat3::from_quat(push) * tree.basis, ..copy })?);
        Ok(format!("Felled {:?}", tree.key))
    }

    pub fn dig(&self) -> Outcome<String> {
        let spade = self.walker.centre().xz() + 1.5 * self.facing;
        let dug = self.terrain.edit(&Edit::Lower(Brush::soft(spade, 1.8), 0.5))?;
        self.terrain.extend_edit(&Edit::Paint(Brush { falloff: 0.7, ..Brush::circle(spade, 1.3) }, 1))?;
        Ok(format!("Dug {:.2} m", dug.metres))
    }

    /// A save is where the woodcutter stands, and then the edits. It takes the last one's place only once it is whole.
    pub fn save(&self) -> Outcome<String> {
        let at = self.walker.centre().xz().to_array().map(f64::to_le_bytes);
        std::fs::write(self.save.with_extension("partial"), [at.concat(), self.terrain.edits().to_bytes()?].concat())?;
        std::fs::rename(self.save.with_extension("partial"), &self.save)?;
        Ok("Saved".into())
    }

    pub fn load(&mut self) -> Outcome<String> {
        let bytes = std::fs::read(&self.save).map_err(|error| format!("{}: {error}", self.save.display()))?;
        let ([x, z, ..], _) = bytes.as_chunks() else { return Err("the save is cut short".into()) };
        self.terrain.replace_edits(&Edits::from_bytes(&bytes[16..], &self.save)?)?;
        self.walker = spawn(&self.terrain, &self.population, [*x, *z].map(f64::from_le_bytes).into())?;
        Ok("Loaded".into())
    }

    pub fn report(&self, news: &str) {
        println!("{:.2} s at {:.2}: {news}", self.time, self.walker.centre());
    }
}

fn spawn(terrain: &Terrain, population: &Population, at: DVec2) -> Outcome<Walker> {
    let height = terrain.wait_for(|queries| queries.height_at(at.x, at.y))?.ok_or("there is no ground to stand on")?;
    Ok(Walker::new(Ground::new(terrain).with_objects(population), DVec3::new(at.x, height, at.y)))
}

fn nearest_tree(terrain: &Terrain, population: &Population, at: DVec2, reach: f64) -> Outcome<Option<Standing>> {
    let near = terrain.wait_for(|queries| queries.objects_in(population, at - reach, at + reach))?;
    let trees = near.into_iter().flatten().filter(|object| population.model(object.model).is_plant());
    Ok(trees.min_by(|a, b| a.position.xz().distance(at).total_cmp(&b.position.xz().distance(at))))
}

/// Tips a prop the faster the more it leans, until it is down and is taken away. Says whether it is still there.
fn topple(population: &mut Population, id: ObjectId, seconds: f32) -> bool {
    let Some((&Prop { position, basis, .. }, _)) = population.prop(id) else { return false };
    let turn = Mat3::from_quat(Quat::from_scaled_axis(1.5 * seconds * Vec3::Y.cross(basis.y_axis.normalize())));
    let is_falling = basis.y_axis.y > 0.0 && population.move_prop(id, position, turn * basis).is_ok();
    is_falling || population.remove_prop(id).is_none()
}

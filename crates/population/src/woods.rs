//! The rules that scatter trees. Those are props only near the eye, and from afar a renderer draws them as impostors.

use std::f32::consts::PI;
use std::sync::Arc;

use escarp_models::Model;
use escarp_scene::{ObjectId, Sphere};
use escarp_tiles::ObjectKey;
use glam::{DAffine3, DVec2, DVec3, Mat3, Vec3Swizzles};

use crate::plots::Plots;
use crate::{Census, ModelId, Population, Rectangle, Seedling};

/// Crowding is measured on a grid of this many cells a side.
const CROWDING_CELLS: usize = 12;

/// Every rule that has impostors, and their models.
#[derive(Clone, Debug, Default)]
pub struct Woods {
    /// Each model, with its sphere.
    pub kinds: Vec<(Arc<Model>, Sphere)>,
    /// Of the largest tree, in metres.
    pub radius: f64,
    /// Past this many metres, the densest rule would have too many trees.
    pub reach: f64,
    ids: Vec<ModelId>,
    rules: Vec<Arc<Plots>>,
}

/// One that a rule scatters.
#[derive(Clone, Copy, Debug)]
pub struct Tree {
    /// Where it stands.
    pub foot: DVec3,
    /// As a prop's.
    pub basis: Mat3,
    /// Holds all of it.
    pub sphere: Sphere,
    /// Its place in [`Woods::kinds`].
    pub kind: u8,
    /// The area of the crowns around it, over that of their ground.
    pub crowding: f32,
}

impl Woods {
    /// A renderer keeps two pictures of each, in one array.
    const MOST_KINDS: usize = 120;
    /// In metres. The picture of a larger tree would be too coarse where it takes over.
    const LARGEST_RADIUS: f64 = 60.0;

    /// Whether a rule that scatters `models`, at up to this `scale`, could have impostors.
    pub(crate) fn admits(&self, models: &[ModelId], scale: f32, census: &Census) -> bool {
        let suits = |id: &ModelId| {
            let kind = &census.kinds[id.index()];
            kind.model.is_tree() && kind.sphere.radius * f64::from(scale) <= Self::LARGEST_RADIUS
        };
        self.ids.len() + models.len() <= Self::MOST_KINDS && models.iter().all(suits)
    }

    pub(crate) fn add(&mut self, plots: &Arc<Plots>, reach: f64, census: &Census) {
        for &id in &plots.models {
            let kind = &census.kinds[id.index()];
            self.radius = self.radius.max(kind.sphere.radius * f64::from(plots.rule.scale[1]));
            if !self.ids.contains(&id) {
                self.ids.push(id);
                self.kinds.push((kind.model.clone(), kind.sphere));
            }
        }
        self.reach = if self.rules.is_empty() { reach } else { self.reach.min(reach) };
        self.rules.push(plots.clone());
    }

    /// Whether any rule may put a tree in a rectangle.
    pub fn may_grow_in(&self, rectangle: Rectangle) -> bool {
        self.rules.iter().any(|plots| crate::overlap(plots.range, rectangle))
    }

    /// As [`Census::soiled_since`], for all the rules.
    pub fn soiled_since(&self, census: &Census, older: &Census) -> Vec<Rectangle> {
        self.rules.iter().flat_map(|plots| census.soiled_since(older, plots.index)).collect()
    }

    /// All that stand in a rectangle.
    pub fn trees_in(&self, census: &Census, rectangle @ [min, max]: Rectangle) -> Vec<Tree> {
        let cell_size = (max - min) / CROWDING_CELLS as f64;
        let cell = |at: DVec2| ((at - min) / cell_size).as_usizevec2().min([CROWDING_CELLS - 1; 2].into());
        let mut crowding = [[0.0; CROWDING_CELLS]; CROWDING_CELLS];
        let seedlings = Vec::from_iter(self.rules.iter().flat_map(|plots| census.sow(plots.index, rectangle, 0)));
        for Seedling { prop, .. } in &seedlings {
            let ([least, most], cell) = (census.kinds[prop.model.index()].corners, cell(prop.position.xz()));
            let crown = PI / 4.0 * (most - least).xz().element_product() * prop.basis.x_axis.length_squared();
            crowding[cell.y][cell.x] += crown / cell_size.element_product() as f32;
        }
        let tree = |Seedling { prop, datum, .. }: Seedling| {
            let (foot, cell) = (prop.position + DVec3::Y * datum, cell(prop.position.xz()));
            let kind = self.ids.iter().position(|&id| id == prop.model).expect("each rule's models were added");
            let sphere = self.kinds[kind].1.transformed(DAffine3::from_mat3_translation(prop.basis.as_dmat3(), foot));
            Tree { foot, basis: prop.basis, sphere, kind: kind as u8, crowding: crowding[cell.y][cell.x] }
        };
        seedlings.into_iter().map(tree).collect()
    }
}

#[doc(hidden)]
impl Population {
    /// Its rules that have impostors, if any do.
    pub fn woods(&self) -> Option<&Arc<Woods>> {
        Some(&self.woods).filter(|woods| !woods.rules.is_empty())
    }

    /// Whether a prop is one of their trees, which an impostor takes over from.
    pub fn has_impostor(&self, id: ObjectId) -> bool {
        let Some(key @ ObjectKey::Scattered { rule, .. }) = self.props.keys.any(id) else { return false };
        self.groves[rule as usize].plots.impostor_reach.is_some() && !self.fixtures.contains_key(&key)
    }
}

//! Models that are made in code.

mod buildings;
mod conifers;
mod crowns;
mod fixtures;
mod foliage;
mod footing;
mod plants;
mod shaper;
mod surfaces;

use std::sync::{Arc, OnceLock};

use crate::{Level, Model};
use shaper::Shaper;

/// A model that needs no file. Buildings face +Z, and walls and fences run along X. Each reaches a little under its
/// origin, so that it can stand on a slope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BuiltIn {
    /// A spruce, 16 m tall.
    Conifer,
    /// A round-crowned tree, 11 m tall.
    Broadleaf,
    /// A shrub, 2 m tall.
    Bush,
    /// A clump of long grass with flowers, half a metre tall.
    Grass,
    /// A low stone, 2 m across.
    Rock,
    /// A tall one, 4 m across.
    Boulder,
    /// A plastered house of two storeys with a tiled roof, 8 by 10 m.
    House,
    /// A timber house with a balcony and wide eaves, 10 by 11 m.
    Chalet,
    /// A stone house of one storey, 6 by 8 m.
    Cottage,
    /// A timber barn, 8 by 12 m.
    Barn,
    /// A chapel, 8 by 16 m, with a tower and spire 27 m tall.
    Chapel,
    /// A roofed well.
    Well,
    /// A stone wall, 4 m long and 1.2 m tall.
    Wall,
    /// A rail fence, 3 m long.
    Fence,
    /// A lantern on a post. Its flame is 3.6 m up, and 0.7 m along Z.
    LampPost,
    /// A forest's spruce, from 12 to 26 m tall.
    Spruce,
    /// A pine with a long, bare trunk, from 14 to 23 m tall.
    Pine,
    /// A beech, from 13 to 21 m tall.
    Beech,
    /// A birch, from 10 to 17 m tall.
    Birch,
    /// A rainforest tree with a wide crown, from 13 to 23 m tall.
    Fig,
    /// A coconut palm, from 9 to 16 m tall.
    Palm,
    /// A saguaro, from 3 to 8 m tall.
    Cactus,
    /// A grey shrub of dry country, 1 m tall.
    Sagebrush,
    /// A fern, 1.5 m across.
    Fern,
    /// A block of sandstone, 3 m across.
    RedRock,
}

impl BuiltIn {
    /// Every one.
    pub const ALL: [Self; 25] = {
        use BuiltIn::*;
        [
            Conifer, Broadleaf, Bush, Grass, Rock, Boulder, House, Chalet, Cottage, Barn, Chapel, Well, Wall, Fence,
            LampPost, Spruce, Pine, Beech, Birch, Fig, Palm, Cactus, Sagebrush, Fern, RedRock,
        ]
    };

    /// How many [shapes](Self::shape) each has.
    pub const SHAPES: usize = 4;

    /// Its name in world files.
    pub fn name(self) -> &'static str {
        self.recipe().0
    }

    /// The one with this name, which may end in the number of a shape, from `-2` to `-4`.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|one| one.name() == split_shape(name).0)
    }

    /// The shape with this name.
    #[doc(hidden)]
    pub fn shape_named(name: &str) -> Option<Arc<Model>> {
        Some(Self::named(name)?.shape(split_shape(name).1))
    }

    /// Its first shape.
    pub fn model(self) -> Arc<Model> {
        self.shape(0)
    }

    /// One of its models, which is made the first time that it is asked for. Those of a plant or a rock differ, and
    /// `index` wraps round.
    pub fn shape(self, index: usize) -> Arc<Model> {
        type Shapes = [OnceLock<Arc<Model>>; BuiltIn::SHAPES];
        static MADE: [Shapes; BuiltIn::ALL.len()] = [const { [const { OnceLock::new() }; _] }; _];
        let ((_, build, limits), shape) = (self.recipe(), index % Self::SHAPES);
        let level = |(level, &least_pixels)| {
            let mut shaper = Shaper::new(level, shape);
            build(&mut shaper);
            Level { parts: shaper.parts, least_pixels }
        };
        let make = || Model::new(limits.iter().enumerate().map(level).collect()).expect("built-in models are tested");
        MADE[self as usize][shape].get_or_init(|| make().into()).clone()
    }

    /// Its name, what shapes it, and the pixels at which each level gives way.
    fn recipe(self) -> (&'static str, fn(&mut Shaper), &'static [f32]) {
        const BUILDING: &[f32] = &[45.0, 12.0, 0.0];
        const FIXTURE: &[f32] = &[24.0, 6.0, 0.0];
        const TREE: &[f32] = &[110.0, 26.0, 8.0, 0.0];
        match self {
            Self::Conifer => ("conifer", conifers::conifer, &[75.0, 26.0, 8.0, 0.0]),
            Self::Broadleaf => ("broadleaf", crowns::broadleaf, &[60.0, 11.0, 5.0, 0.0]),
            Self::Bush => ("bush", crowns::bush, &[30.0, 6.0, 0.0]),
            Self::Grass => ("grass", plants::grass, &[0.0]),
            Self::Rock => ("rock", fixtures::rock, FIXTURE),
            Self::Boulder => ("boulder", fixtures::boulder, FIXTURE),
            Self::House => ("house", buildings::house, BUILDING),
            Self::Chalet => ("chalet", buildings::chalet, BUILDING),
            Self::Cottage => ("cottage", buildings::cottage, BUILDING),
            Self::Barn => ("barn", buildings::barn, BUILDING),
            Self::Chapel => ("chapel", buildings::chapel, BUILDING),
            Self::Well => ("well", fixtures::well, FIXTURE),
            Self::Wall => ("wall", fixtures::wall, FIXTURE),
            Self::Fence => ("fence", fixtures::fence, FIXTURE),
            Self::LampPost => ("lamp-post", fixtures::lamp_post, FIXTURE),
            Self::Spruce => ("spruce", conifers::spruce, TREE),
            Self::Pine => ("pine", crowns::pine, TREE),
            Self::Beech => ("beech", crowns::beech, TREE),
            Self::Birch => ("birch", crowns::birch, TREE),
            Self::Fig => ("fig", crowns::fig, TREE),
            Self::Palm => ("palm", plants::palm, &[60.0, 0.0]),
            Self::Cactus => ("cactus", plants::cactus, &[40.0, 10.0, 0.0]),
            Self::Sagebrush => ("sagebrush", crowns::sagebrush, &[30.0, 5.0, 0.0]),
            Self::Fern => ("fern", plants::fern, &[40.0, 0.0]),
            Self::RedRock => ("red-rock", fixtures::red_rock, FIXTURE),
        }
    }
}

/// A kind's name, and the index of a shape.
fn split_shape(name: &str) -> (&str, usize) {
    let numbered = (1..BuiltIn::SHAPES).find_map(|shape| Some((name.strip_suffix(&format!("-{}", shape + 1))?, shape)));
    numbered.unwrap_or((name, 0))
}

//! Models that are made in code.

mod buildings;
mod fixtures;
mod foliage;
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
}

impl BuiltIn {
    /// Every one.
    pub const ALL: [Self; 15] = {
        use BuiltIn::*;
        [
            Conifer, Broadleaf, Bush, Grass, Rock, Boulder, House, Chalet, Cottage, Barn, Chapel, Well, Wall, Fence,
            LampPost,
        ]
    };

    /// Its name in world files.
    pub fn name(self) -> &'static str {
        self.recipe().0
    }

    /// The one with this name.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|one| one.name() == name)
    }

    /// Its model, which is made the first time that it is asked for.
    pub fn model(self) -> Arc<Model> {
        static MADE: [OnceLock<Arc<Model>>; BuiltIn::ALL.len()] = [const { OnceLock::new() }; _];
        let (_, shape, limits) = self.recipe();
        let level = |(level, &least_pixels)| {
            let mut shaper = Shaper::new(level);
            shape(&mut shaper);
            Level { parts: shaper.parts, least_pixels }
        };
        let make = || Model::new(limits.iter().enumerate().map(level).collect()).expect("built-in models are tested");
        MADE[self as usize].get_or_init(|| make().into()).clone()
    }

    /// Its name, what shapes it, and the pixels at which each level gives way.
    fn recipe(self) -> (&'static str, fn(&mut Shaper), &'static [f32]) {
        const BUILDING: &[f32] = &[45.0, 12.0, 0.0];
        const FIXTURE: &[f32] = &[24.0, 6.0, 0.0];
        match self {
            Self::Conifer => ("conifer", plants::conifer, &[75.0, 26.0, 8.0, 0.0]),
            Self::Broadleaf => ("broadleaf", plants::broadleaf, &[60.0, 11.0, 5.0, 0.0]),
            Self::Bush => ("bush", plants::bush, &[30.0, 6.0, 0.0]),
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
        }
    }
}

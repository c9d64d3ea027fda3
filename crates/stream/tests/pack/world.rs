//! Small worlds, and the steps that every test takes with them.

use std::collections::HashMap;
use std::path::Path;

use escarp_stream::{Bake, BakeError, Error, Pack, PackFault, Rows, Supply, bake};
use escarp_tiles::{Area, Coat, Grid, Layout, Mark, Pyramid, Tile, TileId};
use glam::{DVec2, UVec2};

pub struct World {
    pub layout: Layout,
    pub heights: Vec<f32>,
    pub marks: Vec<Mark>,
    pub metadata: Vec<u8>,
    pub pictures: fn(TileId) -> Vec<Grid<[u8; 4]>>,
}

impl World {
    pub fn new([width, height]: [u32; 2], height_at: impl FnMut(UVec2) -> f32) -> Self {
        let layout = Layout::new(UVec2::new(width, height), DVec2::new(2.5, 3.0)).unwrap();
        let heights: Vec<_> = Area::of_size(layout.size()).iter().map(height_at).collect();
        let marks = vec![Mark::default(); heights.len()];
        Self { layout, heights, marks, metadata: b"about".to_vec(), pictures: |_| Vec::new() }
    }

    /// Rough hills with fractional heights, on both sides of zero.
    pub fn hills(size: [u32; 2], seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        Self::new(size, |at| 300.0 * (at.x as f32 / 41.0).sin() * (at.y as f32 / 29.0).cos() + rng.f32() * 3.0)
    }

    /// With patches of holes, pins and paint, some on the tiles' rims.
    pub fn marked(mut self, seed: u64) -> Self {
        let (mut rng, size) = (fastrand::Rng::with_seed(seed), self.layout.size());
        for patch in 0..9 {
            let centre = UVec2::new(rng.u32(..size.x), if patch < 2 { 128.min(size.y - 1) } else { rng.u32(..size.y) });
            for at in (Area { first: centre, last: centre }).grown(2 * patch, size).iter() {
                let mark = &mut self.marks[(at.y * size.x + at.x) as usize];
                match patch % 3 {
                    0 => mark.hole = true,
                    1 => mark.pinned = true,
                    _ => mark.coats = [(); 2].map(|()| Coat { layer: rng.u8(..), weight: rng.u8(..128) }),
                }
            }
        }
        self
    }

    /// Hands out the rows in turn, with marks only where there are any.
    pub fn rows(&self) -> impl FnMut(u32) -> Rows + Send {
        let mut next = 0;
        move |count| {
            let span = next..next + (count * self.layout.size().x) as usize;
            next = span.end;
            let marks = &self.marks[span.clone()];
            let marks = marks.iter().any(|mark| *mark != Mark::default()).then(|| marks.to_vec());
            Rows { heights: self.heights[span].to_vec(), marks }
        }
    }

    pub fn settings(&self) -> Bake<'_> {
        Bake { layout: self.layout, metadata: &self.metadata, pictures: Some(&self.pictures) }
    }

    pub fn bake(&self, path: &Path) -> Result<u64, BakeError> {
        let mut rows = self.rows();
        bake(path, self.settings(), |count| Ok(rows(count)), |_| {})
    }

    pub fn bytes(&self) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("world.escarp");
        let length = self.bake(&path).unwrap();
        let bytes = std::fs::read(path).unwrap();
        assert_eq!(bytes.len() as u64, length);
        bytes
    }

    /// Checks that every tile of `pack` is, to the bit, the one that is built in memory.
    pub fn assert_is_in(&self, pack: &Pack) {
        assert_eq!((pack.layout(), pack.metadata()), (self.layout, &*self.metadata));
        let round = |&height: &f32| (height * 64.0).round_ties_even() / 64.0 + 0.0;
        let heights: Vec<_> = self.heights.iter().map(round).collect();
        let built = Pyramid::with_marks(self.layout, &heights, Some(&self.marks)).unwrap();
        for (id, tile) in load_all(pack).unwrap() {
            let expected = Tile { pictures: (self.pictures)(id), ..Tile::clone(built.tile(id).unwrap()) };
            for (found, expected) in tile.nodes.values.iter().zip(&*expected.nodes.values) {
                // Unlike `==`, this tells 0 from −0.
                assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{id}");
            }
            assert_eq!(tile.finer, expected.finer, "{id}");
            assert!(tile == expected, "{id} of {:?}", self.layout);
        }
    }
}

/// Every tile, coarsest first.
pub fn ids(layout: Layout) -> impl Iterator<Item = TileId> {
    (0..=layout.top().level).rev().flat_map(move |level| layout.tiles_over(level, Area::of_size(layout.size())))
}

pub fn load(pack: &Pack, id: TileId, parent: Option<&Tile>) -> Result<Tile, PackFault> {
    pack.load(id, parent).map_err(|error| match error {
        Error::Pack(error) => error.fault,
        other => panic!("{other}"),
    })
}

pub fn load_all(pack: &Pack) -> Result<HashMap<TileId, Tile>, PackFault> {
    let mut tiles = HashMap::new();
    for id in ids(pack.layout()) {
        tiles.insert(id, load(pack, id, tiles.get(&id.parent()))?);
    }
    Ok(tiles)
}

pub fn open(bytes: Vec<u8>) -> Result<Pack, PackFault> {
    Pack::from_reader("world", bytes).map_err(|error| error.fault)
}

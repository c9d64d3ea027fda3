//! One layer of a toroidal shadow map: which of its tiles are out of date, and their casters.

use escarp_scene::{Box3, Cell, Scene};
use glam::{DVec3, I64Vec2, UVec2, Vec3Swizzles};

use super::lattice::{Lattice, MARGIN, PROJECTION, TEXELS, TILES};
use super::{Batch, Casting, Scissor};
use crate::objects::draw_list::Bucket;
use crate::objects::instances::Entry;

/// Metres beyond a cascade, toward the sun, that shadows may come from.
const LONGEST_SHADOW: f64 = 250.0;
/// Shadows are soft, and do with coarser models than a picture of the same size would.
const DETAIL: f64 = 0.6;
/// More rectangles than this cost more in draws than the whole map would.
const MOST_RECTANGLES: usize = 6;

const SIDE: usize = TILES as usize;
/// By row and column of the texture.
type Grid<T> = [[T; SIDE]; SIDE];

/// The part of a lattice that an eye needs.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Coverage {
    first_tile: I64Vec2,
    /// Where the eye is along the sun's rays, in radii.
    slab: i64,
}

impl Coverage {
    pub fn around(eye: DVec3, lattice: &Lattice) -> Self {
        let eye = lattice.to_map(eye);
        let first_tile = lattice.in_tiles(eye.xy()).round().as_i64vec2() - TILES / 2;
        Self { first_tile, slab: (eye.z * MARGIN / lattice.half_width).round() as i64 }
    }

    /// The tile that the texture holds at a column and a row.
    fn tile_at(self, column: usize, row: usize) -> I64Vec2 {
        self.first_tile + (I64Vec2::new(column as i64, row as i64) - self.first_tile).rem_euclid(I64Vec2::splat(TILES))
    }

    /// In map space, all that can cast a shadow in `size` tiles from `first` on.
    fn reach(self, lattice: &Lattice, first: I64Vec2, size: I64Vec2) -> Box3 {
        let radius = lattice.half_width / MARGIN;
        let [near, far] = [-1.5, 1.5].map(|radii| (self.slab as f64 + radii) * radius);
        Box3 {
            min: lattice.corner_of(first).extend(near - LONGEST_SHADOW),
            max: lattice.corner_of(first + size).extend(far),
        }
    }
}

/// What a tile is drawn from.
#[derive(Clone, Copy, PartialEq)]
struct Contents {
    tile: I64Vec2,
    slab: i64,
    /// Changes with any cell that reaches it.
    stamp: u64,
}

/// Tiles that are side by side both in the texture and in the lattice.
#[derive(Clone, Copy)]
struct Rectangle {
    column: usize,
    row: usize,
    width: usize,
    height: usize,
}

impl Rectangle {
    fn tiles(self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (self.row..self.row + self.height)
            .flat_map(move |row| (self.column..self.column + self.width).map(move |it| (it, row)))
    }

    fn scissor(self) -> Scissor {
        let texels = |x: usize, y: usize| UVec2::new(x as u32, y as u32) * (TEXELS / TILES as u32);
        Scissor { origin: texels(self.column, self.row), size: texels(self.width, self.height) }
    }
}

const WHOLE: Rectangle = Rectangle { column: 0, row: 0, width: SIDE, height: SIDE };

/// What a layer needs drawn.
pub(super) struct Redraw {
    pub is_partial: bool,
    pub batches: Vec<Batch>,
}

/// Holds either the props that have moved and the game's own casters, or all the other props.
pub(super) struct Tiles {
    is_moving: bool,
    drawn: Grid<Option<Contents>>,
    is_blank: Grid<bool>,
    /// What every tile is known to be right for, with the scene's stamp.
    complete_for: Option<(Coverage, u64)>,
}

impl Tiles {
    /// For a new texture.
    pub fn blank(is_moving: bool) -> Self {
        Self { is_moving, drawn: Grid::default(), is_blank: [[true; SIDE]; SIDE], complete_for: None }
    }

    /// Has every tile drawn again.
    pub fn forget(&mut self) {
        (self.drawn, self.complete_for) = (Grid::default(), None);
    }

    pub fn update(
        &mut self,
        casting: &mut Casting,
        lattice: &Lattice,
        coverage: Coverage,
        is_settled: bool,
    ) -> Option<Redraw> {
        let scene = casting.population.scene();
        let own_stamp = if self.is_moving { casting.own.stamp() } else { 0 };
        let state = Some((coverage, scene.stamp(lattice.half_width as f32, self.is_moving).wrapping_add(own_stamp)));
        if self.complete_for == state {
            return None;
        }
        let wanted = self.wanted(casting, lattice, coverage);
        let mut rectangles = cover(self.stale(&wanted, is_settled || self.is_moving), coverage);
        if rectangles.len() > MOST_RECTANGLES {
            rectangles = cover([[true; SIDE]; SIDE], coverage);
        }
        let is_partial = rectangles.iter().map(|it| it.width * it.height).sum::<usize>() < SIDE * SIDE;
        let mut batches = Vec::new();
        for rectangle in rectangles {
            let was_blank = rectangle.tiles().all(|(column, row)| self.is_blank[row][column]);
            let first = coverage.tile_at(rectangle.column, rectangle.row);
            let reach = coverage.reach(lattice, first, I64Vec2::new(rectangle.width as i64, rectangle.height as i64));
            let has_own = self.own_casters(casting, lattice, reach).next().is_some();
            let is_blank = self.add_casters(casting, lattice, reach) == 0 && !has_own;
            for (column, row) in rectangle.tiles() {
                (self.drawn[row][column], self.is_blank[row][column]) = (wanted[row][column], is_blank);
            }
            if !(was_blank && is_blank) {
                batches.push(casting.batch(lattice.viewpoint_for(first), Some(rectangle.scissor())));
            }
            if has_own {
                casting.own.add_batch(PROJECTION, lattice.lens(), lattice.middle_for(first), rectangle.scissor());
            }
        }
        self.complete_for = state.filter(|_| self.drawn == wanted);
        (!batches.is_empty()).then_some(Redraw { is_partial, batches })
    }

    /// Visits the cells that may have casters within a box of map space.
    fn visit_cells(&self, scene: &Scene, lattice: &Lattice, reach: Box3, mut visit: impl FnMut(Cell)) {
        let is_in_reach = |bounds| overlap(lattice.box_to_map(bounds), reach);
        scene.visit_cells(lattice.half_width as f32, is_in_reach, |cell| {
            if cell.is_moving == self.is_moving {
                visit(cell);
            }
        });
    }

    /// The boxes in map space of the game's casters that this layer has within `reach`.
    fn own_casters(&self, casting: &Casting, lattice: &Lattice, reach: Box3) -> impl Iterator<Item = Box3> {
        let spheres = if self.is_moving { &casting.own.spheres[..] } else { &[] };
        let around = |centre: DVec3, radius: f64| Box3 { min: centre - radius, max: centre + radius };
        spheres.iter().map(move |it| around(lattice.to_map(it.centre), it.radius)).filter(move |&it| overlap(it, reach))
    }

    fn wanted(&self, casting: &Casting, lattice: &Lattice, coverage: Coverage) -> Grid<Option<Contents>> {
        let (first, mut stamps) = (coverage.first_tile, [[0_u64; SIDE]; SIDE]);
        let reach = coverage.reach(lattice, first, I64Vec2::splat(TILES));
        let mut stamp_under = |Box3 { min, max }, stamp: u64| {
            let [min, max] = [min, max].map(|at| lattice.in_tiles(at.xy()).floor().as_i64vec2());
            let hash = std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), stamp);
            for row in min.y.max(first.y)..=max.y.min(first.y + TILES - 1) {
                for column in min.x.max(first.x)..=max.x.min(first.x + TILES - 1) {
                    let stamp = &mut stamps[row.rem_euclid(TILES) as usize][column.rem_euclid(TILES) as usize];
                    *stamp = stamp.wrapping_add(hash);
                }
            }
        };
        self.own_casters(casting, lattice, reach).for_each(|bounds| stamp_under(bounds, casting.own.stamp()));
        self.visit_cells(casting.population.scene(), lattice, reach, |cell| match lattice.box_to_map(cell.bounds) {
            // A game's few props may share one cell however far apart they are, and a new one must not date every tile.
            bounds if (bounds.max - bounds.min).xy().max_element() > 2.0 * lattice.half_width => {
                cell.objects.iter().for_each(|it| stamp_under(lattice.box_to_map(it.object.sphere.bounds()), it.stamp));
            }
            bounds => stamp_under(bounds, cell.stamp),
        });
        let contents = |column, row: usize| Contents {
            tile: coverage.tile_at(column, row),
            slab: coverage.slab,
            stamp: stamps[row][column],
        };
        std::array::from_fn(|row| std::array::from_fn(|column| Some(contents(column, row))))
    }

    /// The tiles to draw now. A step along the sun's rays changes only the farthest casters, and dates every tile, so
    /// unless it must be `exact` it is made good one row a frame.
    fn stale(&self, wanted: &Grid<Option<Contents>>, exact: bool) -> Grid<bool> {
        let can_wait = |column: usize, row: usize| {
            let pair = self.drawn[row][column].zip(wanted[row][column]);
            !exact
                && pair
                    .is_some_and(|(drawn, wanted)| drawn.tile == wanted.tile && drawn.slab.abs_diff(wanted.slab) == 1)
        };
        let next_row = WHOLE.tiles().find(|&(column, row)| can_wait(column, row)).map(|(_, row)| row);
        std::array::from_fn(|row| {
            std::array::from_fn(|column| {
                self.drawn[row][column] != wanted[row][column] && (!can_wait(column, row) || next_row == Some(row))
            })
        })
    }

    /// Adds to the list those that are drawn all over the map and span a texel or more, and says how many there are.
    fn add_casters(&self, casting: &mut Casting, lattice: &Lattice, reach: Box3) -> usize {
        let mut cells = Vec::new();
        self.visit_cells(casting.population.scene(), lattice, reach, |cell| {
            let depth = lattice.box_to_map(cell.bounds).min.z;
            cells.extend(casting.cells.get(cell, casting.population).map(|resident| (depth, resident)));
        });
        // Those nearest the sun hide the others.
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (texel, mut count) = (lattice.texel(), 0);
        for member in cells.iter().flat_map(|(_, cell)| &cell.members) {
            let centre = lattice.to_map(member.centre);
            let radius = f64::from(member.radius + member.play);
            let is_drawn = f64::from(member.draw_distance) > lattice.half_width;
            if is_drawn && radius > texel && overlap(Box3 { min: centre - radius, max: centre + radius }, reach) {
                let shape = &casting.meshes.shapes[member.model as usize];
                let mesh = shape.levels[shape.level_at((radius * DETAIL / texel) as f32)].mesh;
                casting.list.bucket(Bucket::of_casters(mesh)).push(Entry::caster(member.slot, 0));
                count += 1;
            }
        }
        count
    }
}

#[inline]
fn overlap(a: Box3, b: Box3) -> bool {
    (a.min.cmple(b.max) & b.min.cmple(a.max)).all()
}

/// Covers the `marked` tiles with rectangles, greedily.
fn cover(mut marked: Grid<bool>, coverage: Coverage) -> Vec<Rectangle> {
    let seam = coverage.first_tile.rem_euclid(I64Vec2::splat(TILES)).as_usizevec2();
    let end = |start: usize, seam: usize| if start < seam { seam } else { SIDE };
    let mut rectangles = Vec::new();
    while let Some((column, row)) = WHOLE.tiles().find(|&(column, row)| marked[row][column]) {
        let width = marked[row][column..end(column, seam.x)].iter().take_while(|&&it| it).count();
        let is_marked = |line: &&[bool; SIDE]| line[column..column + width].iter().all(|&it| it);
        let height = marked[row..end(row, seam.y)].iter().take_while(is_marked).count();
        let rectangle = Rectangle { column, row, width, height };
        rectangle.tiles().for_each(|(column, row)| marked[row][column] = false);
        rectangles.push(rectangle);
    }
    rectangles
}

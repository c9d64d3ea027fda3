//! How cost grows with the picture, and with the world.

use std::f64::consts::TAU;
use std::time::Instant;

use escarp::glam::{DVec2, DVec3, IVec2, UVec2};
use escarp::heightmap::Heightmap;
use escarp::material::Layer;
use escarp::{CameraPath, Population, Terrain, View, WaterLevel, World};

use super::Stills;
use crate::report::{Resolution, WorldSize, milliseconds};
use crate::routes::pose_over;
use crate::stage::Stage;
use crate::{Error, Subject};

/// Heights are copied in squares of this many samples, which fit a small budget.
const BLOCK: usize = 256;

/// Sizes that the adapter cannot draw are left out.
pub fn resolutions(
    stills: &Stills,
    subject: &Subject,
    terrain: &Terrain,
    population: Population,
) -> Result<Vec<Resolution>, Error> {
    let scales = stills.plan.pick(&[0.25, 0.5, 1.0][..], &[0.25, 0.5, 1.0, 1.5, 2.0]);
    let sizes = scales.iter().map(|scale| (subject.size.as_vec2() * scale).as_uvec2());
    let point = |size: UVec2| {
        let mut stage =
            Stage::new(stills.instruments, &Subject { size, ..*subject }, terrain.clone(), population.clone())?;
        let views: Vec<_> = stills.views.iter().map(|view| View { size, ..*view }).collect();
        Ok(Resolution { size: size.into(), cost: stills.cost(&mut stage, &views)? })
    };
    sizes.filter(|&size| stills.instruments.0.check_size(size).is_ok()).map(point).collect()
}

/// Each world is a square around the middle of the map, mirrored past its edges, and is seen from that middle. So
/// the near ground is the same in all, and only what lies beyond it grows.
pub fn world_sizes(stills: &Stills, subject: &Subject, terrain: &Terrain) -> Result<Vec<WorldSize>, Error> {
    let (longest, cell) = (terrain.snapshot().size().max_element(), terrain.snapshot().cell().min_element());
    let largest = ((longest - 1).next_power_of_two() * 2).clamp(64, 4096);
    let shifts = stills.plan.pick(&[4, 2, 0][..], &[4, 3, 2, 1, 0]);
    let (middle, world) = (Middle::of(terrain, largest + 1), bare(subject.world, terrain));
    let point = |side: u32| {
        let (map, start) = (middle.square(side, world.exaggeration.unwrap_or(1.0)), Instant::now());
        let mut terrain = Terrain::new(map, &world)?;
        let build_ms = milliseconds(start.elapsed());
        terrain.settings = subject.settings;
        let mut stage = Stage::new(stills.instruments, subject, terrain.clone(), Population::new(&terrain))?;
        let view = |(turns, cells_up): (f64, f64)| {
            let pose =
                pose_over(&terrain, terrain.extent() / 2.0, cells_up * cell, DVec2::from_angle(turns * TAU), -0.1);
            stage.fit(pose.view(CameraPath::DEFAULT_FOV, subject.size)?)
        };
        let views = [(0.1, 0.0), (0.43, 10.0), (0.77, 40.0)].into_iter().map(view).collect::<Result<Vec<_>, _>>()?;
        Ok(WorldSize { side, build_ms, cost: stills.cost(&mut stage, &views)? })
    };
    shifts.iter().map(|shift| (largest >> shift) + 1).map(point).collect()
}

/// The world's layers and water, without whatever is tied to its own map.
fn bare(world: &World, terrain: &Terrain) -> World {
    let unexaggerated = |level: f32| WaterLevel::Metres(level / world.exaggeration.unwrap_or(1.0));
    World {
        preset: world.preset,
        exaggeration: world.exaggeration,
        water_level: Some(terrain.water_level().map_or(WaterLevel::None, unexaggerated)),
        layers: world.layers.iter().map(|layer| Layer { channel: None, ..layer.clone() }).collect(),
        ..World::default()
    }
}

/// The heights in the middle of a map.
struct Middle(Heightmap);

impl Middle {
    fn of(terrain: &Terrain, side: u32) -> Self {
        let (whole, cell) = (terrain.snapshot().size(), terrain.snapshot().cell());
        let size = whole.min(UVec2::splat(side));
        let (corner, width, height) = (((whole - size) / 2).as_ivec2(), size.x as usize, size.y as usize);
        let (mut heights, mut block) = (vec![0.0; width * height], vec![0.0; BLOCK * BLOCK]);
        for (x, z) in (0..height).step_by(BLOCK).flat_map(|z| (0..width).step_by(BLOCK).map(move |x| (x, z))) {
            let (first, half) = (corner + IVec2::new(x as i32, z as i32), BLOCK as f64 / 2.0);
            let centre = (first.as_dvec2() + half) * cell;
            let hold = terrain.keep_loaded(DVec3::new(centre.x, 0.0, centre.y), half * cell.max_element());
            // Coarser heights stand in for any that do not fit the budget.
            drop(hold.wait());
            terrain.snapshot().read_heights(0, first, BLOCK, &mut block);
            for (row, part) in heights.chunks_mut(width).skip(z).zip(block.chunks(BLOCK)) {
                row[x..].iter_mut().zip(part).for_each(|(height, read)| *height = *read);
            }
        }
        Self(Heightmap { width: size.x, height: size.y, cell: cell.into(), heights })
    }

    /// Without the `exaggeration` that its heights have, and that loading will apply again.
    fn square(&self, side: u32, exaggeration: f32) -> Heightmap {
        let Heightmap { width, height, cell, heights } = &self.0;
        let mirrored = |count: u32| {
            let (last, first) = (count as i32 - 1, (count / 2) as i32 - (side / 2) as i32);
            (first..first + side as i32).map(move |at| (last - (at.rem_euclid(2 * last) - last).abs()) as usize)
        };
        let columns: Vec<_> = mirrored(*width).collect();
        let rows = mirrored(*height).map(|row| &heights[row * *width as usize..]);
        let heights = rows.flat_map(|row| columns.iter().map(move |&column| row[column] / exaggeration)).collect();
        Heightmap { width: side, height: side, cell: *cell, heights }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_is_cut_from_the_middle_and_mirrored_past_the_edges() {
        let heights = (0..3).flat_map(|row| (0..601).map(move |column| (1000 * row + column) as f32)).collect();
        let map = Heightmap { width: 601, height: 3, cell: [1.0; 2], heights };
        let terrain = Terrain::new(map, &World { exaggeration: Some(2.0), ..World::default() }).unwrap();
        let square = Middle::of(&terrain, 513).square(7, 2.0).heights;
        assert_eq!(square[..7], [2297.0, 2298.0, 2299.0, 2300.0, 2301.0, 2302.0, 2303.0]);
        let middle_column: Vec<_> = square.chunks(7).map(|row| row[3]).collect();
        assert_eq!(middle_column, [2300.0, 1300.0, 300.0, 1300.0, 2300.0, 1300.0, 300.0]);
    }
}

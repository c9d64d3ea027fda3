//! Gridded XYZ: one point on each line, in any order. Points that are left out are voids.

mod lines;

use rayon::prelude::*;

use super::text::{self, is_line_end};
use super::{Decoder, Format};
use crate::geo::{Crs, Placement};
use crate::raster::{Raster, checked_size};
use crate::source::Source;
use crate::{Assumption, Problem, SampleType};
use lines::{Dialect, Point};

/// The format cannot declare a nodata value, so exporters write the raster's own as if it were a height.
const VOID_MARKERS: [f32; 4] = [-9999.0, -32767.0, -32768.0, -99999.0];
/// Scattered points with rounded coordinates also lie on a grid, but a nearly empty one.
const MAX_CELLS_PER_POINT: u64 = 32;

pub(super) fn read(source: &Source) -> Result<Raster, Problem> {
    let dialect = Dialect::detect(&text::start_of(source.text()?)?)?;
    let mut blocks = Vec::new();
    let keep = |points| {
        blocks.push(points);
        Ok(())
    };
    text::parse_blocks(source.text()?, dialect.header_len, is_line_end, |block| dialect.parse(block), keep)?;

    let (columns, rows) = (Axis::through(&blocks, 0)?, Axis::through(&blocks, 1)?);
    let points: usize = blocks.iter().map(Vec::len).sum();
    if columns.count.saturating_mul(rows.count) > points as u64 * MAX_CELLS_PER_POINT {
        return Err(scattered());
    }
    let [width, height] = checked_size([columns.count, rows.count])?;
    let mut heights = vec![f32::NAN; width * height];
    let mut assumptions = Vec::from_iter((points < heights.len()).then_some(Assumption::Gaps));
    for Point { position: [x, y], height: z } in blocks.into_iter().flatten() {
        let cell = &mut heights[rows.index(y) * width + columns.index(x)];
        if VOID_MARKERS.contains(&z) {
            if !assumptions.contains(&Assumption::VoidMarker(z)) {
                assumptions.push(Assumption::VoidMarker(z));
            }
        } else if cell.is_nan() {
            *cell = z;
        } else if (*cell - z).abs() > 0.0 {
            return Err(Problem::Broken(format!("the point at {x}, {y} has two heights, {cell} and {z}")));
        }
    }
    let placement = Placement::new([columns.first, rows.first], [columns.step, rows.step], Crs::default())?;
    let raster = Raster::new(Format::Xyz, [columns.count, rows.count], SampleType::F32, Decoder::Points(heights))?;
    Ok(Raster { placement: Some(placement), assumptions, ..raster })
}

fn scattered() -> Problem {
    let why = "the points do not lie on a regular grid; grid them first, as with gdal_grid or PDAL's writers.gdal";
    Problem::Unsupported(why.into())
}

/// Evenly spaced, rising coordinates.
struct Axis {
    first: f64,
    step: f64,
    count: u64,
}

impl Axis {
    /// The coarsest spacing that every point keeps to, allowing for rounded coordinates.
    fn through(blocks: &[Vec<Point>], axis: usize) -> Result<Self, Problem> {
        let distinct = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            values.dedup();
            values
        };
        let of_block = |points: &Vec<Point>| distinct(points.iter().map(|point| point.position[axis]).collect());
        let merge = |a: Vec<f64>, b: Vec<f64>| distinct([a, b].concat());
        let values = match blocks {
            [only] => of_block(only),
            _ => {
                blocks.par_chunks(64).map(|it| distinct(it.iter().flat_map(of_block).collect())).reduce(Vec::new, merge)
            }
        };
        let [first, .., last] = values[..] else {
            return Err(Problem::Unsupported("the points lie along one line, which is no surface".into()));
        };
        let noise = (last - first) * 1e-7;
        let mut gaps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > noise).collect();
        gaps.sort_by(f64::total_cmp);
        // The gaps of a single step differ by rounding alone, so their mean measures the longer ones well.
        let singles = &gaps[..gaps.partition_point(|&gap| gap < gaps[0] * 1.5)];
        let single = singles.iter().sum::<f64>() / singles.len() as f64;
        let steps: f64 = gaps.iter().map(|gap| (gap / single).round()).sum();
        let step = (last - first) / steps;
        let on_grid = |value: &f64| (((value - first) / step + 0.5).fract() - 0.5).abs() < 0.2;
        if !step.is_normal() || !values.iter().all(on_grid) {
            return Err(scattered());
        }
        Ok(Self { first, step, count: steps as u64 + 1 })
    }

    fn index(&self, value: f64) -> usize {
        ((value - self.first) / self.step + 0.5) as usize
    }
}

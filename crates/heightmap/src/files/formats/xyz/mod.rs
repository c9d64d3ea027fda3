//! Gridded XYZ: one point on each line, in any order. Points that are left out are voids.

mod columns;
mod lines;

use super::text::{self, is_line_end};
use crate::files::format::Format;
use crate::files::markers::is_usual_marker;
use crate::files::pixels::{checked_size, zeroed};
use crate::files::raster::Raster;
use crate::files::source::Source;
use crate::geo::{Crs, Placement};
use crate::{Assumption, ImportOptions, Problem, SampleType};
use lines::{Dialect, Point};

/// Scattered points with rounded coordinates also lie on a grid, but a nearly empty one.
const MAX_CELLS_PER_POINT: u64 = 32;

/// Reads the text twice, for the grid and then for the heights, since the points would take six times the memory.
pub(super) fn read(source: &Source, options: &ImportOptions) -> Result<(Raster, Vec<f32>), Problem> {
    let dialect = Dialect::detect(&text::start_of(source.text()?)?, options.columns)?;
    let ([columns, rows], points) = find_grid(source, &dialect)?;
    if columns.count.saturating_mul(rows.count) > points as u64 * MAX_CELLS_PER_POINT {
        return Err(scattered());
    }
    let [width, height] = checked_size([columns.count, rows.count])?;
    let mut heights = zeroed::<f32>(width * height)?;
    heights.fill(f32::NAN);
    let mut assumptions = Vec::from_iter((points < heights.len()).then_some(Assumption::Gaps));
    assumptions.extend(dialect.guess());

    let mut place = |Point { position: [x, y], height: z }| {
        let changed = || Problem::Broken("the file changed while it was being read".into());
        let cell = &mut heights[rows.index(y).ok_or_else(changed)? * width + columns.index(x).ok_or_else(changed)?];
        // Where two sheets were listed one after the other, the marker of one may lie on a height of the next.
        if cell.is_nan() || is_usual_marker(*cell) && !z.is_nan() {
            *cell = z;
        } else if (*cell - z).abs() > 0.0 && !is_usual_marker(z) {
            return Err(Problem::Broken(format!("the point at {x}, {y} has two heights, {cell} and {z}")));
        }
        Ok(())
    };
    let place_all = |points: Vec<Point>| points.into_iter().try_for_each(&mut place);
    text::parse_blocks(source.text()?, dialect.header_len, is_line_end, |block| dialect.parse(block), place_all)?;

    let placement = Placement::new([columns.first, rows.first], [columns.step, rows.step], Crs::default())?;
    let raster = Raster::new(Format::Xyz, [columns.count, rows.count], SampleType::F32)?;
    Ok((Raster { placement: Some(placement), assumptions, ..raster }, heights))
}

/// The columns and rows that the points lie on, and how many points there are.
fn find_grid(source: &Source, dialect: &Dialect) -> Result<([Axis; 2], usize), Problem> {
    let parse = |block: &[u8]| {
        let points = dialect.parse(block)?;
        let coordinates = [0, 1].map(|axis| distinct(points.iter().map(|point| point.position[axis]).collect()));
        Ok((coordinates, points.len()))
    };
    let (mut seen, mut distinct_len, mut points) = ([Vec::new(), Vec::new()], [0; 2], 0);
    text::parse_blocks(source.text()?, dialect.header_len, is_line_end, parse, |(coordinates, count)| {
        for axis in 0..2 {
            seen[axis].extend(&coordinates[axis]);
            // Only after each doubling, or scattered points would take quadratic time.
            if seen[axis].len() > 2 * distinct_len[axis] {
                seen[axis] = distinct(std::mem::take(&mut seen[axis]));
                distinct_len[axis] = seen[axis].len();
            }
        }
        points += count;
        Ok(())
    })?;
    let [columns, rows] = seen.map(|values| Axis::through(&distinct(values)));
    Ok(([columns?, rows?], points))
}

fn distinct(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

fn scattered() -> Problem {
    let why = "the points do not lie on a regular grid; grid them first, as with gdal_grid or PDAL's writers.gdal, \
               or give --columns if east and north are in other columns";
    Problem::Unsupported(why.into())
}

/// Evenly spaced, rising coordinates.
struct Axis {
    first: f64,
    step: f64,
    count: u64,
}

impl Axis {
    /// The coarsest spacing that all of the sorted `values` keep to, allowing for their rounding.
    fn through(values: &[f64]) -> Result<Self, Problem> {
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

    fn index(&self, value: f64) -> Option<usize> {
        Some(((value - self.first) / self.step + 0.5) as usize).filter(|&index| (index as u64) < self.count)
    }
}

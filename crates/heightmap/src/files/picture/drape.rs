//! Reprojects a picture into the coordinates of the terrain that it is laid on.

use glam::{DMat2, DVec2};

use super::Canvas;
use crate::files::mosaic::Mosaic;
use crate::files::pixels::{checked_size, zeroed};
use crate::files::resample::Resampler;
use crate::geo::{Bounds, Crs, Lattice, Placement, Reprojection, Units, Warp};
use crate::{Assumption, Error, Problem};

/// The pixels that are kept past the terrain's edge, so that it has no fringe.
const MARGIN: f64 = 2.0;

/// The part of a picture that is on the ground.
pub(super) struct Draped {
    pub pixels: Vec<[u8; 4]>,
    pub grid: Lattice,
}

/// `None` if the picture is in the ground's coordinates already.
pub(super) fn onto(
    canvas: Canvas,
    mosaic: &mut Mosaic<[u8; 4]>,
    beside: [u8; 4],
    assumptions: &mut Vec<Assumption>,
) -> Result<Option<Draped>, Error> {
    let Some(placement) = mosaic.placement.clone() else { return Ok(None) };
    let picture = Lattice { placement, size: mosaic.size };
    let map = Lattice { placement: canvas.georeference.placement().clone(), size: canvas.size.map(|it| it as usize) };
    let Some(warp) = warp_between(map, picture, assumptions).map_err(|it| mosaic.blame(it))? else { return Ok(None) };
    let grid = grid_for(&warp).map_err(|it| mosaic.blame(it))?;

    let mut pixels = zeroed(grid.size[0] * grid.size[1]).map_err(|it| mosaic.blame(it))?;
    pixels.fill(beside);
    let mut resampler =
        Resampler::new(Warp { from: grid.clone(), ..warp }, grid.bounds(), &mosaic.inputs[0].source.path);
    let replace = |old: &mut _, new| {
        *old = new;
        false
    };
    resampler.paint(0, &mut pixels, &mut |top, rows| mosaic.read_from(top, rows), replace)?;
    Ok(Some(Draped { pixels, grid }))
}

/// From the map to the picture, unless their coordinates are the same.
fn warp_between(
    map: Lattice,
    mut picture: Lattice,
    assumptions: &mut Vec<Assumption>,
) -> Result<Option<Warp>, Problem> {
    if is_in_bare_degrees(&picture, &map) {
        picture.placement.crs = Crs::WGS_84;
        assumptions.push(Assumption::Degrees);
    }
    let reprojection = Reprojection::between(&picture, &map.placement.crs, assumptions)
        .map_err(|why| Problem::Unsupported(format!("it cannot be laid on the map: {why}")))?;
    if reprojection.is_none() {
        picture.placement.crs = map.placement.crs.clone();
    }
    let is_round_the_back =
        |corner: DVec2| (map.placement.locate(corner.into())[0] - picture.middle()[0]).abs() > 180.0;
    let samples = map.bounds().grown(DVec2::splat(-0.5));
    let wraps = map.placement.crs.units == Some(Units::Degrees)
        && [samples.min, samples.max].into_iter().any(is_round_the_back);
    let reprojection = reprojection.map(Reprojection::inverse);
    Ok((wraps || reprojection.is_some()).then_some(Warp { from: map, to: picture, reprojection }))
}

/// Whether a picture that names no system has longitudes and latitudes, which would put it off a projected map.
fn is_in_bare_degrees(picture: &Lattice, map: &Lattice) -> bool {
    let (own, crs) = (&picture.placement, &map.placement.crs);
    let guess = own.guess_units(picture.size.map(|side| side as f64)).0;
    let is_on_map = map.bounds().contains(map.placement.find(picture.middle()).into());
    own.crs.units.is_none() && guess == Units::Degrees && crs.is_declared() && crs.units != Some(guess) && !is_on_map
}

/// A grid in the map's coordinates that covers their shared ground, with pixels as large as the picture's own.
fn grid_for(warp: &Warp) -> Result<Lattice, Problem> {
    let astray = || Problem::Broken("its coordinates put it wholly off the map".into());
    let (map, picture) = (warp.from.bounds(), warp.to.bounds());
    let outline = warp.inverse().cover(picture).map(|it| it.grown(it.size() * 0.002));
    // The outline of a whole planet's picture means little on a local grid, so the map looks for itself too.
    let is_missed = |&probe: &DVec2| warp.lands(probe) && !outline.is_some_and(|it| it.contains(probe));
    let seen = Bounds::around(map.probes().filter(is_missed)).map(|it| it.grown(map.size() / 32.0));
    let shared = seen.into_iter().chain(outline).reduce(Bounds::union).and_then(|it| it.intersection(map));
    let shared = shared.ok_or_else(astray)?;

    // The median, since a pole has no end of pixels.
    let mut steps: Vec<_> = shared.probes().filter(|&it| warp.lands(it)).filter_map(|it| warp.steps_at(it)).collect();
    let middle = steps.len().checked_sub(1).ok_or_else(astray)? / 2;
    let by_area = |a: &DMat2, b: &DMat2| a.determinant().abs().total_cmp(&b.determinant().abs());
    let typical = *steps.select_nth_unstable_by(middle, by_area).1;
    let pixel = DVec2::new(typical.x_axis.length(), typical.y_axis.length()).recip().min(map.size());

    let covered = shared.grown(pixel * MARGIN);
    let size = checked_size((covered.size() / pixel).ceil().as_u64vec2().into())?;
    let on_map = &warp.from.placement;
    let origin = on_map.locate((covered.min + pixel / 2.0).into());
    let placement = Placement::new(origin, (DVec2::from(on_map.step) * pixel).into(), on_map.crs.clone())?;
    Ok(Lattice { placement, size })
}

//! Joins tiles named with x and y, as Gaea and World Machine write them.
//!
//! The names say neither which way y counts nor whether neighbours share an edge. The seams do.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::plan::{Named, Plan, Slot};
use super::seams::{CLEARLY, Rim, Seams};
use crate::files::formats::Input;
use crate::files::pixels::Pixel;
use crate::{Assumption, Error, ImportOptions, Problem};

static INDICES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(.*)([xy])[_=]?(-?\d+)[-_ .]*([xy])[_=]?(-?\d+)(.*)$").expect("valid pattern"));

/// A tile's x and y, and the rest of its name.
fn parse_name(input: &Input) -> Option<([i64; 2], String)> {
    let name = input.source.path.file_stem()?.to_string_lossy().to_lowercase();
    let (_, [before, first_axis, first, second_axis, second, after]) = INDICES.captures(&name)?.extract();
    let [first, second] = [first.parse::<i32>().ok()?, second.parse().ok()?].map(i64::from);
    let indices = if first_axis == "x" { [first, second] } else { [second, first] };
    (first_axis != second_axis).then(|| (indices, format!("{before}/{after}")))
}

/// The plan that the names and the options give, with no overlap unless they have one.
pub(super) fn as_told<'a>(inputs: &'a [Input], options: &ImportOptions) -> Result<Plan<'a>, Error> {
    arrange(&by_indices(inputs)?, options.flip_y, options.tile_overlap.unwrap_or(0))
}

/// The plan that the seams show, where the options leave it open.
pub(super) fn by_seams<'a, P: Pixel>(
    inputs: &'a [Input],
    options: &ImportOptions,
    assumptions: &mut Vec<Assumption>,
    read_rims: impl FnOnce() -> Result<Vec<Rim<P>>, Error>,
) -> Result<Plan<'a>, Error> {
    if options.tile_overlap.is_some() && options.flip_y {
        return as_told(inputs, options);
    }
    let (named, rims) = (by_indices(inputs)?, read_rims()?);
    let [southward, northward] =
        [1, -1].map(|below| Seams::between(&named, &rims, 1, below).overlapping(options.tile_overlap.unwrap_or(0)));
    let flipped = !options.flip_y && northward.beat(southward);
    assumptions.extend(flipped.then_some(Assumption::FlippedY));
    let flip_y = options.flip_y || flipped;
    let has_rows = named.keys().any(|&[x, y]| named.contains_key(&[x, y + 1]));
    assumptions.extend((has_rows && !flip_y && !southward.fit()).then_some(Assumption::UnflippedY));
    let overlap = options.tile_overlap.unwrap_or_else(|| {
        let seams = [Seams::between(&named, &rims, 0, 1), if flip_y { northward } else { southward }];
        let (across, inside) = (seams[0].across + seams[1].across, seams[0].inside + seams[1].inside);
        // Flat edges show nothing, but sizes such as 513 exist to be shared.
        let shared = if across + inside > 0.0 { across * CLEARLY < inside } else { inputs[0].raster.width % 2 == 1 };
        let shared = shared && inputs.iter().all(|it| it.raster.width.min(it.raster.height) > 1);
        assumptions.push(Assumption::TileOverlap(shared.into()));
        shared.into()
    });
    arrange(&named, flip_y, overlap)
}

fn by_indices<'a>(inputs: &'a [Input]) -> Result<Named<'a>, Error> {
    let (mut named, mut first_set) = (Named::new(), None);
    for (index, input) in inputs.iter().enumerate() {
        let Some((indices, set)) = parse_name(input) else {
            let culprit = inputs.iter().find(|it| it.raster.placement.is_none() && parse_name(it).is_none());
            let culprit = culprit.unwrap_or(input);
            let other = inputs.iter().find(|it| it.source.path != culprit.source.path).unwrap_or(input);
            let why = "to be joined, all files need coordinates, or all need names such as tile_x0_y0";
            return Err(culprit.mismatch(other, why));
        };
        if *first_set.get_or_insert_with(|| set.clone()) != set {
            return Err(inputs[0].mismatch(input, "they belong to different sets of tiles; name the files of one"));
        }
        if let Some(twin) = named.insert(indices, Slot { input, index, at: [0; 2] }) {
            return Err(twin.input.mismatch(input, "they have the same x and y; name the files of one set"));
        }
    }
    Ok(named)
}

/// Columns may differ in width, and rows in height.
fn arrange<'a>(named: &Named<'a>, flip_y: bool, overlap: u32) -> Result<Plan<'a>, Error> {
    let mut slots: Vec<Slot> = named.values().copied().collect();
    for (axis, sign) in [(0, 1), (1, if flip_y { -1 } else { 1 })] {
        let mut lanes = BTreeMap::<i64, Slot>::new();
        for (indices, slot) in named.keys().zip(&slots) {
            let first = lanes.entry(sign * indices[axis]).or_insert(*slot);
            if first.size()[axis] != slot.size()[axis] {
                let ([a, b], [c, d]) = (first.size(), slot.size());
                return Err(first.input.mismatch(slot.input, format!("one is {a}x{b} and the other {c}x{d}")));
            }
            if slot.size()[axis] <= overlap.into() {
                let why = format!("--tile-overlap {overlap} leaves nothing of this tile");
                return Err(Problem::Ambiguous(why).in_file(&slot.input.source.path));
            }
        }
        let mut previous: Option<(i64, Slot)> = None;
        for (&index, lane) in &mut lanes {
            if let Some((before, neighbour)) = previous {
                if index != before + 1 {
                    return Err(neighbour.input.mismatch(lane.input, "the tiles between them are missing"));
                }
                lane.at[axis] = neighbour.end(axis) - u64::from(overlap);
            }
            previous = Some((index, *lane));
        }
        named
            .keys()
            .zip(&mut slots)
            .for_each(|(indices, slot)| slot.at[axis] = lanes[&(sign * indices[axis])].at[axis]);
    }
    Plan::new(slots)
}

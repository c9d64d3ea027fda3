//! A georeference as it is serialised. What is read back may come from anyone.

use serde::{Deserialize, Serialize};

use super::{CELLS, Crs, Definition, Georeference, Placement, Units};

/// A GeoTIFF counts its keys in 16 bits, and writing may add a few.
const MAX_KEYS: usize = u16::MAX as usize - 8;

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    origin: [f64; 2],
    step: [f64; 2],
    crs: Crs,
    cell: [f64; 2],
    resized: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    latitude: Option<f32>,
}

impl From<Georeference> for Stored {
    fn from(
        Georeference { placement: Placement { origin, step, crs }, cell, resized, latitude }: Georeference,
    ) -> Self {
        Self { origin, step, crs, cell, resized, latitude }
    }
}

impl TryFrom<Stored> for Georeference {
    type Error = &'static str;

    fn try_from(Stored { origin, step, crs, cell, resized, latitude }: Stored) -> Result<Self, Self::Error> {
        let placement =
            Placement::new(origin, step, crs).map_err(|_| "the georeference's coordinates make no sense")?;
        if placement.reversed() != [false; 2] {
            return Err("the georeference is not north up");
        }
        if !cell.iter().all(|side| CELLS.contains(side)) {
            return Err("the georeference's cell size is out of range");
        }
        match placement.crs.units {
            None => return Err("the georeference has no unit"),
            Some(Units::Length(metres)) if !metres.is_finite() => return Err("the georeference's unit is no length"),
            Some(_) => {}
        }
        if matches!(&placement.crs.definition, Some(Definition::GeoKeys(keys)) if keys.entries.len() > MAX_KEYS) {
            return Err("the georeference has too many keys");
        }
        if latitude.is_some_and(|degrees| !(-90.0..=90.0).contains(&degrees)) {
            return Err("the georeference's latitude is off the globe");
        }
        Ok(Self { placement, cell, resized, latitude })
    }
}

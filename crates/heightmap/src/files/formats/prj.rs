//! Reads the units from a `.prj` file: well-known text, version 1 or 2, or ArcInfo's older list of keywords.

use crate::Problem;
use crate::geo::{Crs, Definition, Node, Units, unit_by_name};

/// The coordinate system, and the metres per unit of height if it has a vertical part.
pub(crate) fn parse(text: &str) -> Result<(Crs, Option<f64>), Problem> {
    let text = text.trim();
    let parsed = if text.is_empty() {
        Some((Crs::default(), None))
    } else if text.contains('[') {
        well_known_text(text)
    } else {
        keywords(text)
    };
    parsed.ok_or_else(|| Problem::Broken("its .prj is not a coordinate system; mend or remove it".into()))
}

fn well_known_text(text: &str) -> Option<(Crs, Option<f64>)> {
    let root = Node::parse(text)?;
    let vertical = root.find(&["VERT_CS", "VERTCS", "VERTCRS"]).and_then(Node::unit);
    let (system, units) = if let Some(system) = root.planar_system() {
        let names =
            ["Mercator_Auxiliary_Sphere", "Pseudo-Mercator", "Pseudo Mercator", "Web_Mercator", "World_Mercator"];
        let mercator = names.iter().any(|name| text.contains(name));
        (system, if mercator { Units::Mercator } else { Units::Length(system.unit().unwrap_or(1.0)) })
    } else {
        (root.geographic_system()?, Units::Degrees)
    };
    let epsg = system.epsg();
    let mercator = epsg.and_then(|code| Crs::from_epsg(code).units).filter(|&units| units == Units::Mercator);
    Some((Crs { units: mercator.or(Some(units)), epsg, definition: Some(Definition::Wkt(text.into())) }, vertical))
}

fn keywords(text: &str) -> Option<(Crs, Option<f64>)> {
    let value = |key: &str| {
        let mut lines = text.lines().map(str::split_whitespace);
        lines.find_map(|mut words| words.next()?.eq_ignore_ascii_case(key).then(|| words.next())?)
    };
    let units = if value("projection")?.eq_ignore_ascii_case("geographic") {
        Units::Degrees
    } else {
        Units::Length(value("units").and_then(unit_by_name).unwrap_or(1.0))
    };
    Some((Crs { units: Some(units), ..Crs::default() }, value("zunits").and_then(unit_by_name)))
}

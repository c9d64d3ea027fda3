//! GDAL's `.aux.xml` sidecars, and the elements of them that a VRT has too. What they say overrides the raster.

use roxmltree::{Document, Node};

use super::{prj, text};
use crate::Problem;
use crate::files::raster::Raster;
use crate::files::source::Source;
use crate::geo::{Crs, Placement, unit_by_name};

pub(super) fn read(source: &Source, raster: &mut Raster) -> Result<(), Problem> {
    let Some(xml) = source.sidecar_after_name("aux.xml")?.filter(|xml| !xml.trim().is_empty()) else { return Ok(()) };
    let read = Document::parse(xml.trim()).map_err(|error| Problem::damaged("XML", error)).and_then(|document| {
        let dataset = document.root_element();
        let first_band = children(dataset, "PAMRasterBand").find(|band| band.attribute("band") == Some("1"));
        describe(dataset, first_band, raster)
    });
    read.map_err(|problem| Problem::Broken(format!("its .aux.xml: {problem}; mend or remove it")))
}

/// Takes the place from `dataset`, and the meaning of the values from `band`.
pub(super) fn describe(dataset: Node, band: Option<Node>, raster: &mut Raster) -> Result<(), Problem> {
    if let Some(terms) = text_of(dataset, "GeoTransform") {
        let crs = raster.placement.take().map(|placement| placement.crs).unwrap_or_default();
        raster.placement = Some(Placement { crs, ..parse_transform(terms)? });
    }
    if let (Some(placement), Some(system)) = (&mut raster.placement, text_of(dataset, "SRS")) {
        let code = system.to_uppercase().strip_prefix("EPSG:").and_then(|code| code.parse().ok());
        let unknown = |_| Problem::Broken("its SRS is neither well-known text nor an EPSG code".into());
        let (crs, height_unit) = match code {
            Some(code) => (Crs::from_epsg(code), None),
            None => prj::parse(system).map_err(unknown)?,
        };
        placement.crs = crs;
        raster.height_unit = raster.height_unit.or(height_unit);
    }
    let Some(band) = band else { return Ok(()) };
    raster.nodata = number_in(band, "NoDataValue")?.or(raster.nodata);
    raster.height_unit = text_of(band, "UnitType").and_then(unit_by_name).or(raster.height_unit);
    raster.scale_and_offset = line_in(band, ["Scale", "Offset"])?.or(raster.scale_and_offset);
    Ok(())
}

/// GDAL's six terms, which tie the outer corner of the first pixel.
fn parse_transform(terms: &str) -> Result<Placement, Problem> {
    let terms: Option<Vec<f64>> = terms.split(',').map(|term| text::number(term.trim().as_bytes())).collect();
    match terms.as_deref() {
        Some(&[x, a, b, y, d, e]) => Placement::from_axes([x + a / 2.0, y + e / 2.0], [a, d], [b, e]),
        _ => Err(Problem::Broken("its GeoTransform should hold six numbers".into())),
    }
}

/// GDAL finds elements in any case.
pub(super) fn children<'a, 'x>(parent: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.children().filter(move |child| child.tag_name().name().eq_ignore_ascii_case(name))
}

pub(super) fn text_of<'a>(parent: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
    Some(children(parent, name).next()?.text()?.trim()).filter(|text| !text.is_empty())
}

pub(super) fn number_in(parent: Node, name: &'static str) -> Result<Option<f64>, Problem> {
    let bad = |word| Problem::Broken(format!("its {name} is {word:?}, which is not a number"));
    text_of(parent, name).map(|word| text::number(word.as_bytes()).ok_or_else(|| bad(word))).transpose()
}

/// A scale and an offset, unless they change nothing.
pub(super) fn line_in(parent: Node, [scale, offset]: [&'static str; 2]) -> Result<Option<[f64; 2]>, Problem> {
    let line = [number_in(parent, scale)?.unwrap_or(1.0), number_in(parent, offset)?.unwrap_or(0.0)];
    if !line.iter().all(|term| term.is_finite()) {
        return Err(Problem::Broken(format!("its {scale} and {offset} must be finite")));
    }
    Ok(Some(line).filter(|&line| line != [1.0, 0.0]))
}

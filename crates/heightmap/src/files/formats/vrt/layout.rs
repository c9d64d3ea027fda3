//! What a VRT's XML says of its sources: which files they are, and where their pixels go.

use std::path::{Path, PathBuf};

use roxmltree::Node;

use crate::files::foreign::convert_with_gdal;
use crate::files::formats::pam::{children, line_in, number_in, text_of};
use crate::files::formats::text;
use crate::files::source::Source;
use crate::{MAX_SIDE, Problem, SampleType};

const PLAIN_SOURCES: [&str; 3] = ["SimpleSource", "ComplexSource", "AveragedSource"];
/// A source with any other element looks values up, filters them or opens its file in some special way.
const PLAIN_ELEMENTS: [&str; 9] = [
    "SourceFilename",
    "SourceBand",
    "SourceProperties",
    "SrcRect",
    "DstRect",
    "NODATA",
    "ScaleRatio",
    "ScaleOffset",
    "UseMaskBand",
];

/// The refusal of a VRT that does more than copy pixels.
pub(super) fn not_plain(vrt: &Source, what: &str) -> Problem {
    Problem::Unsupported(format!("a VRT that {what} is not read; {}", convert_with_gdal(&vrt.path)))
}

/// One source of one band.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub path: PathBuf,
    /// From zero.
    pub band: usize,
    /// `None` if the whole source lies at the origin.
    pub window: Option<Window>,
    pub nodata: Option<f64>,
    /// The scale and offset of its values.
    pub line: Option<[f64; 2]>,
}

/// A rectangle of pixels, which may reach past the source or the VRT.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Window {
    pub from: [i64; 2],
    pub to: [i64; 2],
    pub size: [i64; 2],
}

pub(super) fn entries(vrt: &Source, band: Node) -> Result<Vec<Entry>, Problem> {
    if band.attribute("subClass").is_some_and(|class| class != "VRTSourcedRasterBand") {
        return Err(not_plain(vrt, "computes its pixels or describes bare bytes"));
    }
    let sources = band.children().filter(|child| child.tag_name().name().ends_with("Source"));
    sources.map(|source| entry(vrt, source)).collect()
}

fn entry(vrt: &Source, source: Node) -> Result<Entry, Problem> {
    let is_among = |names: &[&str], node: Node| names.iter().any(|it| it.eq_ignore_ascii_case(node.tag_name().name()));
    let mut elements = source.children().filter(Node::is_element);
    if !is_among(&PLAIN_SOURCES, source) || !elements.all(|element| is_among(&PLAIN_ELEMENTS, element)) {
        return Err(not_plain(vrt, "filters or looks up its values"));
    }
    let name = children(source, "SourceFilename").next();
    let path = name.and_then(|name| local_path(vrt, name));
    let path = path.ok_or_else(|| not_plain(vrt, "names anything but plain files on this machine"))?;
    let band = text_of(source, "SourceBand").unwrap_or("1").parse::<usize>().ok().and_then(|band| band.checked_sub(1));
    let band = band.ok_or_else(|| not_plain(vrt, "takes a mask for a band"))?;
    let window = match [rectangle(source, "SrcRect")?, rectangle(source, "DstRect")?] {
        [None, None] => None,
        [Some([from, size]), Some([to, drawn])] if (0..2).all(|axis| (size[axis] - drawn[axis]).abs() < 0.1) => {
            // Off the lattice, GDAL's nearest neighbour shifts the source by the nearest whole number of pixels.
            let shifted = [0, 1].map(|axis| to[axis].round() + (from[axis] - to[axis]).round());
            let [from, to, size] = [shifted, to, size].map(|pair| pair.map(|it| it.round() as i64));
            Some(Window { from, to, size })
        }
        _ => return Err(not_plain(vrt, "resamples its sources")),
    };
    let nodata = number_in(source, "NODATA")?.filter(|value| !value.is_nan());
    Ok(Entry { path, band, window, nodata, line: line_in(source, ["ScaleRatio", "ScaleOffset"])? })
}

/// The file in a `SourceFilename`, unless it is a URL, a network share or one of GDAL's virtual paths.
pub(super) fn local_path(vrt: &Source, element: Node) -> Option<PathBuf> {
    let name = element.text()?.trim().replace('\\', "/");
    let has_scheme = name.find(':').is_some_and(|colon| colon > 1 && !name[..colon].contains('/'));
    let is_remote = ["/vsi", "//", "/??/"].iter().any(|start| name.starts_with(start));
    if name.is_empty() || has_scheme || is_remote || name.contains(char::is_control) {
        return None;
    }
    // Other relative paths start from the working directory, which was most often the VRT's folder.
    let as_written = element.attribute("relativeToVRT") != Some("1") && vrt.neighbour(name.as_str().into()).is_ok();
    Some(if as_written { name.into() } else { vrt.path.parent().unwrap_or(Path::new("")).join(name) })
}

/// The offset and the size.
fn rectangle(source: Node, name: &'static str) -> Result<Option<[[f64; 2]; 2]>, Problem> {
    let Some(element) = children(source, name).next() else { return Ok(None) };
    let term = |key| {
        let value = element.attribute(key).and_then(|word| text::number::<f64>(word.trim().as_bytes()));
        let value = value.filter(|value| value.abs() <= 2.0 * MAX_SIDE as f64);
        value.ok_or_else(|| Problem::Broken(format!("a {name} has no sensible {key}")))
    };
    Ok(Some([[term("xOff")?, term("yOff")?], [term("xSize")?, term("ySize")?]]))
}

/// The type that a band rounds its values to, if it is one of integers.
pub(super) fn integer_type(band: Node) -> Option<SampleType> {
    Some(match band.attribute("dataType").unwrap_or("Byte") {
        "Byte" | "UInt8" => SampleType::U8,
        "Int8" => SampleType::I8,
        "UInt16" => SampleType::U16,
        "Int16" => SampleType::I16,
        "UInt32" => SampleType::U32,
        "Int32" => SampleType::I32,
        _ => return None,
    })
}

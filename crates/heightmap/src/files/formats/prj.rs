//! Reads the units from a `.prj` file: well-known text, version 1 or 2, or ArcInfo's older list of keywords.

use crate::Problem;
use crate::geo::{Crs, Definition, Units, unit_by_name};

const MAX_DEPTH: usize = 32;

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
    let (system, units) = if let Some(system) = root.find(&["PROJCS", "PROJCRS", "LOCAL_CS", "ENGCRS"]) {
        let names =
            ["Mercator_Auxiliary_Sphere", "Pseudo-Mercator", "Pseudo Mercator", "Web_Mercator", "World_Mercator"];
        let mercator = names.iter().any(|name| text.contains(name));
        (system, if mercator { Units::Mercator } else { Units::Length(system.unit().unwrap_or(1.0)) })
    } else {
        (root.find(&["GEOGCS", "GEOGCRS", "GEODCRS"])?, Units::Degrees)
    };
    let authority = system.child(&["AUTHORITY", "ID"]).filter(|id| id.values.first() == Some(&"EPSG"));
    let epsg = authority.and_then(|id| id.values.get(1)?.parse().ok());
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

/// `KEYWORD[value, CHILD[...], ...]`
#[derive(Default)]
struct Node<'a> {
    keyword: &'a str,
    values: Vec<&'a str>,
    children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    /// A nameless node that holds all those at the top, as ESRI lists a vertical system beside the other.
    fn parse(text: &'a str) -> Option<Self> {
        let mut open = vec![Node::default()];
        let (mut start, mut quoted) = (0, false);
        for (at, mark) in text.match_indices(['"', '[', ']', ',']) {
            quoted ^= mark == "\"";
            if quoted || mark == "\"" {
                continue;
            }
            let word = text[start..at].trim().trim_matches('"');
            start = at + 1;
            if mark == "[" {
                (open.len() < MAX_DEPTH).then(|| open.push(Node { keyword: word, ..Node::default() }))?;
            } else if !word.is_empty() {
                open.last_mut()?.values.push(word);
            }
            if mark == "]" {
                let closed = open.pop()?;
                open.last_mut()?.children.push(closed);
            }
        }
        open.pop().filter(|_| open.is_empty())
    }

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keywords.iter().any(|it| it.eq_ignore_ascii_case(child.keyword)))
    }

    fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.child(keywords).or_else(|| self.children.iter().find_map(|child| child.find(keywords)))
    }

    /// Metres per unit of this system, which version 2 may give on each axis.
    fn unit(&self) -> Option<f64> {
        let units = ["UNIT", "LENGTHUNIT"];
        let unit = self.child(&units).or_else(|| self.child(&["AXIS"])?.child(&units))?;
        unit.values.get(1)?.parse().ok().filter(|metres: &f64| metres.is_normal() && *metres > 0.0)
    }
}

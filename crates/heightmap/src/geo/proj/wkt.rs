//! A system in well-known text. `proj4wkt` translates its projection, but knows no datum by name.

use super::Terms;
use crate::geo::Node;

/// The geographic systems of datums that are still met, by how their names start in ESRI's text and in EPSG's.
const DATUMS: &[(u16, &[&str])] = &[
    (4121, &["ggrs1987", "greekgeodeticreferencesystem1987"]),
    (4123, &["kkj", "kartastokoordinaattijarjestelma"]),
    (4124, &["rt1990", "riketskoordinatsystem1990"]),
    (4141, &["israel"]),
    (4150, &["ch1903"]),
    (4156, &["sjtsk", "systemoftheunifiedtrigonometrical", "systemjednotnetrigonometricke"]),
    (4178, &["pulkovo1942adj1983", "pulkovo194283"]),
    (4179, &["pulkovo1942adj1958", "pulkovo194258"]),
    (4181, &["luxembourg"]),
    (4202, &["australian1966", "australiangeodeticdatum1966"]),
    (4203, &["australian1984", "australiangeodeticdatum1984"]),
    (4230, &["european1950", "europeandatum1950"]),
    (4237, &["hungarian1972", "hungariandatum1972"]),
    (4265, &["montemario"]),
    (4267, &["northamerican1927", "northamericandatum1927"]),
    (4272, &["newzealand1949", "newzealandgeodeticdatum1949"]),
    (4275, &["ntf", "nouvelletriangulationfrancaise"]),
    (4277, &["osgb1936", "ordnancesurveyofgreatbritain1936"]),
    (4284, &["pulkovo1942"]),
    (4289, &["amersfoort"]),
    (4299, &["tm65"]),
    (4300, &["tm75", "geodeticdatumof1965"]),
    (4301, &["tokyo"]),
    (4312, &["mgi", "militargeographischeinstitut"]),
    (4313, &["belge1972", "reseaunationalbelge1972"]),
    (4314, &["deutscheshauptdreiecksnetz"]),
    (4322, &["wgs1972", "worldgeodeticsystem1972"]),
    (4618, &["southamerican1969", "southamericandatum1969"]),
];

pub(super) fn terms(text: &str) -> Option<Terms> {
    // Parsing it here first also bounds its depth, which `proj4wkt` does not.
    let root = Node::parse(text)?;
    let system = root.planar_system().or(root.geographic_system())?;
    let mut terms = Terms::default().and(&proj4wkt::wkt_to_projstring(system.text).ok()?);
    let name = system.find(&["DATUM", "ENSEMBLE"]).and_then(|datum| datum.values.first());
    terms.datum_name = name.map(|name| name.escape_debug().to_string());

    let code = root.geographic_system().and_then(Node::epsg).or_else(|| code_of_datum(name?));
    if let Some(known) = code.and_then(Terms::of_geographic_code).filter(|_| system.find(&["TOWGS84"]).is_none()) {
        terms.remove(&["towgs84"]);
        for term in ["datum", "towgs84"] {
            known.get(term).into_iter().for_each(|value| terms.set(term, value));
        }
    }
    Some(terms)
}

fn code_of_datum(name: &str) -> Option<u16> {
    let name = name.strip_prefix("D_").unwrap_or(name).to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    // Serbia's and Slovenia's MGI 1901 is not Austria's MGI.
    let is_it = |start: &&str| name.starts_with(start) && !name.ends_with("1901");
    DATUMS.iter().find(|(_, names)| names.iter().any(is_it)).map(|&(code, _)| code)
}

pub(super) fn names_a_projection(text: &str) -> bool {
    Node::parse(text).is_some_and(|root| root.find(&["PROJECTION", "METHOD"]).is_some())
}

pub(super) fn counts_in_grads(text: &str) -> bool {
    let unit = Node::parse(text).and_then(|root| root.geographic_system()?.unit());
    unit.is_some_and(|radians| (radians.to_degrees() - 0.9).abs() < 1e-6)
}

//! Reads the points of a GPX 1.0 or 1.1 file.

use glam::DVec2;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

pub(super) struct Mistake {
    pub line: Option<usize>,
    pub what: String,
}

/// Longitudes and latitudes: a list for each segment of its tracks or, if it has none, for each route. None is empty,
/// and there is at least one.
pub(super) fn parse(text: &str) -> Result<Vec<Vec<DVec2>>, Mistake> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    // Some devices do not escape a name such as "B & B".
    reader.config_mut().allow_dangling_amp = true;
    let (mut document, mut depth) = (Document::default(), 0_usize);
    let at = |offset: u64, what| {
        let breaks = text.bytes().take(offset as usize).filter(|&byte| byte == b'\n').count();
        Mistake { line: Some(breaks + 1), what }
    };
    loop {
        let event = reader.read_event().map_err(|error| match document.has_begun {
            true => at(reader.error_position(), format!("its XML is broken: {}", plain(&error.to_string()))),
            false => not_gpx(),
        });
        match event? {
            Event::Start(element) if !document.has_begun && element.local_name().as_ref() != b"gpx" => {
                return Err(not_gpx());
            }
            Event::Start(element) => {
                depth += 1;
                document.take(&element).map_err(|what| at(reader.buffer_position(), what))?;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => return Err(at(reader.buffer_position(), "it is cut short".into())),
            Event::Eof => return document.finish(),
            _ => {}
        }
    }
}

#[derive(Default)]
struct Document {
    has_begun: bool,
    segments: Vec<Vec<DVec2>>,
    routes: Vec<Vec<DVec2>>,
}

impl Document {
    fn take(&mut self, element: &BytesStart) -> Result<(), String> {
        self.has_begun = true;
        match element.local_name().as_ref() {
            b"trk" | b"trkseg" => self.segments.push(Vec::new()),
            b"rte" => self.routes.push(Vec::new()),
            b"trkpt" => self.segments.last_mut().ok_or("a <trkpt> is outside any <trk>")?.push(point(element)?),
            b"rtept" => self.routes.last_mut().ok_or("a <rtept> is outside any <rte>")?.push(point(element)?),
            _ => {}
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<Vec<DVec2>>, Mistake> {
        if !self.has_begun {
            return Err(not_gpx());
        }
        let filled = |lists: Vec<Vec<DVec2>>| lists.into_iter().filter(|list| !list.is_empty()).collect::<Vec<_>>();
        let found = [self.segments, self.routes].map(filled).into_iter().find(|lists| !lists.is_empty());
        found.ok_or(Mistake { line: None, what: "it has no track or route; waypoints alone are not followed".into() })
    }
}

fn point(element: &BytesStart) -> Result<DVec2, String> {
    let degrees = |name: &str, most: f64| {
        let attribute = element.try_get_attribute(name).map_err(|error| format!("its XML is broken: {error}"))?;
        let attribute = attribute.ok_or_else(|| format!("a point has no `{name}`"))?;
        let text = String::from_utf8_lossy(&attribute.value);
        let number = text.trim().parse().ok().filter(|degrees: &f64| degrees.abs() <= most);
        number.ok_or_else(|| format!("`{name}` must be degrees from -{most} to {most}, not `{}`", plain(&text)))
    };
    Ok(DVec2::new(degrees("lon", 180.0)?, degrees("lat", 90.0)?))
}

fn not_gpx() -> Mistake {
    Mistake { line: None, what: "it is not a GPX file, which is XML that begins with <gpx>".into() }
}

/// Text from the file, made fit for a message of one line.
fn plain(text: &str) -> String {
    text.chars().take(120).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

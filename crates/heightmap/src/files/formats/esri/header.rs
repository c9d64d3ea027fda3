//! The keys and values at the head of an ASCII grid, or in a `.hdr`.

use std::collections::BTreeMap;

use crate::Problem;
use crate::files::formats::text;
use crate::files::source::Source;
use crate::geo::{Crs, Placement};

pub(crate) fn starts_with_header(source: &Source) -> Result<bool, Problem> {
    let header = Header::parse(&text::start_of(source.text()?)?);
    Ok(header.word(&["ncols", "nrows"]).is_some())
}

/// Keys and their values, in lower case.
pub(super) struct Header {
    values: BTreeMap<String, String>,
    /// The bytes before the first line of heights.
    pub len: usize,
}

impl Header {
    pub fn parse(text: &[u8]) -> Self {
        let mut header = Self { values: BTreeMap::new(), len: 0 };
        for line in text.split_inclusive(text::is_line_end) {
            let lower = String::from_utf8_lossy(line).to_lowercase();
            let mut words = lower.split(|it: char| it.is_whitespace() || it == '=').filter(|word| !word.is_empty());
            if let Some(key) = words.next() {
                if text::height(key.as_bytes()).is_some()
                    || key.starts_with(|it: char| it.is_ascii_digit() || it == '-')
                {
                    break;
                }
                header.values.insert(key.into(), words.next().unwrap_or_default().into());
            }
            header.len += line.len();
        }
        header
    }

    /// The value of the first of these synonyms that is present.
    pub fn word(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.values.get(*key)).map(String::as_str)
    }

    pub fn number(&self, keys: &[&str]) -> Result<Option<f64>, Problem> {
        let bad = |word| Problem::Broken(format!("the header's {} is {word:?}, which is not a number", keys[0]));
        self.word(keys).map(|word| text::number(word.as_bytes()).ok_or_else(|| bad(word))).transpose()
    }

    pub fn count(&self, key: &str) -> Result<Option<u64>, Problem> {
        match self.number(&[key])? {
            Some(value) if value < 0.0 || value.fract() != 0.0 => {
                Err(Problem::Broken(format!("the header's {key} is {value:?}, which is not a count")))
            }
            value => Ok(value.map(|value| value as u64)),
        }
    }

    pub fn size(&self) -> Result<[u64; 2], Problem> {
        let required = |key| self.count(key)?.ok_or_else(|| Problem::Broken(format!("the header has no {key}")));
        Ok([required("ncols")?, required("nrows")?])
    }

    pub fn nodata(&self) -> Result<Option<f64>, Problem> {
        let keys = ["nodata_value", "nodata"];
        match self.word(&keys).and_then(|word| text::height(word.as_bytes())) {
            Some(value) => Ok(Some(value.into())),
            None => self.number(&keys),
        }
    }

    pub fn placement(&self, rows: u64) -> Result<Option<Placement>, Problem> {
        let (Some(dx), Some(dy)) =
            (self.number(&["cellsize", "xdim", "dx"])?, self.number(&["cellsize", "ydim", "dy"])?)
        else {
            return Ok(None);
        };
        if dx <= 0.0 || dy <= 0.0 {
            return Err(Problem::Broken("the header's cell size is not above zero".into()));
        }
        if self.number(&["rotation"])?.is_some_and(|angle| angle != 0.0) {
            return Err(Problem::Rotated);
        }
        let west = match self.number(&["xllcenter", "xllcentre", "ulxmap"])? {
            Some(centre) => centre,
            None => self.number(&["xllcorner"])?.unwrap_or(0.0) + dx / 2.0,
        };
        let south = match self.number(&["yllcenter", "yllcentre"])? {
            Some(centre) => centre,
            None => self.number(&["yllcorner"])?.unwrap_or(0.0) + dy / 2.0,
        };
        let north = self.number(&["ulymap"])?.unwrap_or(south + (rows as f64 - 1.0) * dy);
        Placement::new([west, north], [dx, -dy], Crs::default()).map(Some)
    }
}

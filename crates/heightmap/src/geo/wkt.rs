//! The tree of a coordinate system in well-known text, version 1 or 2.

const MAX_DEPTH: usize = 32;

/// `KEYWORD[value, CHILD[...], ...]`
#[derive(Default)]
pub(crate) struct Node<'a> {
    keyword: &'a str,
    /// From the keyword to the closing bracket.
    pub text: &'a str,
    pub values: Vec<&'a str>,
    children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    /// A nameless node that holds all those at the top, as ESRI lists a vertical system beside the other.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut open = vec![Node::default()];
        let (mut start, mut quoted) = (0, false);
        for (at, mark) in text.match_indices(['"', '[', ']', ',']) {
            quoted ^= mark == "\"";
            if quoted || mark == "\"" {
                continue;
            }
            let word = text[start..at].trim().trim_matches('"');
            let rest = &text[start..];
            start = at + 1;
            if mark == "[" {
                (open.len() < MAX_DEPTH).then(|| open.push(Node { keyword: word, text: rest, ..Node::default() }))?;
            } else if !word.is_empty() {
                open.last_mut()?.values.push(word);
            }
            if mark == "]" {
                let mut closed = open.pop().filter(|_| !open.is_empty())?;
                closed.text = &closed.text[..closed.text.len() - (text.len() - start)];
                open.last_mut()?.children.push(closed);
            }
        }
        open.pop().filter(|_| open.is_empty())
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keywords.iter().any(|it| it.eq_ignore_ascii_case(child.keyword)))
    }

    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.child(keywords).or_else(|| self.children.iter().find_map(|child| child.find(keywords)))
    }

    /// The system that measures lengths: a projected one, or a local one.
    pub fn planar_system(&self) -> Option<&Self> {
        self.find(&["PROJCS", "PROJCRS", "LOCAL_CS", "ENGCRS"])
    }

    pub fn geographic_system(&self) -> Option<&Self> {
        self.find(&["GEOGCS", "GEOGCRS", "GEODCRS", "BASEGEOGCRS", "BASEGEODCRS"])
    }

    pub fn epsg(&self) -> Option<u16> {
        let authority = self.child(&["AUTHORITY", "ID"]).filter(|id| id.values.first() == Some(&"EPSG"))?;
        authority.values.get(1)?.parse().ok()
    }

    /// Metres or radians per unit of this system, which version 2 may give on each axis.
    pub fn unit(&self) -> Option<f64> {
        let units = ["UNIT", "LENGTHUNIT", "ANGLEUNIT"];
        let unit = self.child(&units).or_else(|| self.child(&["AXIS"])?.child(&units))?;
        unit.values.get(1)?.parse().ok().filter(|metres: &f64| metres.is_normal() && *metres > 0.0)
    }
}

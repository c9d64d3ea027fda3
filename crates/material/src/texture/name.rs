//! What an image's file name says it is: which map, and of which set.

use super::NormalConvention;
use std::{ops::Range, path::Path};

/// One of a layer's maps, and how libraries and engines name it.
pub(super) struct Kind {
    /// In [`TextureFiles`](super::TextureFiles).
    pub key: &'static str,
    /// Best first. Each may be written as several words.
    names: &'static [&'static str],
    /// As often meant otherwise, so that to go by one is a guess.
    initials: &'static [&'static str],
}

pub(super) const KINDS: [Kind; 5] = [
    Kind {
        key: "albedo",
        names: &[
            "albedoheight",
            "albht",
            "albedo",
            "basecolor",
            "basecolour",
            "color",
            "colour",
            "diffuse",
            "diff",
            "col",
            "alb",
            "dif",
            "clr",
            "albedotransparency",
            "colormap",
            "diffusemap",
        ],
        initials: &["bc", "d", "c", "b", "a", "base"],
    },
    Kind {
        key: "normal",
        names: &[
            "normalroughness",
            "nrmrgh",
            "normalgl",
            "normaldx",
            "normal",
            "nor",
            "nrm",
            "normals",
            "norm",
            "nrml",
            "nml",
            "nmap",
            "normalmap",
            "ddn",
        ],
        initials: &["n", "nm"],
    },
    Kind {
        key: "height",
        names: &["displacement", "height", "disp", "displace", "heights", "heightmap", "hgt", "bump"],
        initials: &["h", "dp"],
    },
    Kind {
        key: "roughness",
        names: &[
            "roughness",
            "rough",
            "rgh",
            "arm",
            "orm",
            "roughao",
            "occlusionroughnessmetallic",
            "metallicroughness",
            "glossiness",
            "gloss",
            "smoothness",
        ],
        initials: &["r"],
    },
    Kind {
        key: "occlusion",
        names: &["ambientocclusion", "occlusion", "ao", "arm", "orm", "occ", "occlusionroughnessmetallic"],
        initials: &["o"],
    },
];

/// The names of roughness maps in which white is smooth.
const GLOSS: [&str; 3] = ["glossiness", "gloss", "smoothness"];
/// Images that come with a set, and that a layer has no use for.
const UNUSED: [&str; 17] = [
    "metallic",
    "metalness",
    "metallicsmoothness",
    "specular",
    "spec",
    "refl",
    "reflection",
    "opacity",
    "alpha",
    "emissive",
    "emission",
    "cavity",
    "translucency",
    "mask",
    "preview",
    "thumb",
    "thumbnail",
];
/// What may follow a map's name, besides numbers. `k` is what is left of `4k`.
const QUALIFIERS: [&str; 18] = [
    "k", "gl", "ogl", "opengl", "dx", "directx", "map", "png", "jpg", "var", "lod", "bit", "px", "x", "tex", "texture",
    "srgb", "copy",
];

/// A file's stem, as words in lower case and numbers.
pub(super) struct Name {
    words: Vec<String>,
    /// How many of them are left without the qualifiers at the end.
    end: usize,
}

/// A known name, and the words that spell it.
#[derive(Clone)]
struct Phrase {
    name: &'static str,
    words: Range<usize>,
}

/// One way to take a name as that of a map.
pub(super) struct Reading {
    pub is_guess: bool,
    /// Among the names of its kind. Lower is better.
    pub rank: usize,
    pub is_gloss: bool,
    /// What the other words call the set, without its size.
    pub set: String,
}

impl Name {
    pub fn of(path: &Path) -> Self {
        let words = words(&path.file_stem().unwrap_or_default().to_string_lossy());
        Self { end: without_qualifiers(&words), words }
    }

    /// By the name that ends it, so that `rough_wall_diff_1k` is a colour map. Failing that, by one anywhere in it.
    pub fn as_map(&self, kind: &Kind) -> Option<Reading> {
        let ending = self.ending();
        let inner = || (1..self.end).rev().find_map(|end| self.longest(end, all_names()));
        let Phrase { name, words } = ending.clone().or_else(inner)?;
        let rank = kind.names.iter().chain(kind.initials).position(|known| *known == name)?;
        Some(Reading {
            is_guess: ending.is_none() || rank >= kind.names.len(),
            rank,
            is_gloss: GLOSS.contains(&name),
            set: set_name(&self.words[if words.start > 0 { 0..words.start } else { words.end..self.end }]),
        })
    }

    /// As a colour map that has only its set's name, as `rock` beside `rock_n` does.
    pub fn as_bare(&self) -> Option<Reading> {
        let bare = Reading { is_guess: true, rank: usize::MAX, is_gloss: false, set: set_name(&self.words) };
        self.ending().is_none().then_some(bare)
    }

    pub fn convention(&self) -> Option<NormalConvention> {
        let has = |names: &[&str]| {
            (1..=self.words.len()).any(|end| names.iter().any(|name| start_of(name, &self.words[..end]).is_some()))
        };
        let opengl = has(&["gl", "ogl", "normalgl", "opengl"]).then_some(NormalConvention::OpenGl);
        has(&["dx", "normaldx", "directx"]).then_some(NormalConvention::DirectX).or(opengl)
    }

    /// The 4 of `4k`, or 0.
    pub fn size(&self) -> u32 {
        self.words.windows(2).find(|pair| is_size(pair)).and_then(|pair| pair[0].parse().ok()).unwrap_or(0)
    }

    pub fn words_shared_with(&self, other: &Self) -> usize {
        self.words.iter().filter(|word| other.words.contains(word)).count()
    }

    fn ending(&self) -> Option<Phrase> {
        self.before_workflow()
            .or_else(|| self.longest(self.end, all_names().chain(UNUSED)))
            .or_else(|| self.longest(self.end, KINDS.iter().flat_map(|kind| kind.initials).copied()))
    }

    /// Poliigon ends every file with its size and its workflow: `_COL_3K_METALNESS`.
    fn before_workflow(&self) -> Option<Phrase> {
        let (last, before) = self.words[..self.end].split_last()?;
        let is_workflow = ["metalness", "specular"].contains(&last.as_str()) && is_size(before.last_chunk::<2>()?);
        self.longest(without_qualifiers(before), all_names()).filter(|_| is_workflow)
    }

    /// Of the `names` that stop at the word `end`.
    fn longest(&self, end: usize, names: impl Iterator<Item = &'static str>) -> Option<Phrase> {
        let found = names.filter_map(|name| Some(Phrase { name, words: start_of(name, &self.words[..end])?..end }));
        found.min_by_key(|phrase| phrase.words.start)
    }
}

fn all_names() -> impl Iterator<Item = &'static str> {
    KINDS.iter().flat_map(|kind| kind.names).copied()
}

/// How many `words` are left once those at the end are gone.
fn without_qualifiers(words: &[String]) -> usize {
    let qualifier = QUALIFIERS.iter().filter_map(|word| start_of(word, words)).min();
    let number = words.last().is_some_and(|last| is_number(last)).then(|| words.len() - 1);
    qualifier.or(number).map_or(words.len(), |start| without_qualifiers(&words[..start]))
}

/// Splits at punctuation, around numbers, and at the humps of `RockAOMap`.
fn words(stem: &str) -> Vec<String> {
    let letters: Vec<char> = stem.chars().collect();
    let mut spaced = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let before = letters[index.saturating_sub(1)];
        let starts_word = before.is_lowercase() || letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let is_break = before.is_numeric() != letter.is_numeric() || letter.is_uppercase() && starts_word;
        spaced.extend(is_break.then_some(' ').into_iter().chain(letter.to_lowercase()));
    }
    spaced.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// Where the last of the `words` start that together spell `name`.
fn start_of(name: &str, words: &[String]) -> Option<usize> {
    let (last, before) = words.split_last()?;
    match name.strip_suffix(last.as_str())? {
        "" => Some(before.len()),
        rest => start_of(rest, before),
    }
}

fn set_name(words: &[String]) -> String {
    let is_of_size = |index: usize| is_size(&words[index..]) || is_size(&words[index.saturating_sub(1)..]);
    (0..words.len()).filter(|&index| !is_of_size(index)).map(|index| words[index].as_str()).collect()
}

/// Whether they start with one such as `4k`.
fn is_size(words: &[String]) -> bool {
    matches!(words, [number, unit, ..] if is_number(number) && unit == "k")
}

fn is_number(word: &str) -> bool {
    word.starts_with(char::is_numeric)
}

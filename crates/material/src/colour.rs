//! A colour as a world file says it.

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

/// Reads `[r, g, b]` or `"#rrggbb"`.
#[doc(hidden)]
pub fn read_colour<'de, D: Deserializer<'de>>(written: D) -> Result<Option<[u8; 3]>, D::Error> {
    written.deserialize_any(Colour)
}

struct Colour;

impl<'de> Visitor<'de> for Colour {
    type Value = Option<[u8; 3]>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("[r, g, b] from 0 to 255, or \"#rrggbb\"")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(list)).map(Some)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        let digits = text.strip_prefix('#').filter(|it| it.len() == 6 && !it.starts_with('+'));
        let [_, colour @ ..] = digits
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))?
            .to_be_bytes();
        Ok(Some(colour))
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }
}

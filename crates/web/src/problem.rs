//! Errors as the element shows them: the cause, and then the cure.

use escarp::stream::{self, PackError, PackFault};
use escarp::{Error, RenderError, ViewError};
use wasm_bindgen::{JsError, JsValue};

pub struct Problem(pub String);

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let cure = match &error {
            Error::Pack(error) => cure(error),
            Error::Tile(error) if let stream::Error::Pack(error) = &**error => cure(error),
            _ => None,
        };
        Self(cure.map_or_else(|| error.to_string(), |cure| format!("{error}; {cure}")))
    }
}

/// For the faults whose own messages have none.
fn cure(error: &PackError) -> Option<&'static str> {
    match error.fault {
        PackFault::Status(404 | 410) => Some("check the address, and that the pack was uploaded"),
        PackFault::Status(401 | 403) => Some("make the pack public, or give an address that is signed"),
        PackFault::Status(_) => Some("try again later"),
        PackFault::NotAPack => Some("check the address, or make a pack with `escarp bake`"),
        PackFault::DamagedTile(_) => Some("upload the pack again, or bake it again"),
        _ => None,
    }
}

impl From<RenderError> for Problem {
    fn from(error: RenderError) -> Self {
        Self(error.to_string())
    }
}

impl From<ViewError> for Problem {
    fn from(error: ViewError) -> Self {
        Self(error.to_string())
    }
}

impl From<Problem> for JsValue {
    fn from(Problem(message): Problem) -> Self {
        JsError::new(&message).into()
    }
}

//! Why there is no model.

use std::path::PathBuf;

/// A model's file could not be used. It displays as one line that names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("the model {}: {flaw}", path.display())]
pub struct Error {
    /// The model's file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub flaw: Flaw,
}

/// What is wrong with a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// Its file could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A buffer or a picture that it refers to could not be read.
    #[error("{name}: {cause}")]
    Resource {
        /// What the model calls it.
        name: String,
        /// Why not.
        cause: String,
    },
    /// It breaks the rules of glTF, or needs an extension that is not supported.
    #[error("it is not glTF 2 that Escarp can read: {0}")]
    Format(String),
    /// It has nothing to draw.
    #[error("it has no triangles")]
    Empty,
    /// A number in it makes no sense.
    #[error("{0}")]
    Value(&'static str),
    /// It is over a limit.
    #[error("it has over {limit} {of}")]
    TooLarge {
        /// The most that is allowed.
        limit: usize,
        /// What is counted.
        of: &'static str,
    },
}

pub(crate) fn at_most(count: usize, limit: usize, of: &'static str) -> Result<(), Flaw> {
    if count <= limit { Ok(()) } else { Err(Flaw::TooLarge { limit, of }) }
}

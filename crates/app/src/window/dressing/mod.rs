//! The tools of the Edit tab.

mod aim;
mod brushes;
mod courses;
mod history;
mod layers;
mod marks;
mod selection;
mod things;
pub mod water;

pub use brushes::{Brush, Brushes};
pub use courses::{Course, Courses};
pub use history::History;
pub use things::{Kind, Things};

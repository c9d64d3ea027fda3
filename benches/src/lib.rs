//! Measures what a terrain costs to draw, and why. `escarp bench` is its command line.
//!
//! [`run()`] flies a [`Subject`] as a [`Plan`] says, and gives a [`Report`], which is stored as JSON and shown as one
//! HTML page. A [`Comparison`] of two reports tells change from noise. `docs/benchmarks.md` has the method.

mod compare;
mod error;
mod identity;
mod laps;
mod live;
mod page;
mod pixel_error;
mod plan;
mod report;
mod routes;
mod run;
mod stage;
mod statistics;
mod studies;
mod yardstick;

pub use compare::Comparison;
pub use error::Error;
pub use plan::{Plan, Subject};
pub use report::{Report, grouped};
pub use run::run;

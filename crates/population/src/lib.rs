//! What stands on a terrain: models that are placed or scattered, and lamps.
//!
//! A [`Population`] keeps them on the ground as it streams and is edited, and finds what each view must draw of them.
//! Positions are in the terrain's own space, so they move with it.

mod attachment;
mod error;
mod grass;
mod grove;
mod plots;
mod population;
mod prop;
mod scatter;
mod seen;

pub use error::Error;
pub use population::Population;
pub use prop::{Footing, Lamp, ModelId, Prop};
pub use scatter::Scatter;
pub use seen::Seen;

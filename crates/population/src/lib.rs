//! What stands on a terrain: models that are placed or scattered, and lamps.
//!
//! A [`Population`] keeps them on the ground as it streams and is edited, and finds what each view must draw of them.
//! Positions are in the terrain's own space, so they move with it.

mod attachment;
mod census;
mod error;
mod footprint;
mod grass;
mod grove;
mod keys;
mod lamps;
mod plots;
mod population;
mod prop;
mod props;
mod register;
mod scatter;
mod seen;
mod sowing;
mod woods;

#[doc(hidden)]
pub use census::{Census, Rectangle, overlap};
pub use error::Error;
pub use keys::ObjectEvent;
pub use population::Population;
pub use prop::{Footing, Lamp, ModelId, Prop};
#[doc(hidden)]
pub use register::Registry;
pub use scatter::Scatter;
pub use seen::Seen;
#[doc(hidden)]
pub use sowing::Seedling;
#[doc(hidden)]
pub use woods::{Tree, Woods};

//! Lakes and rivers.
//!
//! A [`Planner`] floods each [`Lake`]'s basin and carves each [`River`]'s bed. The result is a [`WaterMap`]:
//! one surface over the terrain's own triangles, which queries, the layers'
//! rules and the [`Mesh`] all read. So waters that meet have no seam, and what is drawn is what is answered.

mod bed;
mod error;
mod flats;
mod ground;
mod lake;
mod lattice;
mod map;
mod mesh;
mod outline;
mod planner;
mod river;
mod spline;

pub use bed::Beds;
pub use error::{Error, LakeProblem, RiverProblem};
pub use flats::LakeSearch;
pub use ground::{Ground, LoadTile};
pub use lake::Lake;
pub use map::{Sample, WaterMap};
pub use mesh::{Chunk, Mesh, Vertex};
pub use planner::{Planned, Planner};
pub use river::River;
pub use spline::catmull_rom;

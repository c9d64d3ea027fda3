//! Objects, lights and what can see what.
//!
//! A [`Scene`] holds bounding spheres, lights and anti-portals. [`Scene::cull`] takes the patches that were selected
//! for a view, and fills a [`Visible`] with what else that view must draw. Every test is conservative: it may keep
//! something hidden, and never drops something seen. Positions are in the game's space.

mod anti_portal;
mod cluster;
mod error;
mod light;
mod light_lists;
mod lookout;
mod mesh_version;
mod node;
mod object;
mod scene;
mod shadow;
mod shape;
#[doc(hidden)]
pub mod switches;
mod tree;
mod visibility;
mod visible;
mod walk;

pub use anti_portal::AntiPortal;
#[doc(hidden)]
pub use cluster::{Cell, CellId, Cluster, ClusterId};
pub use error::Error;
pub use light::{Cone, Light, Shadow, Trigger};
pub use light_lists::{Lit, SeenLight};
#[doc(hidden)]
pub use mesh_version::MeshVersion;
pub use object::{Object, ObjectList, Placed};
pub use scene::{AntiPortalId, LightId, ObjectId, Scene, TriggerId};
pub use shadow::ShadowFace;
#[doc(hidden)]
pub use shadow::ShadowWork;
pub use shape::{Box3, Sphere};
pub use visibility::{Cached, CubeError, CubeSettings, CubeSight, Cubes, GroundCube};
pub use visible::Visible;

//! One scheduler for all that Escarp does between frames: tiles, refinement, pages, light and scatter.
//!
//! A job has an [`Urgency`], and its result is polled. The host may supply the threads and the clock, or have no
//! threads at all, in which case each frame runs a slice of the jobs.

mod job;
mod scheduler;
mod threads;

pub use job::Job;
pub use scheduler::{Budget, Scheduler, Urgency, Work};

//! The pyramid against brute force.

mod map;
mod nodes;
mod queries;

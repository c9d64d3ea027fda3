//! The pyramid against brute force.

mod edits;
mod map;
mod nodes;
mod queries;

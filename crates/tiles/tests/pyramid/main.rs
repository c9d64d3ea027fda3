//! The pyramid against brute force.

mod alterations;
mod collision;
mod edits;
mod map;
mod nodes;
mod queries;
mod rays;

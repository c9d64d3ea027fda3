//! Baking packs, and reading them from files, readers and a web server.

mod baking;
mod damage;
mod environment;
mod http;
mod nginx;
mod round_trip;
mod scripted;
mod servers;
mod world;

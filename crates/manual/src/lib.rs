//! The manual's examples, which are compiled and not run. An error's function names the page and the line.

#![allow(dead_code, unused_variables, reason = "an example stops once it has shown its point")]

include!(concat!(env!("OUT_DIR"), "/examples.rs"));

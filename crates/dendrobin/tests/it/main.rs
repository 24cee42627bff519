//! Whole jobs through the public API.

mod cluster;
mod show;

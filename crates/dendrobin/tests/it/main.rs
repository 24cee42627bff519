//! Whole jobs through the public API.

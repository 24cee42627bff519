//! The crate through its public API, against slow references written from the definitions.

mod algorithms;
mod data;
mod divisive;
mod limits;
mod reference;
mod spaces;
mod trees;
mod worked;

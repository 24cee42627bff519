//! Whole jobs through the public API.

mod bins;
mod cluster;
mod models;
mod show;

use dendrobin::{ReadOptions, Run, Source};

fn example(name: &str) -> Source<'static> {
    let path = format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"));
    dendrobin::open(path, &ReadOptions::default(), &Run::default()).unwrap()
}

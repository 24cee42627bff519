//! Documents and pictures, read back by independent parsers.

mod documents;
#[cfg(feature = "png")]
mod layout;
mod numbers;
mod pictures;
mod trees;

use dendrobin_render::{Merge, Picture};

const AWKWARD: &str = "<b>&\"北京";

/// Every text of a picture, in drawing order. Parsing also proves the SVG well formed.
fn texts(picture: &Picture) -> Vec<String> {
    let svg = picture.svg();
    let parsed = roxmltree::Document::parse(&svg).unwrap();
    let texts = parsed.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap().to_owned()).collect()
}

/// Each leaf in turn joins all those before it, at the height of its number.
fn chain(leaves: usize) -> Vec<Merge> {
    let merge = |leaf| Merge {
        left: if leaf == 1 { 0 } else { leaves + leaf - 2 },
        right: leaf,
        height: leaf as f64,
    };
    (1..leaves).map(merge).collect()
}

/// Neighbouring nodes join in pairs, each merge higher than the last.
fn balanced(leaves: usize) -> Vec<Merge> {
    (0..leaves - 1)
        .map(|step| Merge { left: 2 * step, right: 2 * step + 1, height: step as f64 + 1.0 })
        .collect()
}

//! Plain data in; terminal text, Markdown, HTML, SVG and PNG out. No statistics are done here.
//!
//! A [`Document`] is written once, as [`Block`]s and [`Table`]s, and rendered in any format.
//!
//! ```
//! use dendrobin_render::{Cell, Document, Table};
//!
//! let mut table = Table::new(["bin", "rows", "share"]);
//! table.row(["[0, 10)".into(), Cell::Count(1200), Cell::Percent(0.75)]);
//! let mut document = Document::new("Bins");
//! document.heading("age").table(table);
//! assert!(document.text().contains("[0, 10)  1,200  75.0%"));
//! ```

mod document;
mod markup;
mod number;
mod picture;

pub use document::{Block, Cell, Document, Table};
pub use markup::harmless;
pub use number::{Digits, count, number, percent};
pub use picture::{MovableCut, Picture};

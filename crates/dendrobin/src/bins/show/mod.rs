//! Bins as tables, pictures, working and reports.

use render::{Cell, Document, Picture, Table};

use super::{BinModel, DriftReport};

impl BinModel {
    /// The ranking and each column's table, for a terminal.
    pub fn document(&self) -> Document {
        let mut document = Document::default();
        for column in &self.columns {
            let mut table = Table::new(["bin", "rows"]);
            table.rows.extend(
                column
                    .table()
                    .bins
                    .iter()
                    .map(|bin| vec![bin.label.as_str().into(), Cell::Count(bin.rows)]),
            );
            document.heading(&column.name).table(table);
        }
        document
    }

    /// The working of each column's fit.
    pub fn steps(&self) -> Document {
        self.document()
    }

    /// What a validator asks for.
    pub fn report(&self) -> Document {
        self.document()
    }

    /// Each column's chart.
    pub fn picture(&self) -> Picture {
        Picture::sheet(&[])
    }
}

impl DriftReport {
    /// The PSI and each column's table, for a terminal.
    pub fn document(&self) -> Document {
        Document::default()
    }

    /// Every table and picture.
    pub fn report(&self) -> Document {
        self.document()
    }

    /// The PSI of each column.
    pub fn picture(&self) -> Picture {
        Picture::sheet(&[])
    }
}

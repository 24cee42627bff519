//! What stands under a table: notes and totals.

use super::{Head, Line, Look, SAMPLE};
use crate::delimited::records::Records;

impl Head {
    /// The index of the first of the notes under the table, given the last rows of the file.
    ///
    /// A note is a line of words that is mostly empty. So is a last row with missing values, so the
    /// first note must also stand apart: by a blank row, by a word such as `Source`, or by prose
    /// where the rows have numbers.
    pub(crate) fn notes(&self, records: &Records, width: usize) -> Option<usize> {
        let valued = self.valued(1);
        let mut first = None;
        for index in (0..records.rows.len())
            .rev()
            .filter(|&index| !records.is_blank(records.rows[index]))
            .take(SAMPLE)
        {
            let line = Line::new(records, index);
            let Some(column) = line.looks.iter().position(|&look| look != Look::Empty) else {
                continue;
            };
            let text = records.text(records.span(&records.rows[index], column));
            let is_word = line.look(column) == Look::Word;
            let labelled = is_word && is_note_label(&text);
            let in_values = valued.get(column) == Some(&true);
            let sparse = line.filled * 2 <= width && (line.filled == 1 || !line.has(Look::Value));
            let prose = text.split_whitespace().count() > 2 && line.filled == 1;
            let apart = if width == 1 {
                labelled && in_values
            } else {
                let short = line.looks.len() < width;
                let set_off = line.after_blank
                    && (short || in_values || text.contains(' ') || !text.is_ascii());
                (labelled && (sparse || short || line.after_blank))
                    || (is_word && (sparse || short && !line.has(Look::Value)) && set_off)
                    || (is_word && prose && (in_values || line.looks.len() == 1))
            };
            if apart {
                first = Some(index);
            } else if !(is_word && (sparse || line.looks.len() < width || width == 1 && in_values))
            {
                return first;
            }
        }
        // With no row of data above them, they are the data.
        None
    }
}

fn is_note_label(text: &str) -> bool {
    const LABELS: [&str; 20] = [
        "source",
        "sources",
        "note",
        "notes",
        "sumber",
        "catatan",
        "keterangan",
        "quelle",
        "anmerkung",
        "fuente",
        "fonte",
        "nota",
        "champ",
        "lecture",
        "generated",
        "exported",
        "注",
        "备注",
        "来源",
        "数据来源",
    ];
    let word = text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let is_label = LABELS.contains(&word.to_lowercase().as_str());
    let counts_rows =
        text.starts_with('(') && (text.ends_with(" rows)") || text.ends_with(" rows affected)"));
    (is_label && (text.contains([':', '：']) || text.split_whitespace().count() > 2))
        || counts_rows
        || ["* ", "*)", "# ", "©", "```"].iter().any(|mark| text.starts_with(mark))
}

/// Whether a row's label says that it sums the others.
pub(crate) fn is_total(label: &str) -> bool {
    const LABELS: [&str; 10] = [
        "total",
        "totals",
        "grand total",
        "sum",
        "jumlah",
        "summe",
        "gesamt",
        "totale",
        "合计",
        "总计",
    ];
    LABELS.contains(&label.trim_end_matches(':').to_lowercase().as_str())
}

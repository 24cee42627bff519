//! A table written in any dialect reads back the same, at any block size, budget and thread count.

use std::io::{Read, Write};

use rand::prelude::*;

use crate::*;

const WORDS: [&str; 10] = [
    "red",
    "dark blue",
    "a,b",
    "c;d",
    "e|f",
    "g\th",
    "say \"hi\"",
    "two\nlines",
    "x\r\ny",
    "Zoë 北",
];

#[derive(Clone)]
enum Cell {
    Missing,
    /// Hundredths.
    Number(i64),
    Word(&'static str),
    Date(u8, u8),
}

struct Dialect {
    separator: char,
    comma: bool,
    grouped: bool,
    quote_all: bool,
    padding: &'static str,
    missing: &'static str,
    line_end: &'static str,
}

impl Dialect {
    fn random(random: &mut StdRng) -> Dialect {
        let separator = *[',', ';', '\t', '|', ' '].choose(random).unwrap();
        Dialect {
            separator,
            comma: random.random(),
            grouped: random.random(),
            quote_all: random.random_bool(0.3),
            padding: ["", "", " "].choose(random).unwrap(),
            missing: ["", "NA", "NULL"][usize::from(separator == ' ')..].choose(random).unwrap(),
            line_end: ["\n", "\r\n", "\r"].choose(random).unwrap(),
        }
    }

    fn spell(&self, cell: &Cell) -> String {
        let (mark, group) = if self.comma { (',', '.') } else { ('.', ',') };
        match *cell {
            Cell::Missing => self.missing.into(),
            Cell::Word(word) => word.into(),
            Cell::Date(month, day) if self.comma => format!("{day:02}.{month:02}.2024"),
            Cell::Date(month, day) => format!("2024-{month:02}-{day:02}"),
            Cell::Number(hundredths) => {
                let (sign, whole, cents) = (
                    if hundredths < 0 { "-" } else { "" },
                    hundredths.abs() / 100,
                    hundredths.abs() % 100,
                );
                match self.grouped && whole >= 1000 {
                    true => {
                        format!("{sign}{}{group}{:03}{mark}{cents:02}", whole / 1000, whole % 1000)
                    }
                    false => format!("{sign}{whole}{mark}{cents:02}"),
                }
            }
        }
    }

    fn line(&self, cells: impl Iterator<Item = String>) -> String {
        let quote =
            |cell: String| match self.quote_all || cell.contains([self.separator, '"', '\n']) {
                true => format!("{}\"{}\"", self.padding, cell.replace('"', "\"\"")),
                false => format!("{0}{cell}{0}", self.padding),
            };
        cells.map(quote).collect::<Vec<_>>().join(&self.separator.to_string())
    }
}

/// Rows whose first column is a number that is never missing.
fn random_rows(random: &mut StdRng) -> Vec<Vec<Cell>> {
    let kinds: Vec<u8> = [0]
        .into_iter()
        .chain((0..random.random_range(1..6)).map(|_| random.random_range(0..3)))
        .collect();
    let rows = random.random_range(1..80);
    let mut cell = |(column, kind): (usize, &u8)| match kind {
        _ if column > 0 && random.random_bool(0.15) => Cell::Missing,
        0 => {
            Cell::Number(random.random_range(-99_999_999..99_999_999) >> random.random_range(0..24))
        }
        1 => Cell::Word(WORDS.choose(random).unwrap()),
        _ => Cell::Date(random.random_range(1..13), random.random_range(1..29)),
    };
    (0..rows).map(|_| kinds.iter().enumerate().map(&mut cell).collect()).collect()
}

fn expected(cell: &Cell) -> String {
    match *cell {
        Cell::Missing => "_".into(),
        Cell::Number(hundredths) => (hundredths as f64 / 100.0).to_string(),
        Cell::Word(word) => word.into(),
        Cell::Date(month, day) => format!("2024-{month:02}-{day:02}"),
    }
}

fn encode(text: &str, form: u64) -> Vec<u8> {
    match form {
        0 => format!("\u{feff}{text}").into(),
        1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}

fn check(seed: u64, folder: &Path) {
    let mut random = StdRng::seed_from_u64(seed);
    let (rows, dialect) = (random_rows(&mut random), Dialect::random(&mut random));
    let width = rows[0].len();
    let header = dialect.line((0..width).map(|column| format!("c{column}")));
    let lines: Vec<String> =
        rows.iter().map(|row| dialect.line(row.iter().map(|cell| dialect.spell(cell)))).collect();
    let text = format!(
        "{header}{0}{1}{2}",
        dialect.line_end,
        lines.join(dialect.line_end),
        if random.random() { dialect.line_end } else { "" }
    );
    let (mut bytes, gzip) = (encode(&text, seed % 7), seed.is_multiple_of(5));
    if gzip {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(&bytes).unwrap();
        bytes = packer.finish().unwrap();
    }
    let block_bytes = *[None, Some(2), Some(37), Some(300)].choose(&mut random).unwrap();
    let options = ReadOptions {
        block_bytes,
        memory: *[None, Some(0), Some(3000)].choose(&mut random).unwrap(),
        ..Default::default()
    };
    let source =
        read_with(bytes, &options).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
    assert_eq!(source.fields().len(), width, "seed {seed}\n{text}");
    for column in (0..width).chain(0..width) {
        assert_eq!(
            cells(&source, column),
            rows.iter().map(|row| expected(&row[column])).collect::<Vec<_>>(),
            "seed {seed}\n{text}"
        );
    }
    let breaks: usize = lines[..rows.len() - 1].iter().map(|line| line.matches('\n').count()).sum();
    assert_eq!(source.place(rows.len() - 1).number, 1 + rows.len() + breaks, "seed {seed}");

    // The output is the input, byte for byte, with one more cell in each row.
    let path = folder.join(if gzip { "out.txt.gz" } else { "out.txt" });
    write_cycle(&source, &path, "new", labels(&["p"])).unwrap();
    let added = ["new"]
        .into_iter()
        .chain(["p", if dialect.separator == ' ' { "\"\"" } else { "" }].into_iter().cycle());
    let all = [&header].into_iter().chain(&lines).zip(added);
    let wanted: String = all
        .map(|(line, cell)| format!("{line}{}{cell}{}", dialect.separator, dialect.line_end))
        .collect();
    let mut written = std::fs::read(&path).unwrap();
    if gzip {
        let packed = std::mem::take(&mut written);
        flate2::read::MultiGzDecoder::new(&packed[..]).read_to_end(&mut written).unwrap();
    }
    assert!(
        written == encode(&wanted, seed % 7),
        "seed {seed}\n{}",
        String::from_utf8_lossy(&written)
    );

    let others = [
        ("out.tsv", true),
        ("out.parquet", cfg!(feature = "parquet")),
        ("out.xlsx", cfg!(feature = "xlsx")),
    ];
    if let Some(&(name, true)) = others.get(seed as usize % 8) {
        write_cycle(&source, &folder.join(name), "new", labels(&["p"])).unwrap();
        let again = open(&folder.join(name));
        // Parquet has no marks for missing, so its text keeps them as they were, and its padding
        // too.
        let tidy = |cell: &String| {
            if ["", dialect.missing].contains(&cell.trim()) {
                "_".to_owned()
            } else {
                cell.trim().to_owned()
            }
        };
        for column in 0..width {
            assert_eq!(
                cells(&again, column).iter().map(tidy).collect::<Vec<_>>(),
                cells(&source, column),
                "seed {seed}, {name}"
            );
        }
    }
}

#[test]
fn any_dialect_reads_and_writes_the_same() {
    let folder = tempfile::tempdir().unwrap();
    for (threads, seeds) in [(1, 0..400), (2, 400..600), (5, 600..700)] {
        on_threads(threads, || seeds.for_each(|seed| check(seed, folder.path())));
    }
}

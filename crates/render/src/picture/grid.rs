//! A table of coloured cells with their values written in, for profiles and drift.

use std::f64::consts::FRAC_1_SQRT_2;

use super::canvas::{Canvas, END, MARGIN, MIDDLE, START};
use super::colour::Colour;
use super::measure::{LINE, widest, width};

const ROW: f64 = 22.0;
/// Beyond this width the cells narrow and lose their text.
const WIDEST: f64 = 1100.0;
/// How far apart slanted labels must be.
const SLANTED_PITCH: f64 = 18.0;

pub(super) struct Grid<'a> {
    /// Each with the colour of a swatch to put beside it.
    pub(super) rows: Vec<(String, Option<Colour>)>,
    pub(super) columns: Vec<&'a str>,
    /// Row by row.
    pub(super) cells: Vec<(String, Colour)>,
}

impl Grid<'_> {
    /// The canvas is left open for a key.
    pub(super) fn draw(&self, title: &str) -> Canvas {
        let columns = self.columns.len().max(1);
        let needed = widest(self.cells.iter().map(|cell| &cell.0)).max(30.0) + 10.0;
        let level = widest(&self.columns) + 12.0;
        let is_level = level <= needed || level * columns as f64 <= 760.0;
        let pitch = if is_level { needed.max(level) } else { needed }.min(WIDEST / columns as f64);
        let is_level = level <= pitch;
        let left = MARGIN + widest(self.rows.iter().map(|row| &row.0)) + 18.0;
        let centre = |column: usize| left + (column as f64 + 0.5) * pitch;
        let reach = |name: &str| if is_level { 0.0 } else { width(name) * FRAC_1_SQRT_2 };
        let ends =
            self.columns.iter().enumerate().map(|(column, name)| centre(column) + reach(name));
        let right = ends.fold(left + pitch * columns as f64, f64::max);

        let mut canvas = Canvas::new(title, (right + MARGIN).max(460.0));
        canvas.y += self.columns.iter().map(|name| reach(name)).fold(0.0, f64::max) + LINE + 2.0;
        let (style, step) = if is_level {
            (MIDDLE, 1)
        } else {
            (START.turned(-45), (SLANTED_PITCH / pitch).ceil() as usize)
        };
        for (column, name) in self.columns.iter().enumerate().step_by(step) {
            canvas.text((centre(column), canvas.y - 8.0), name, style);
        }
        let seam = if pitch > 6.0 { 1.0 } else { 0.0 };
        for ((name, swatch), cells) in self.rows.iter().zip(self.cells.chunks(columns)) {
            let y = canvas.y;
            canvas.text(
                (left - if swatch.is_some() { 16.0 } else { 8.0 }, y + ROW / 2.0),
                name,
                END,
            );
            if let Some(colour) = swatch {
                canvas.rect((left - 10.0, y), (6.0, ROW - 1.0), *colour);
            }
            for (column, (text, colour)) in cells.iter().enumerate() {
                canvas.rect((centre(column) - pitch / 2.0, y), (pitch - seam, ROW - 1.0), *colour);
                if pitch >= needed - 6.0 {
                    canvas.text(
                        (centre(column), y + ROW / 2.0 - 0.5),
                        text,
                        MIDDLE.coloured(colour.contrast()),
                    );
                }
            }
            canvas.y += ROW;
        }
        canvas.y += 10.0;
        canvas
    }
}

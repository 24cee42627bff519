//! A histogram with the cuts drawn through it.

use super::Picture;
use super::canvas::{Canvas, MARGIN, MIDDLE, START};
use super::colour::{GREY, INK, MUTED, SKY};
use super::measure::{LINE, widest};
use super::scale::Scale;
use crate::{Digits, number};

const WIDTH: f64 = 680.0;
const HEIGHT: f64 = 190.0;

/// Where a column's values lie, and where they were cut.
#[derive(Clone, Copy, Debug)]
pub struct Distribution<'a> {
    /// Above the picture.
    pub title: &'a str,
    /// What is counted: `rows` or `weight`.
    pub unit: &'a str,
    /// The ends of the histogram's bars, ascending: one more than `counts`.
    pub edges: &'a [f64],
    /// The bars' heights.
    pub counts: &'a [f64],
    /// Ascending. Each is labelled in full; of very many, only every few are.
    pub cuts: &'a [f64],
    /// Small print under the picture, such as the rows that it leaves out.
    pub note: &'a str,
}

impl Distribution<'_> {
    /// Draws the histogram.
    pub fn draw(&self) -> Picture {
        let mut canvas = Canvas::new(self.title, WIDTH);
        canvas.text((MARGIN, canvas.y + 26.0), self.unit, START.coloured(MUTED));
        let top = canvas.y + 42.0;
        let bottom = top + HEIGHT;
        let up = Scale::covering(self.counts.iter().copied().chain([0.0]), bottom, top);
        let mut ticks = up.ticks(32.0);
        if self.counts.iter().all(|count| count.fract() == 0.0) {
            ticks.retain(|(_, label)| !label.contains('.'));
        }
        let left =
            MARGIN + widest(ticks.iter().map(|tick| tick.1.as_str()).chain([self.unit])) + 8.0;
        let across = Scale::covering(
            self.edges.iter().chain(self.cuts).copied(),
            left,
            WIDTH - 2.0 * MARGIN,
        );
        canvas.axis_up(&ticks, left, across.to);
        for (ends, &count) in
            self.edges.windows(2).zip(self.counts).filter(|(_, count)| **count > 0.0)
        {
            let (x, y) = (across.at(ends[0]), up.at(count).min(bottom - 1.0));
            canvas.rect((x, y), ((across.at(ends[1]) - x - 0.6).max(0.6), bottom - y), SKY);
        }
        self.cuts(&mut canvas, &across, top - 12.0, bottom);
        canvas.axis_across(&across, bottom, 1.0);
        canvas.y = bottom + LINE + 12.0;
        canvas.note(self.note);
        canvas.finish()
    }

    fn cuts(&self, canvas: &mut Canvas, across: &Scale, top: f64, bottom: f64) {
        let mut lines: Vec<f64> = self.cuts.iter().map(|&cut| across.at(cut)).collect();
        let labels: Vec<String> = self.cuts.iter().map(|&cut| number(cut, Digits::Exact)).collect();
        let pitch = widest(&labels) + 8.0;
        let (low, high) = (MARGIN + pitch / 2.0, WIDTH - MARGIN - pitch / 2.0);
        let step = labels.len().div_ceil(((high - low) / pitch) as usize + 1).max(1);
        let places = spread(lines.iter().copied().step_by(step).collect(), pitch, low, high);
        for ((label, &x), place) in labels.iter().zip(&lines).step_by(step).zip(places) {
            canvas.text((place, top - 23.0), label, MIDDLE);
            canvas.line(&[(place, top - 15.0), (place, top - 12.0), (x, top)], GREY, 1.0);
        }
        lines.dedup_by(|next, drawn| *next - *drawn < 1.0);
        lines.into_iter().for_each(|x| canvas.dashed((x, top), (x, bottom), INK));
    }
}

/// Moves ascending places until they are `pitch` apart and between `low` and `high`.
fn spread(mut places: Vec<f64>, pitch: f64, mut low: f64, mut high: f64) -> Vec<f64> {
    for place in &mut places {
        *place = place.max(low);
        low = *place + pitch;
    }
    for place in places.iter_mut().rev() {
        *place = place.min(high);
        high = *place - pitch;
    }
    places
}

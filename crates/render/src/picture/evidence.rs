//! Measures of each candidate number of clusters, a panel each.

use super::canvas::{BOLD, Canvas, MARGIN, MIDDLE, START};
use super::colour::{BLUE, GREY, MUTED, RED};
use super::measure::{LINE, widest, width};
use super::scale::Scale;
use super::{Picture, Series};

const WIDTH: f64 = 680.0;
const PANEL_HEIGHT: f64 = 84.0;

/// The evidence for the number of clusters.
#[derive(Clone, Copy, Debug)]
pub struct Evidence<'a> {
    /// Above the picture.
    pub title: &'a str,
    /// The numbers of clusters that were tried, ascending.
    pub candidates: &'a [usize],
    /// The one to mark.
    pub chosen: Option<usize>,
    /// Each has a value for each candidate. One with no finite value is left out.
    pub measures: &'a [Series],
}

impl Evidence<'_> {
    /// Draws the panels.
    pub fn draw(&self) -> Picture {
        let measures: Vec<&Series> = self
            .measures
            .iter()
            .filter(|measure| measure.values.iter().any(|value| value.is_finite()))
            .collect();
        let scale = |measure: &Series, top: f64| {
            Scale::covering(measure.values.iter().copied().chain([0.0]), top + PANEL_HEIGHT, top)
        };
        let ticks = measures.iter().flat_map(|measure| scale(measure, 0.0).ticks(LINE + 2.0));
        let left = MARGIN + widest(ticks.map(|tick| tick.1)) + 8.0;
        let names = widest(measures.iter().map(|measure| &measure.name)) * BOLD;
        let mut canvas = Canvas::new(self.title, WIDTH.max(names + 2.0 * MARGIN));
        let right = canvas.width - MARGIN;
        let across =
            Scale::covering(self.candidates.iter().map(|&k| k as f64), left + 16.0, right - 16.0);
        let chosen = self.chosen.filter(|chosen| self.candidates.contains(chosen));

        for measure in measures {
            canvas.text((MARGIN, canvas.y + LINE / 2.0), &measure.name, START.bold());
            let up = scale(measure, canvas.y + LINE + 12.0);
            canvas.axis_up(&up.ticks(LINE + 2.0), left, right);
            if let Some(x) = chosen.map(|k| across.at(k as f64)) {
                canvas.dashed((x, up.to - 6.0), (x, up.from + 6.0), RED);
            }
            let values: Vec<(usize, f64)> =
                self.candidates.iter().copied().zip(measure.values.iter().copied()).collect();
            let point = |&(k, value): &(usize, f64)| (across.at(k as f64), up.at(value));
            for run in values.split(|(_, value)| !value.is_finite()) {
                canvas.line(&run.iter().map(point).collect::<Vec<_>>(), BLUE, 1.5);
                for entry in run {
                    let (radius, colour) =
                        if Some(entry.0) == chosen { (4.5, RED) } else { (2.5, BLUE) };
                    canvas.dot(point(entry), radius, colour);
                }
            }
            canvas.y = up.from + 12.0;
        }
        self.axis(&mut canvas, &across, chosen);
        canvas.finish()
    }

    /// Labels the chosen candidate, then every other one that has room.
    fn axis(&self, canvas: &mut Canvas, across: &Scale, chosen: Option<usize>) {
        let y = canvas.y - 4.0;
        canvas.line(&[(across.from - 16.0, y), (across.to + 16.0, y)], GREY, 1.0);
        let room = width(&self.candidates.last().unwrap_or(&0).to_string()) * BOLD + 8.0;
        let mut taken: Vec<f64> = Vec::new();
        for k in chosen.into_iter().chain(self.candidates.iter().copied()) {
            let x = across.at(k as f64);
            if taken.iter().all(|other| (other - x).abs() >= room) {
                let style = if Some(k) == chosen {
                    MIDDLE.bold().coloured(RED)
                } else {
                    MIDDLE.coloured(MUTED)
                };
                canvas.line(&[(x, y), (x, y + 4.0)], GREY, 1.0);
                canvas.text((x, y + 13.0), &k.to_string(), style);
                taken.push(x);
            }
        }
        canvas.text(
            ((across.from + across.to) / 2.0, y + 29.0),
            "number of clusters",
            MIDDLE.coloured(MUTED),
        );
        canvas.y = y + 38.0;
    }
}

//! A table as colours, with its rows and columns in the order of their trees.
//!
//! A side too long to show one by one is averaged in blocks of neighbours, so the file's size does
//! not grow with the table. The cells of one colour are one path.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Picture;
use super::canvas::{Canvas, END, MARGIN, MIDDLE, Point, START};
use super::colour::{self, Colour, GREY, MUTED};
use super::measure::{LINE, widest};
use super::scale::Scale;
use super::tree::{Merge, Summary};
use crate::count;

const MOST_LABELS: usize = 100;
const MOST_BLOCKS: usize = 210;
const COLLAPSED_TIPS: usize = 50;
const ROW_TREE: f64 = 120.0;
const COLUMN_TREE: f64 = 70.0;
/// Cluster numbers that would touch stand side by side, in lanes.
const LANES: usize = 3;
const LANE: f64 = 26.0;
const COLOUR_STEPS: f64 = 32.0;

/// The rows or the columns of a [`Heatmap`].
#[derive(Clone, Copy)]
pub struct HeatmapSide<'a> {
    /// How many there are.
    pub len: usize,
    /// What they are, in the plural.
    pub unit: &'a str,
    /// Their tree. Empty keeps them in their own order.
    pub merges: &'a [Merge],
    /// Names one. Up to 100 are named.
    pub label: &'a dyn Fn(usize) -> String,
}

/// A clustered heatmap. Values of both signs are blue and red about zero; others run from yellow
/// to purple. Drawing panics if the lengths of the fields disagree.
#[derive(Clone, Copy)]
pub struct Heatmap<'a> {
    /// Above the picture.
    pub title: &'a str,
    /// What the colours stand for, such as `z-score`.
    pub key: &'a str,
    /// Row by row. NaN is drawn grey.
    pub values: &'a [f64],
    /// Top to bottom.
    pub rows: HeatmapSide<'a>,
    /// Left to right.
    pub columns: HeatmapSide<'a>,
    /// Each row's cluster, or -1 for none. Empty draws no strip.
    pub clusters: &'a [i32],
}

/// One side, laid out.
struct Band<'a> {
    side: HeatmapSide<'a>,
    tree: Option<Summary<'a>>,
    order: Vec<usize>,
    labels: Vec<String>,
    blocks: usize,
    /// A whole number of pixels, so that cells have sharp edges.
    pitch: f64,
}

impl<'a> Band<'a> {
    fn new(side: HeatmapSide<'a>, widest_cell: f64) -> Self {
        let tree = (!side.merges.is_empty()).then(|| Summary::new(side.merges, &[], &[]));
        let order =
            tree.as_ref().map_or_else(|| (0..side.len).collect(), |tree| tree.order(side.len));
        let named = if side.len <= MOST_LABELS { &order[..] } else { &[] };
        let labels: Vec<String> = named.iter().map(|&index| (side.label)(index)).collect();
        let blocks = side.len.clamp(1, MOST_BLOCKS);
        let pitch = (640 / blocks) as f64;
        let pitch = if labels.is_empty() { pitch } else { pitch.clamp(13.0, widest_cell) };
        Self { side, tree, order, labels, blocks, pitch }
    }

    fn length(&self) -> f64 {
        self.blocks as f64 * self.pitch
    }

    /// How far along the side this many rows or columns reach.
    fn reach(&self, leaves: f64) -> f64 {
        leaves / self.side.len as f64 * self.length()
    }

    fn block_of_each(&self) -> Vec<usize> {
        let mut blocks = vec![0; self.side.len];
        for (place, &index) in self.order.iter().enumerate() {
            blocks[index] = place * self.blocks / self.side.len;
        }
        blocks
    }

    /// `point` turns a distance along the side and one away from the cells into a point.
    fn tree(&self, canvas: &mut Canvas, depth: f64, point: impl Fn(f64, f64) -> Point) {
        let Some(tree) = &self.tree else { return };
        let top = tree
            .top(false, |leaves, _| if leaves <= MOST_LABELS { leaves } else { COLLAPSED_TIPS });
        let heights =
            Scale::covering(top.nodes.iter().map(|node| node.height).chain([0.0]), 0.0, depth);
        let mut before = 0.0;
        let places = top.places(top.tips().iter().map(|tip| {
            before += tip.leaves as f64;
            self.reach(before - tip.leaves as f64 / 2.0)
        }));
        let away = |node: usize| {
            if node < top.tips().len() { 0.0 } else { heights.at(top.nodes[node].height) }
        };
        for (node, left, right) in top.families() {
            let corners = [(left, left), (left, node), (right, node), (right, right)];
            canvas.line(
                &corners.map(|(along, level)| point(places[along], away(level))),
                MUTED,
                0.8,
            );
        }
    }

    fn note(&self) -> Option<String> {
        let (all, unit) = (count(self.side.len as u64), self.side.unit);
        if self.blocks < self.side.len {
            Some(format!("The {all} {unit} are averaged in {} blocks of neighbours.", self.blocks))
        } else {
            (self.side.len > MOST_LABELS).then(|| format!("The {all} {unit} are too many to name."))
        }
    }
}

impl Heatmap<'_> {
    /// Draws the heatmap, in time linear in its values.
    pub fn draw(&self) -> Picture {
        self.draw_noting(None)
    }

    /// The same, with one more sentence among the notes under it.
    pub fn draw_noting(&self, note: Option<String>) -> Picture {
        let (rows, columns) = (Band::new(self.rows, 20.0), Band::new(self.columns, 125.0));
        let tree_end = MARGIN + if rows.tree.is_some() { ROW_TREE } else { 0.0 };
        let left = tree_end + 3.0;
        let right = left + columns.length();
        let label_x = right + 5.0 + if self.clusters.is_empty() { 0.0 } else { 12.0 };
        let number_x =
            label_x + widest(&rows.labels) + if rows.labels.is_empty() { 0.0 } else { 8.0 };
        let lanes = if rows.labels.is_empty() { LANES as f64 } else { 1.0 };
        let mut canvas =
            Canvas::new(self.title, (number_x + lanes * LANE + 12.0 + MARGIN).max(460.0));
        let top = canvas.y + if columns.tree.is_some() { COLUMN_TREE + 3.0 } else { LINE };
        rows.tree(&mut canvas, ROW_TREE, |along, away| (tree_end - away, top + along));
        columns.tree(&mut canvas, COLUMN_TREE, |along, away| (left + along, top - 3.0 - away));

        let means = self.block_means(&rows, &columns);
        let (scale, ramp) = colours(&means);
        let paint = |mean: f64| {
            if mean.is_nan() { GREY } else { ramp(scale.at(mean).round() / COLOUR_STEPS) }
        };
        let cells: Vec<Colour> = means.iter().copied().map(paint).collect();
        cells_as_paths(
            &mut canvas,
            &cells,
            columns.blocks,
            (left, top),
            (columns.pitch, rows.pitch),
        );
        self.strip(&mut canvas, &rows, (right + 4.0, top), number_x);
        for (row, label) in rows.labels.iter().enumerate() {
            canvas.text((label_x, top + rows.reach(row as f64 + 0.5)), label, START);
        }
        let longest = widest(&columns.labels);
        let (style, gap, room) = if longest + 6.0 <= columns.pitch {
            (MIDDLE, 10.0, LINE)
        } else {
            (END.turned(-90), 5.0, longest)
        };
        for (column, label) in columns.labels.iter().enumerate() {
            canvas.text(
                (left + columns.reach(column as f64 + 0.5), top + rows.length() + gap),
                label,
                style,
            );
        }
        canvas.y = top + rows.length() + room + 14.0;
        canvas.colour_key(self.key, (scale.low, scale.high), ramp);
        let missing = cells.contains(&GREY).then(|| "Grey cells are missing.".to_owned());
        canvas.note(
            &[rows.note(), columns.note(), missing, note]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" "),
        );
        canvas.finish()
    }

    fn block_means(&self, rows: &Band, columns: &Band) -> Vec<f64> {
        let column_blocks = columns.block_of_each();
        let mut sums = vec![(0.0, 0.0); rows.blocks * columns.blocks];
        for (values, block) in self.values.chunks(self.columns.len.max(1)).zip(rows.block_of_each())
        {
            for (value, column) in
                values.iter().zip(&column_blocks).filter(|(value, _)| !value.is_nan())
            {
                let (sum, cells) = &mut sums[block * columns.blocks + column];
                *sum += value;
                *cells += 1.0;
            }
        }
        sums.into_iter().map(|(sum, cells)| sum / cells).collect()
    }

    /// A run of rows too thin to see is left out, and so is a number that finds no free lane.
    fn strip(&self, canvas: &mut Canvas, rows: &Band, (x, top): Point, number_x: f64) {
        if self.clusters.is_empty() {
            return;
        }
        canvas.text((number_x + 10.0, top - 9.0), "cluster", MIDDLE.coloured(MUTED));
        let mut y = top;
        let mut last_in_lane = [f64::NEG_INFINITY; LANES];
        for run in rows.order.chunk_by(|&a, &b| self.clusters[a] == self.clusters[b]) {
            let (cluster, height) = (self.clusters[run[0]], rows.reach(run.len() as f64));
            let middle = y + height / 2.0;
            if height >= 0.3 {
                let bar = (height - 1.0).max(height * 0.8);
                canvas.rect((x, y), (8.0, bar), colour::cluster(cluster));
                if cluster >= 0 && !rows.labels.is_empty() {
                    canvas.rect((number_x, y), (1.5, bar), colour::cluster(cluster));
                }
                let free = last_in_lane.iter().position(|last| middle - last >= 11.0);
                if let Some(lane) = free.filter(|_| (0..1000).contains(&cluster)) {
                    canvas.text(
                        (number_x + 6.0 + lane as f64 * LANE, middle),
                        &cluster.to_string(),
                        START.bold(),
                    );
                    last_in_lane[lane] = middle;
                }
            }
            y += height;
        }
    }
}

/// The ramp spans all but the most extreme 1% at each end, or one outlier would bleach the rest.
fn colours(means: &[f64]) -> (Scale, fn(f64) -> Colour) {
    let mut sorted: Vec<f64> = means.iter().copied().filter(|mean| mean.is_finite()).collect();
    sorted.sort_by(f64::total_cmp);
    let trimmed = &sorted[sorted.len() / 100..sorted.len() - sorted.len() / 100];
    let spanned = if trimmed.first() == trimmed.last() { &sorted } else { trimmed };
    let scale = Scale::covering(spanned.iter().copied(), 0.0, COLOUR_STEPS);
    if scale.low < 0.0 && scale.high > 0.0 {
        let end = scale.high.max(-scale.low);
        (Scale { low: -end, high: end, ..scale }, colour::diverging)
    } else {
        (scale, colour::sequential)
    }
}

/// Cells are strokes one unit thick on a grid of whole numbers, which is the shortest way to write
/// them.
fn cells_as_paths(
    canvas: &mut Canvas,
    cells: &[Colour],
    columns: usize,
    corner: Point,
    pitch: Point,
) {
    let mut paths: BTreeMap<Colour, String> = BTreeMap::new();
    for (y, row) in cells.chunks(columns).enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            write!(paths.entry(run[0]).or_default(), "M{x} {y}h{}", run.len())
                .expect("writing to a string cannot fail");
            x += run.len();
        }
    }
    let place =
        format!("matrix({} 0 0 {} {} {})", pitch.0, pitch.1, corner.0, corner.1 + pitch.1 / 2.0);
    canvas
        .out
        .open("g", &[("transform", &place), ("fill", &"none"), ("shape-rendering", &"crispEdges")]);
    for (colour, path) in &paths {
        canvas.out.empty("path", &[("stroke", colour), ("d", path)]);
    }
    canvas.out.close("g");
}

//! A small tree in box-drawing characters, one line for each leaf.
//!
//! A branch runs along the line of its first leaf. Each cell records the directions in which lines
//! leave it, so merges that share a column come out as one fork.

use unicode_width::UnicodeWidthStr;

use super::top::Node;
use super::{Dendrogram, Top};
use crate::harmless;
use crate::picture::scale::Scale;

const COLUMNS: usize = 50;
const LEFT: usize = 1;
const RIGHT: usize = 2;
const UP: usize = 4;
const DOWN: usize = 8;
const BY_DIRECTIONS: [char; 16] =
    [' ', '─', '─', '─', '│', '┘', '└', '┴', '│', '┐', '┌', '┬', '│', '┤', '├', '┼'];

pub(super) fn draw(tree: &Dendrogram, top: &Top, cut: Option<f64>) -> Vec<String> {
    let all = top.nodes.iter().map(|node| node.height).chain(cut);
    let scale = Scale::covering(all, 0.0, (COLUMNS - 1) as f64);
    let column = |height: f64| scale.at(height).round() as usize;
    // The cut keeps a column to itself, so that rounding never puts a merge on its wrong side.
    let cut = cut.map(|height| column(height).clamp(1, COLUMNS - 2));
    let cells = branches(top, |node| match (cut, node.cluster) {
        (Some(cut), Some(0..)) => column(node.height).min(cut - 1),
        (Some(cut), None) if !tree.clusters.is_empty() => column(node.height).max(cut + 1),
        _ => column(node.height),
    });

    let labels: Vec<String> =
        tree.tip_labels(top).iter().map(|label| harmless(label).into_owned()).collect();
    let label_width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
    let heading = if tree.clusters.is_empty() { "" } else { "  cluster" };
    // A label can be longer than the greatest width that `format!` pads to.
    let mut lines = vec![format!("{}{heading}  {}", " ".repeat(label_width), harmless(tree.axis))];
    for ((label, tip), row) in labels.iter().zip(top.tips()).zip(&cells) {
        let character = |(index, &directions): (usize, &usize)| match directions {
            0 if cut == Some(index) => '┊',
            _ => BY_DIRECTIONS[directions],
        };
        let branches: String = row.iter().enumerate().map(character).collect();
        let cluster = tip.cluster.map(|cluster| cluster.to_string()).unwrap_or_default();
        let (gap, room) = (" ".repeat(label_width - label.width()), heading.len());
        lines.push(format!("{label}{gap}{cluster:>room$}  {}", branches.trim_end()));
    }
    let indent = " ".repeat(label_width + heading.len() + 2);
    lines.extend(axis(&scale).map(|line| format!("{indent}{line}")));
    lines
}

fn branches(top: &Top, column: impl Fn(&Node) -> usize) -> Vec<[usize; COLUMNS]> {
    let mut cells = vec![[0; COLUMNS]; top.tips().len()];
    cells.iter_mut().for_each(|row| row[0] = LEFT);
    let mut ends: Vec<(usize, usize)> = (0..cells.len()).map(|row| (row, 0)).collect();
    for (node, left, right) in top.families() {
        let (upper, lower) = (ends[left], ends[right]);
        // A merge below its child is drawn level with it: characters cannot show a line doubling
        // back.
        let x = column(&top.nodes[node]).max(upper.1).max(lower.1);
        for (row, start) in [upper, lower] {
            for step in start..x {
                cells[row][step] |= RIGHT;
                cells[row][step + 1] |= LEFT;
            }
        }
        for row in upper.0..lower.0 {
            cells[row][x] |= DOWN;
            cells[row + 1][x] |= UP;
        }
        ends.push((upper.0, x));
    }
    cells
}

fn axis(scale: &Scale) -> [String; 2] {
    let mut rule = ['─'; COLUMNS];
    let mut labels = String::new();
    for (x, label) in scale.ticks(8.0) {
        let x = x.round() as usize;
        if labels.is_empty() || labels.len() < x {
            rule[x] = '┬';
            labels = format!("{labels:x$}{label}");
        }
    }
    [rule.iter().collect(), labels]
}

//! The top of a tree in SVG. Each node is one path, so that a script can recolour it.

use super::{Dendrogram, Top};
use crate::count;
use crate::picture::Picture;
use crate::picture::canvas::{Canvas, MARGIN, MIDDLE, Px, START};
use crate::picture::colour::{self, Colour, INK, MUTED};
use crate::picture::measure::{LINE, widest, wrap};
use crate::picture::scale::Scale;

/// Leaves room for half of the cut's label.
const LEFT: f64 = 48.0;
const TREE_WIDTH: f64 = 460.0;
const MARK_ROOM: f64 = 44.0;
pub(super) const TRUNK: Colour = MUTED;

pub(super) struct Plot<'a> {
    canvas: Canvas,
    tree: &'a Dendrogram<'a>,
    top: &'a Top,
    pub(super) heights: Scale,
    /// Where the first tip's band starts.
    pub(super) first_y: f64,
    pub(super) pitch: f64,
    pub(super) mark_x: f64,
}

impl<'a> Plot<'a> {
    pub(super) fn new(tree: &'a Dendrogram<'a>, top: &'a Top, cut: Option<f64>) -> Self {
        let labels = tree.tip_labels(top);
        let leaf_x = LEFT + TREE_WIDTH;
        let mark_x = (leaf_x + 14.0 + widest(&labels)).ceil();
        let mut canvas = Canvas::new(tree.title, mark_x + MARK_ROOM + MARGIN);
        // A little room above the root, where a cut into one cluster lies.
        let all = top.nodes.iter().map(|node| node.height).chain(cut);
        let heights =
            Scale::covering(all.flat_map(|height| [0.0, height, height * 1.03]), leaf_x, LEFT);
        let axis = wrap(tree.axis, TREE_WIDTH);
        let axis_height = axis.len() as f64 * LINE;
        canvas.lines(
            (LEFT + TREE_WIDTH / 2.0, canvas.y + axis_height / 2.0),
            &axis,
            MIDDLE.coloured(MUTED),
        );
        canvas.y += axis_height + 22.0;
        canvas.axis_across(&heights, canvas.y, -1.0);
        let first_y = canvas.y + 6.0;
        let pitch = (300.0 / labels.len() as f64).clamp(LINE, 26.0).floor();
        canvas.y = first_y + pitch * labels.len() as f64 + 6.0;

        let mut plot = Self { canvas, tree, top, heights, first_y, pitch, mark_x };
        let places = top.places((0..labels.len()).map(|tip| first_y + (tip as f64 + 0.5) * pitch));
        plot.branches(&places);
        for (label, &y) in labels.iter().zip(&places) {
            plot.canvas.text((leaf_x + 6.0, y), label, START);
        }
        plot.marks();
        plot
    }

    /// A node's path is its stem to the parent, and its crossbar or, if collapsed, its wedge.
    fn branches(&mut self, places: &[f64]) {
        let nodes = &self.top.nodes;
        let x = |node: usize| Px(self.heights.at(nodes[node].height));
        let mut paths = vec![String::new(); nodes.len()];
        for (tip, _) in self.top.tips().iter().enumerate().filter(|(_, tip)| tip.leaves > 1) {
            let [y, upper, lower] = [0.0, -4.0, 4.0].map(|offset| Px(places[tip] + offset));
            paths[tip] = format!("M{} {y}L{} {upper}V{lower}Z", x(tip), Px(self.heights.at(0.0)));
        }
        for (node, left, right) in self.top.families() {
            paths[node] = format!("M{} {}V{}", x(node), Px(places[left]), Px(places[right]));
            for child in [left, right] {
                paths[child] += &format!("M{} {}H{}", x(child), Px(places[child]), x(node));
            }
        }
        let out = &mut self.canvas.out;
        out.literal(r#"<g fill-opacity="0.35" stroke-width="1.4" stroke-linecap="square" stroke-linejoin="round">"#);
        for (node, path) in paths.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
            let colour = nodes[node].cluster.map_or(TRUNK, colour::cluster);
            out.empty(
                "path",
                &[("data-node", &node), ("d", path), ("fill", &colour), ("stroke", &colour)],
            );
        }
        out.close("g");
    }

    /// A bar and a number beside each cluster's tips.
    fn marks(&mut self) {
        self.canvas.out.open("g", &[("class", &"marks")]);
        let mut y = self.first_y;
        for run in self.top.tips().chunk_by(|a, b| a.cluster == b.cluster) {
            let height = run.len() as f64 * self.pitch;
            if let Some(cluster @ 0..) = run[0].cluster {
                self.canvas.rect(
                    (self.mark_x, y + 1.0),
                    (6.0, height - 2.0),
                    colour::cluster(cluster),
                );
                self.canvas.text(
                    (self.mark_x + 11.0, y + height / 2.0),
                    &cluster.to_string(),
                    START.bold(),
                );
            }
            y += height;
        }
        self.canvas.out.close("g");
        if !self.tree.clusters.is_empty() {
            self.canvas.text(
                (self.mark_x + 10.0, self.first_y - 19.0),
                "cluster",
                MIDDLE.coloured(MUTED),
            );
        }
    }

    pub(super) fn cut(&mut self, height: f64, label: &str) {
        let canvas = &mut self.canvas;
        canvas.out.open(
            "g",
            &[
                ("class", &"cut"),
                ("transform", &format!("translate({})", Px(self.heights.at(height)))),
            ],
        );
        canvas.dashed((0.0, self.first_y - 6.0), (0.0, canvas.y), INK);
        canvas.text((0.0, canvas.y + 9.0), label, MIDDLE);
        canvas.out.close("g");
        canvas.y += 22.0;
    }

    pub(super) fn finish(mut self, hidden: u64) -> Picture {
        let (tips, unit) = (self.top.tips(), self.tree.unit);
        let notes = [
            (
                tips.iter().any(|tip| tip.leaves > 1),
                format!("Each wedge is a branch of several {unit}."),
            ),
            (
                !self.tree.clusters.is_empty() && tips.iter().any(|tip| tip.cluster.is_none()),
                "Dark grey wedges hold more than one cluster.".to_owned(),
            ),
            (
                tips.iter().any(|tip| tip.cluster == Some(-1)),
                format!("Light grey {unit} are in no cluster."),
            ),
            (hidden > 0, format!("{} {unit} in no cluster are not drawn.", count(hidden))),
        ];
        let notes: Vec<String> =
            notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
        self.canvas.note(&notes.join(" "));
        self.canvas.finish()
    }
}

//! Which rows are linked, for a tree in which only linked clusters merge.

use serde::{Deserialize, Serialize};

use super::{BuildOptions, Problem, neighbours::Neighbours};
use crate::{
    Error, Linkage, Result, Space,
    search::{Index, Sites},
    tree::numbering::Sets,
    work::Work,
};

/// A link is held by the search, by the graph, and by both of its clusters.
const BYTES_PER_LINK: u64 = 56;

/// Links between rows. They have no direction, and a repeated one counts once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(usize, Vec<[u32; 2]>)", into = "(usize, Vec<[u32; 2]>)")]
pub struct Graph {
    rows: usize,
    pairs: Vec<[u32; 2]>,
    pieces: usize,
}

impl Graph {
    /// The given pairs of rows. A row paired with itself is passed over.
    pub fn new(rows: usize, pairs: impl IntoIterator<Item = [usize; 2]>) -> Result<Self> {
        super::check_rows(rows)?;
        let mut words = Vec::new();
        for [a, b] in pairs {
            if a.max(b) >= rows {
                return Err(Error::LinkOutside { row: a.max(b), rows });
            }
            words.extend((a != b).then_some((a.min(b) as u64) << 32 | a.max(b) as u64));
        }
        words.sort_unstable();
        words.dedup();
        let pairs: Vec<[u32; 2]> =
            words.into_iter().map(|word| [(word >> 32) as u32, word as u32]).collect();
        let mut sets = Sets::new(rows);
        pairs.iter().for_each(|&[a, b]| _ = sets.join(a, b));
        Ok(Self { rows, pairs, pieces: sets.into_numbers().1 })
    }

    /// Each row and the next.
    pub fn order(rows: usize) -> Result<Self> {
        Self::new(rows, (1..rows).map(|row| [row - 1, row]))
    }

    /// Each row and its `count` nearest, or all others if there are fewer. The rows' values settle
    /// ties. Of the options, only the memory and the progress are used.
    pub fn neighbours(space: &Space, count: usize, options: &BuildOptions) -> Result<Self> {
        let rows = space.len();
        super::check_rows(rows)?;
        let count = count.min(rows - 1);
        let needed = BYTES_PER_LINK.saturating_mul(rows as u64 * count as u64);
        if count == 0 {
            return Self::new(rows, []);
        } else if needed > super::plan::SURELY_FITS && needed > (options.memory)() {
            return Err(Error::LinkMemory { rows, count, needed });
        }
        let (work, ones) = (Work::new(options.progress), vec![1.0; rows]);
        let mut problem = Problem::new(space, Linkage::Single, ones.clone());
        problem.part_repeats(&ones);
        let mut ids: Vec<u32> = (0..rows as u32).collect();
        let sites = problem.job.is_geometric().then(|| Sites::plain(problem.points().view()));
        let index = |sites: &Sites| Index::suited(sites, &ids, &work);
        let index = sites.as_ref().map(index).transpose()?;
        ids = index.as_ref().map_or(ids, Index::ids);
        let (index, total) = (index.as_ref().zip(sites.as_ref()), (count + 1) as f64);
        let search = Neighbours { problem: &problem, index, weights: &ones, total };
        let found = search.of(&ids, (&work, 1.0), |closest| closest.ids())?;
        let row = |id: u32| problem.rows()[id as usize] as usize;
        let pairs = ids
            .iter()
            .zip(found)
            .flat_map(|(&own, others)| others.into_iter().map(move |other| [row(own), row(other)]));
        Self::new(rows, pairs)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The links in ascending order, each with its lower row first.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// The number of pieces that no link joins. If there are several, the last merges of the tree
    /// join them, as if each were linked to all others.
    pub fn pieces(&self) -> usize {
        self.pieces
    }
}

impl TryFrom<(usize, Vec<[u32; 2]>)> for Graph {
    type Error = Error;

    fn try_from((rows, pairs): (usize, Vec<[u32; 2]>)) -> Result<Self> {
        Self::new(rows, pairs.into_iter().map(|pair| pair.map(|row| row as usize)))
    }
}

impl From<Graph> for (usize, Vec<[u32; 2]>) {
    fn from(graph: Graph) -> Self {
        (graph.rows, graph.pairs)
    }
}

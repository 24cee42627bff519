//! The grouping of prebins with the greatest information value or explained variance, under limits.
//!
//! The objective is a sum over bins and every limit concerns one bin or two neighbours, so dynamic
//! programming is exact (Bellman, 1961). A state is the last bin's two ends, the number of bins and
//! whether the trend has turned. At each boundary the bins that end there are sorted by rate, so
//! the best predecessor of a bin that starts there is a running maximum.
//!
//! Cost: O(m² (k + log m)) time and O(m² k) memory for m prebins and k bins. A test between
//! neighbours is not an order, and makes the time O(m³ k) at worst.

use super::Search;
use crate::{Error, Steps, Trend, counts::Counts, memory::report, steps::Shape};

const IMPOSSIBLE: f64 = f64::NEG_INFINITY;

/// A bin that is large enough, and that leaves enough on either side.
#[derive(Clone, Copy)]
struct Candidate {
    start: usize,
    rate: f64,
    gain: f64,
}

struct Problem<'a> {
    search: &'a Search<'a>,
    running: Counts,
    critical: Option<f64>,
    most: usize,
    /// The candidates that end at each boundary, by ascending rate.
    ending: Vec<Vec<Candidate>>,
    /// The end of each candidate that starts at a boundary, and its place in `ending`.
    starting: Vec<Vec<(usize, usize)>>,
}

/// How a bin's rate must compare with the one before it.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Up,
    Down,
    Any,
}

/// For each boundary, each candidate ending there and each number of bins less one, the best score.
type Scores = Vec<Vec<f64>>;

pub(super) fn solve(search: &Search<'_>) -> Result<(Vec<usize>, Steps), Error> {
    let problem = Problem::new(search)?;
    let trends = search.shapes();
    let mut answers = Vec::new();
    for (first, then, monotone, turning) in [
        (Step::Any, Step::Any, Trend::None, Trend::None),
        (Step::Up, Step::Down, Trend::Ascending, Trend::Peak),
        (Step::Down, Step::Up, Trend::Descending, Trend::Valley),
    ] {
        if !trends.contains(&monotone) && !trends.contains(&turning) {
            continue;
        }
        let mut legs = vec![(first, problem.scores(first, None)?)];
        answers.push((monotone, problem.trace(&legs)));
        if turning != monotone && trends.contains(&turning) {
            legs.push((then, problem.scores(then, Some(&legs[0].1))?));
            answers.push((turning, problem.trace(&legs)));
        }
    }
    let mut answers: Vec<_> = trends
        .iter()
        .filter_map(|trend| answers.iter().find(|answer| answer.0 == *trend).cloned())
        .collect();
    let shapes: Vec<Shape> = answers
        .iter()
        .map(|(trend, (score, starts))| Shape {
            trend: *trend,
            bins: starts.len() + 1,
            score: *score,
        })
        .collect();
    let (chosen, bar) = search.choose(&shapes);
    let (chosen, (_, starts)) = answers.swap_remove(chosen);
    Ok((starts, Steps::Optimal { prebins: search.prebins.len(), shapes, chosen, bar }))
}

impl<'a> Problem<'a> {
    fn new(search: &'a Search<'a>) -> Result<Self, Error> {
        let Search { scale, prebins, plan, .. } = search;
        let (count, running, objective) = (prebins.len(), prebins.running(), search.objective());
        let below = |boundary| scale.layout.weight(running.get(boundary));
        // One bin is always allowed, though missing and special values may leave it under the least
        // share.
        let least = search.least_weight().clamp(1, below(count));
        let most =
            plan.bins.min(count).min((below(count) / least).try_into().unwrap_or(usize::MAX));
        let per_candidate =
            size_of::<Candidate>() + size_of::<(usize, usize)>() + 2 * most * size_of::<f64>();
        if (count as u128).pow(2) / 2 * per_candidate as u128 > plan.memory.max(1 << 24).into() {
            return Err(Error::TooManyValues { method: plan.method, bytes: plan.memory });
        }
        let usable = |&at: &usize| {
            at == 0 || at == count || (below(at) >= least && below(count) - below(at) >= least)
        };
        let (mut ending, mut starting) = (vec![Vec::new(); count + 1], vec![Vec::new(); count + 1]);
        let mut cell = vec![0; running.width()];
        for end in (1..=count).filter(usable) {
            report(search.progress, 0.0)?;
            for start in
                (0..end).filter(usable).take_while(|&start| below(end) - below(start) >= least)
            {
                running.between(start..end, &mut cell);
                ending[end].push(Candidate {
                    start,
                    rate: scale.rate(&cell).unwrap_or(0.0),
                    gain: objective.of(scale, &cell),
                });
            }
            ending[end].sort_by(|a, b| a.rate.total_cmp(&b.rate));
            ending[end]
                .iter()
                .enumerate()
                .for_each(|(place, candidate)| starting[candidate.start].push((end, place)));
        }
        Ok(Problem { search, running, critical: search.critical(), most, ending, starting })
    }

    /// The places of the candidates ending at `at` that a bin of this rate may follow.
    fn predecessors(&self, at: usize, rate: f64, step: Step) -> std::ops::Range<usize> {
        let candidates = &self.ending[at];
        match step {
            Step::Up => 0..candidates.partition_point(|before| before.rate < rate),
            Step::Down => {
                candidates.partition_point(|before| before.rate <= rate)..candidates.len()
            }
            Step::Any => 0..candidates.len(),
        }
    }

    /// Whether the bins `start..at` and `at..end` differ significantly, if they must.
    fn differ(&self, [start, at, end]: [usize; 3], cells: &mut [Vec<u64>; 2]) -> bool {
        self.critical.is_none_or(|critical| {
            self.running.between(start..at, &mut cells[0]);
            self.running.between(at..end, &mut cells[1]);
            self.search.chi2(&cells[0], &cells[1]) > critical
        })
    }

    /// The best scores when every step is `step`, or every step after a first leg with the scores
    /// `earlier`.
    fn scores(&self, step: Step, earlier: Option<&Scores>) -> Result<Scores, Error> {
        let most = self.most;
        let blank = || {
            self.ending.iter().map(|candidates| vec![IMPOSSIBLE; candidates.len() * most]).collect()
        };
        let mut scores: Scores = earlier.cloned().unwrap_or_else(blank);
        let mut cells = [(); 2].map(|()| vec![0; self.running.width()]);
        for &(end, place) in &self.starting[0] {
            scores[end][place * most] = self.ending[end][place].gain;
        }
        for at in 1..self.ending.len() - 1 {
            report(self.search.progress, at as f64 / self.ending.len() as f64)?;
            let (done, ahead) = scores.split_at_mut(at + 1);
            let best = self.critical.is_none().then(|| running_best(&done[at], most, step));
            for &(end, place) in &self.starting[at] {
                let Candidate { rate, gain, .. } = self.ending[end][place];
                let own = &mut ahead[end - at - 1][place * most + 1..(place + 1) * most];
                let allowed = self.predecessors(at, rate, step);
                if let Some(best) = &best {
                    if !allowed.is_empty() {
                        raise(
                            own,
                            &best[if step == Step::Down {
                                allowed.start
                            } else {
                                allowed.end - 1
                            } * most..],
                            gain,
                        );
                    }
                    continue;
                }
                for before in allowed {
                    let scores = &done[at][before * most..];
                    let helps = own
                        .iter()
                        .zip(scores)
                        .fold(false, |helps, (own, score)| helps | (score + gain > *own));
                    if helps && self.differ([self.ending[at][before].start, at, end], &mut cells) {
                        raise(own, scores, gain);
                    }
                }
            }
        }
        Ok(scores)
    }

    /// The best score of the last leg and the starts of its bins, found by repeating the sums
    /// backwards.
    fn trace(&self, legs: &[(Step, Scores)]) -> (f64, Vec<usize>) {
        let (most, mut end, mut leg) = (self.most, self.ending.len() - 1, legs.len() - 1);
        let score = |leg: usize, end: usize, place: usize, cuts: usize| {
            legs[leg].1[end][place * most + cuts]
        };
        let (mut best, mut place, mut cuts) = (IMPOSSIBLE, 0, 0);
        for state in
            (0..most).flat_map(|cuts| (0..self.ending[end].len()).map(move |place| (place, cuts)))
        {
            // A further cut must gain more than rounding does.
            let margin = if state.1 > cuts { 1e-12 * best.abs() + 1e-18 } else { 0.0 };
            if score(leg, end, state.0, state.1) > best + margin {
                (best, place, cuts) = (score(leg, end, state.0, state.1), state.0, state.1);
            }
        }
        let (mut starts, mut cells) = (Vec::new(), [(); 2].map(|()| vec![0; self.running.width()]));
        for cuts in (1..=cuts).rev() {
            let (Candidate { start, rate, gain }, own) =
                (self.ending[end][place], score(leg, end, place, cuts));
            leg = if own == score(0, end, place, cuts) { 0 } else { leg };
            let leads_here = |&before: &usize| {
                score(leg, start, before, cuts - 1) + gain == own
                    && self.differ([self.ending[start][before].start, start, end], &mut cells)
            };
            place = self
                .predecessors(start, rate, legs[leg].0)
                .find(leads_here)
                .expect("each score came from a predecessor");
            end = start;
            starts.push(start);
        }
        starts.reverse();
        (best, starts)
    }
}

#[inline(always)]
fn raise(own: &mut [f64], before: &[f64], gain: f64) {
    own.iter_mut()
        .zip(before)
        .for_each(|(own, score)| *own = if score + gain > *own { score + gain } else { *own });
}

/// Each candidate's scores, raised to the best of those with a lower rate, or for a step down a
/// higher one.
fn running_best(scores: &[f64], most: usize, step: Step) -> Vec<f64> {
    let mut best = scores.to_vec();
    let carry = |from: &mut [f64], to: &mut [f64]| raise(to, from, 0.0);
    let mut rows = best.chunks_exact_mut(most);
    let mut take = || if step == Step::Down { rows.next_back() } else { rows.next() };
    let mut previous = take();
    while let Some((from, to)) = previous.zip(take()) {
        carry(from, to);
        previous = Some(to);
    }
    best
}

//! Groups of columns that say the same thing.
//!
//! Problem: drop redundant columns so that no two that remain are strongly correlated, and so that
//! each dropped column has a better one that stands for it.
//! Source: leader clustering (Hartigan, *Clustering Algorithms*, 1975), in order of merit. A cut of
//! a tree keeps only one of the two promises.
//! Cost: O(n^2).
//! Invariant: leaders are pairwise within the threshold; a member is above it with its leader.

/// Groups columns whose absolute correlation is above `threshold`.
///
/// `correlations` is the n by n matrix, in which NaN means unrelated, and `merit` has one score for
/// each column. The groups come in order of their leaders' merit, and each lists its columns best
/// first. Position settles equal merits.
///
/// # Panics
/// If `correlations` does not hold `merit.len()` squared values.
pub fn group_correlated(correlations: &[f64], merit: &[f64], threshold: f64) -> Vec<Vec<usize>> {
    let n = merit.len();
    assert_eq!(correlations.len(), n * n, "the matrix must have a row for each merit");
    let score = |column: usize| merit[column].max(f64::NEG_INFINITY);
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by(|&a, &b| score(b).total_cmp(&score(a)));

    let mut groups: Vec<Vec<usize>> = Vec::new();
    for column in order {
        let closest = groups
            .iter_mut()
            .map(|group| (correlations[column * n + group[0]].abs(), group))
            .filter(|(strength, _)| *strength > threshold)
            .min_by(|a, b| b.0.total_cmp(&a.0));
        match closest {
            Some((_, group)) => group.push(column),
            None => groups.push(vec![column]),
        }
    }
    groups
}

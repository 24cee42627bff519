//! Every algorithm, forced in turn, against the definitions.

use dendrobin_hierarchy::{
    Algorithm, BuildOptions, Error, Linkage, Measure, Metric, Points, Space, Tree, build,
};
use rand::{RngExt, seq::SliceRandom};
use strum::VariantArray;

use crate::{
    data::{Kind, Rows, agglomerative, assert_close, heights, rng, rows, space},
    reference,
};

pub(crate) fn forced(
    space: &Space,
    linkage: Linkage,
    weights: Option<&[f64]>,
) -> Vec<(Algorithm, Tree)> {
    let run = |&algorithm| match build(
        space,
        linkage,
        &BuildOptions { algorithm: Some(algorithm), weights, ..BuildOptions::default() },
    ) {
        Err(Error::Unsuited { .. }) => None,
        result => Some((algorithm, result.unwrap())),
    };
    let trees: Vec<_> = Algorithm::VARIANTS.iter().filter_map(run).collect();
    assert!(!trees.is_empty());
    trees
}

fn check_all(rows: &Rows, metric: Metric, weights: Option<&[f64]>, label: &str) {
    let ones = vec![1.0; rows.len()];
    for linkage in
        agglomerative().filter(|linkage| metric == Metric::Euclidean || !linkage.needs_euclidean())
    {
        for (algorithm, tree) in forced(&space(rows, metric), linkage, weights) {
            let verdict = reference::check(&tree, rows, weights.unwrap_or(&ones), metric, linkage);
            assert_eq!(verdict, Ok(()), "{linkage} by {algorithm:?} under {metric} on {label}");
        }
    }
}

#[test]
fn each_merge_joins_a_closest_pair() {
    for (seed, &kind) in Kind::VARIANTS.iter().enumerate() {
        for (count, columns) in [(2, 2), (3, 1), (9, 3), (60, 1), (130, 2), (70, 5), (50, 19)] {
            let rows = rows(kind, count, columns, seed);
            check_all(&rows, Metric::Euclidean, None, &format!("{kind:?} {count} x {columns}"));
            check_all(&rows, Metric::SqEuclidean, None, &format!("{kind:?} {count} x {columns}"));
        }
    }
}

#[test]
fn so_it_does_under_other_metrics() {
    for name in [
        "cityblock",
        "chebyshev",
        "minkowski:3",
        "cosine",
        "correlation",
        "spearman",
        "hamming",
        "jaccard",
        "canberra",
    ] {
        for kind in [Kind::Blobs, Kind::Grid] {
            check_all(&rows(kind, 45, 17, 1), name.parse().unwrap(), None, &format!("{kind:?}"));
        }
    }
    check_all(&rows(Kind::Uniform, 45, 1, 1), Metric::Cityblock, None, "one column");
}

#[test]
fn so_it_does_on_the_globe() {
    let mut rng = rng(3);
    let mut place = |reach: f64| {
        vec![rng.random_range(-reach..reach) / 2.0, 180.0 + rng.random_range(-reach..reach)]
    };
    // Around the world, and in a town on the date line.
    for reach in [180.0, 0.1] {
        let places: Rows = (0..200).map(|_| place(reach)).collect();
        check_all(&places, Metric::Haversine, None, "places");
        let (space, new) = (
            space(&places, Metric::Haversine),
            [(0..70).flat_map(|_| place(reach)).collect(), vec![91.0, 0.0]].concat(),
        );
        let found = space
            .nearest(&Points::new(&new[..], 71, 2).unwrap(), BuildOptions::default().progress)
            .unwrap();
        for (found, new) in found[..70].iter().zip(new.chunks(2)) {
            let distances =
                places.iter().map(|old| reference::distance(Metric::Haversine, old, new));
            assert_close(&[found.unwrap().distance], &[distances.fold(f64::MAX, f64::min)], 1e-9);
        }
        assert_eq!(found[70], None);
    }
}

#[test]
fn many_places_need_no_matrix() {
    let mut rng = rng(4);
    let places: Rows = (0..20_000)
        .map(|_| vec![rng.random_range(-80.0..80.0), rng.random_range(-180.0..180.0)])
        .collect();
    let options = BuildOptions { memory: &|| 30_000_000, ..BuildOptions::default() };
    for linkage in [Linkage::Single, Linkage::Complete] {
        assert_eq!(
            build(&space(&places, Metric::Haversine), linkage, &options).unwrap().rows(),
            20_000
        );
    }
}

#[test]
fn rounding_in_given_distances_is_no_error() {
    let single =
        Space::square(vec![2e-7, -1e-7, 0.3, 1e-7, -2e-7, 0.2, 0.3000002, 0.2, 0.0], 3).unwrap();
    assert_eq!([single.distance(0, 1), single.distance(0, 2)], [0.0, 0.3]);
    assert_eq!(Space::condensed(vec![-2e-16, 1.0, 1.0]).unwrap().distance(0, 1), 0.0);
    assert!(
        Space::condensed(vec![-1e-4, 1.0, 1.0]).is_err()
            && Space::condensed(vec![-1e-9, 1e-9, 1e-9]).is_err()
    );
}

#[test]
fn so_it_does_with_weights() {
    for (seed, kind, columns) in
        [(1, Kind::Uniform, 1), (2, Kind::Blobs, 3), (3, Kind::Grid, 2), (4, Kind::Uniform, 12)]
    {
        let mut rng = rng(seed);
        let weights: Vec<f64> = (0..80).map(|_| 10_f64.powi(rng.random_range(0..4))).collect();
        check_all(
            &rows(kind, 80, columns, seed),
            Metric::Euclidean,
            Some(&weights),
            &format!("{kind:?}"),
        );
        check_all(&rows(kind, 80, columns, seed), Metric::Cityblock, Some(&weights), "weights");
    }
}

#[test]
fn so_it_does_on_given_distances() {
    for kind in [Kind::Uniform, Kind::Grid, Kind::Huge, Kind::Tiny] {
        let rows = rows(kind, 60, 3, 5);
        let given =
            Space::square(reference::matrix(&rows, Metric::Euclidean).concat(), 60).unwrap();
        let heavy: Vec<f64> = (0..60).map(|row| f64::from(1 + row * row % 7)).collect();
        for (linkage, weights) in agglomerative().flat_map(|l| [(l, &[1.0; 60][..]), (l, &heavy)]) {
            for (algorithm, tree) in forced(&given, linkage, Some(weights)) {
                let verdict = reference::check(&tree, &rows, weights, Metric::Euclidean, linkage);
                assert_eq!(verdict, Ok(()), "{linkage} by {algorithm:?} on {kind:?}");
            }
        }
    }
}

/// Large enough for threads, several cells, rebuilt indexes and compaction.
#[test]
fn algorithms_agree_on_larger_inputs() {
    for (kind, columns) in
        [(Kind::Blobs, 2), (Kind::HeavyTails, 4), (Kind::Uniform, 20), (Kind::Specks, 9)]
    {
        let space = space(&rows(kind, 900, columns, 7), Metric::Euclidean);
        for linkage in agglomerative() {
            let trees = forced(&space, linkage, None);
            for (algorithm, tree) in &trees[1..] {
                assert_close(&heights(tree), &heights(&trees[0].1), 1e-8);
                assert_eq!(
                    tree.cut(30),
                    trees[0].1.cut(30),
                    "{linkage} by {algorithm:?} on {kind:?}"
                );
            }
        }
    }
}

/// Specks make the products of long rows cancel, and heavy tails leave clusters of every size.
#[test]
fn lists_and_a_smaller_matrix_keep_the_digits_of_the_whole_matrix() {
    for kind in [Kind::Specks, Kind::HeavyTails, Kind::Blobs, Kind::Huge] {
        let space = space(&rows(kind, 700, 18, 2), Metric::Euclidean);
        for linkage in [Linkage::Average, Linkage::Weighted, Linkage::Complete] {
            let [listed, whole] = [Algorithm::Listed, Algorithm::Matrix].map(|algorithm| {
                let options = BuildOptions { algorithm: Some(algorithm), ..Default::default() };
                heights(&build(&space, linkage, &options).unwrap())
            });
            assert_close(&listed, &whole, 1e-13);
        }
    }
}

/// Means cross from cell to cell as they merge, and a kd-tree gives way to blocks.
#[test]
fn indexes_of_many_cells_agree_with_a_matrix() {
    let weights = Vec::from_iter((0..2500).map(|row| f64::from(1 + row * row % 11)));
    for (kind, columns) in [(Kind::Uniform, 3), (Kind::Uniform, 6), (Kind::HeavyTails, 5)] {
        let space = space(&rows(kind, 2500, columns, 3), Metric::Euclidean);
        for linkage in [Linkage::Ward, Linkage::Centroid] {
            let by = |algorithm| {
                let (algorithm, weights) = (Some(algorithm), Some(&weights[..]));
                let options = BuildOptions { algorithm, weights, ..Default::default() };
                heights(&build(&space, linkage, &options).unwrap())
            };
            let expected = by(Algorithm::MergedRows);
            assert_close(&by(Algorithm::Blocks), &expected, 1e-8);
            assert_close(&by(Algorithm::KdTree), &expected, 1e-8);
        }
    }
}

#[test]
fn row_order_and_threads_leave_no_trace() {
    let pools =
        [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for (count, columns) in [(700, 1), (700, 2), (700, 9)] {
        let original = rows(Kind::Grid, count, columns, 3);
        let mut order: Vec<usize> = (0..count).collect();
        order.shuffle(&mut rng(4));
        let shuffled: Rows = order.iter().map(|&row| original[row].clone()).collect();
        for &linkage in Linkage::VARIANTS {
            let first =
                pools[0].install(|| forced(&space(&original, Metric::Euclidean), linkage, None));
            let second =
                pools[1].install(|| forced(&space(&shuffled, Metric::Euclidean), linkage, None));
            for ((algorithm, first), (_, second)) in first.iter().zip(&second) {
                assert_eq!(heights(first), heights(second), "{linkage} by {algorithm:?}");
                for clusters in [2, 7, 12] {
                    let (first, second) =
                        (first.cut(clusters).unwrap(), second.cut(clusters).unwrap());
                    let pairs: std::collections::HashSet<_> =
                        order.iter().map(|&row| first[row]).zip(second).collect();
                    assert_eq!(pairs.len(), clusters, "{linkage} by {algorithm:?}");
                }
            }
        }
    }
}

#[test]
fn whole_weights_are_repeated_rows_and_others_have_mean_one() {
    let distinct = rows(Kind::Blobs, 40, 3, 2);
    let weights: Vec<f64> = (0..40).map(|row| f64::from(1 + row % 3)).collect();
    let repeated: Rows = distinct
        .iter()
        .zip(&weights)
        .flat_map(|(row, &weight)| vec![row.clone(); weight as usize])
        .collect();
    for &linkage in Linkage::VARIANTS {
        let weighted = |weights: &[f64]| {
            heights(
                &build(
                    &space(&distinct, Metric::Euclidean),
                    linkage,
                    &BuildOptions { weights: Some(weights), ..BuildOptions::default() },
                )
                .unwrap(),
            )
        };
        // The merges of the repeats come first, except under HDBSCAN, where each is at its core distance.
        let mut unmatched = heights(&crate::data::tree(&repeated, linkage));
        for height in weighted(&weights).into_iter().rev() {
            let at = unmatched.iter().rposition(|&other| other == height).expect("it is shared");
            assert!(linkage == Linkage::Hdbscan || at == unmatched.len() - 1, "{linkage}");
            unmatched.remove(at);
        }
        assert_eq!(weighted(&[0.25; 40]), weighted(&[1.0; 40]));
    }
}

/// Lists are full here, and bands of rows meet, which small inputs never reach.
#[test]
fn algorithms_agree_on_larger_inputs_without_geometry() {
    let cityblock = space(&rows(Kind::Blobs, 800, 6, 9), Metric::Cityblock);
    let square = reference::matrix(&rows(Kind::HeavyTails, 800, 3, 9), Metric::Euclidean);
    for space in [cityblock, Space::square(square.concat(), 800).unwrap()] {
        for linkage in agglomerative()
            .filter(|linkage| space.measure().is_none() || !linkage.needs_euclidean())
        {
            let trees = forced(&space, linkage, None);
            for (algorithm, tree) in &trees[1..] {
                assert_close(&heights(tree), &heights(&trees[0].1), 1e-8);
                assert_eq!(tree.cut(30), trees[0].1.cut(30), "{linkage} by {algorithm:?}");
            }
        }
    }
}

#[test]
fn the_largest_number_is_a_distance_like_any_other() {
    let apart = |i: usize, j: usize| if i % 3 == j % 3 { (i * j % 17) as f64 } else { f64::MAX };
    let distances: Vec<f64> = (0..70).flat_map(|i| (i + 1..70).map(move |j| apart(i, j))).collect();
    let space = Space::condensed(distances).unwrap();
    for linkage in agglomerative().filter(|linkage| !linkage.squares()) {
        for (_, tree) in forced(&space, linkage, None) {
            assert_close(&heights(&tree)[67..], &[f64::MAX; 2], 1e-14);
            assert_eq!(tree.cut(3).unwrap(), (0..70).map(|row| row % 3).collect::<Vec<_>>());
        }
    }
}

#[test]
fn rows_that_a_metric_cannot_tell_apart_are_still_ordered_by_their_values() {
    let rays: Rows = vec![vec![1.0, 1.0], vec![4.0, 4.0], vec![2.0, 2.0], vec![1.0, 0.0]];
    let reversed: Rows = rays.iter().rev().cloned().collect();
    for metric in [Metric::Cosine, Metric::Jaccard] {
        let paired = |rows: &Rows| {
            let tree =
                build(&space(rows, metric), Linkage::Average, &BuildOptions::default()).unwrap();
            let [a, b, ..] = tree.to_linkage()[0];
            rows[a as usize][0] + rows[b as usize][0]
        };
        assert_eq!(paired(&rays), paired(&reversed), "{metric}");
    }
}

#[test]
fn whole_weights_and_repeats_fit_the_same_measure() {
    let distinct = rows(Kind::Blobs, 40, 3, 2);
    let weights: Vec<f64> = (0..40).map(|row| f64::from(1 + row % 5)).collect();
    let repeated =
        distinct.iter().zip(&weights).flat_map(|(row, &weight)| row.repeat(weight as usize));
    let repeated = Points::new(repeated.collect::<Vec<_>>(), 120, 3).unwrap();
    let distinct = Points::new(distinct.concat(), 40, 3).unwrap();
    for metric in [Metric::SEuclidean, Metric::Mahalanobis] {
        let fit = |points, weights| {
            Measure::fit(points, metric, false, weights, BuildOptions::default().progress).unwrap()
        };
        assert_eq!(fit(&distinct, Some(&weights[..])), fit(&repeated, None));
    }
}

/// Enough for threads to share the check of the distances.
#[test]
fn many_given_distances_give_the_tree_of_their_rows() {
    let rows = rows(Kind::Uniform, 2000, 2, 11);
    let points = space(&rows, Metric::Euclidean);
    let pairs = (0..2000).flat_map(|i| (i + 1..2000).map(move |j| (i, j)));
    let mut distances: Vec<f64> = pairs.map(|(i, j)| points.distance(i, j)).collect();
    let tree = |space: &Space| build(space, Linkage::Centroid, &BuildOptions::default()).unwrap();
    let (given, measured) = (tree(&Space::condensed(&distances[..]).unwrap()), tree(&points));
    assert_close(&heights(&given), &heights(&measured), 1e-8);
    assert_eq!(given.cut(30), measured.cut(30));

    *distances.last_mut().unwrap() = -1.0;
    let refusal = Space::condensed(distances).unwrap_err();
    assert_eq!(refusal, Error::BadDistance { first: 1998, second: 1999, value: -1.0 });
}

//! Each method against a slow reading of its definition.

use std::ops::Range;

use dendrobin_binning::{Method::*, *};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::support::*;

const SIDES: [Closed; 2] = [Closed::Left, Closed::Right];

fn index_of(x: f64, cuts: &[f64], closed: Closed) -> i32 {
    if x.is_nan() {
        -1
    } else {
        cuts.iter().filter(|&&cut| cut < x || (cut == x && closed == Closed::Left)).count() as i32
    }
}

fn sorted(x: &[f64]) -> Vec<f64> {
    let mut sorted = x.to_vec();
    sorted.sort_by(|a, b| a.partial_cmp(b).unwrap());
    sorted
}

/// Every way to divide `0..count` into runs.
fn partitions(count: usize) -> impl Iterator<Item = Vec<Range<usize>>> {
    (0..1 << (count - 1)).map(move |cuts| {
        let ends: Vec<usize> = (0..=count)
            .filter(|&end| end == 0 || end == count || cuts >> (end - 1) & 1 == 1)
            .collect();
        ends.windows(2).map(|pair| pair[0]..pair[1]).collect()
    })
}

fn squared_error(values: &[f64]) -> f64 {
    let mean = values.iter().map(|x| x - values[0]).sum::<f64>() / values.len() as f64;
    values.iter().map(|x| (x - values[0] - mean).powi(2)).sum()
}

#[test]
fn assigning_counts_the_cuts_passed() {
    let mut rng = StdRng::seed_from_u64(2);
    for (shape, count) in (0..SHAPES)
        .flat_map(|shape| [0, 3, 8, 16, 32, 33, 127, 128, 700].map(|count| (shape, count)))
    {
        let mut cuts = sorted(&shaped(&mut rng, shape, count));
        cuts.dedup();
        let beside = cuts.iter().flat_map(|cut| [cut.next_down(), *cut, cut.next_up()]);
        let x: Vec<f64> =
            beside.chain([NAN, -NAN, INF, -INF, 0.0, -0.0, f64::MAX, f64::MIN]).collect();
        for closed in SIDES {
            let binned = Column::of(&x)
                .fit(&ColumnOptions {
                    cuts: Some(cuts.clone()),
                    closed,
                    ..ColumnOptions::default()
                })
                .binned;
            let expected: Vec<i32> = x.iter().map(|&x| index_of(x, &cuts, closed)).collect();
            assert_eq!(assign(&binned, &x), expected);
            assert_eq!(
                sizes(&binned),
                each(&binned, |bin| expected.iter().filter(|&&index| index == bin.index).count()
                    as u64)
            );
        }
    }
}

#[test]
fn equal_frequency_is_the_quantiles_of_a_sort() {
    let mut rng = StdRng::seed_from_u64(3);
    for round in 0..400 {
        let rows =
            if round % 5 == 0 { rng.random_range(1501..6000) } else { rng.random_range(1..60) };
        let (x, bins, closed) = (
            shaped(&mut rng, round % SHAPES, rows),
            rng.random_range(1..25),
            *SIDES.choose(&mut rng).unwrap(),
        );
        let binned = Column::of(&x)
            .fit(&ColumnOptions { closed, extras: ALL_EXTRAS, ..by(EqualFrequency, bins) })
            .binned;
        let x = sorted(&x);
        let found = assign(&binned, &x);
        assert_eq!(
            found.chunk_by(|a, b| a == b).count(),
            bins.min(x.chunk_by(|a, b| a == b).count())
        );
        // A quantile between two rows parts the rows as the upper one, or closed right the lower
        // one, does.
        let rank = |cut: usize| {
            if closed == Closed::Left {
                ((rows - 1) * cut).div_ceil(bins)
            } else {
                (rows - 1) * cut / bins
            }
        };
        let cuts: Vec<f64> = (1..bins).map(|cut| x[rank(cut)]).collect();
        let expected: Vec<i32> = x.iter().map(|&x| index_of(x, &cuts, closed)).collect();
        if expected.chunk_by(|a, b| a == b).count() == bins {
            assert_eq!(found, expected);
        }
        let mut rest = &x[..];
        for bin in &binned.table().bins {
            let members = rest.split_off(..bin.rows as usize).unwrap();
            let (min, max, count) = (members[0], members[members.len() - 1], members.len());
            assert_eq!((bin.min, bin.max), (Some(min), Some(max)));
            let tolerance = min.abs().max(max.abs()) * 1e-12 + 5e-324 * count as f64;
            assert!(
                (bin.mean.unwrap() - members.iter().map(|x| x / count as f64).sum::<f64>()).abs()
                    <= tolerance
            );
            assert!(
                (bin.median.unwrap() - members[(count - 1) / 2].midpoint(members[count / 2])).abs()
                    <= tolerance
            );
        }
    }
}

#[test]
fn discretize_gives_the_indexes_of_a_fit() {
    let mut rng = StdRng::seed_from_u64(4);
    for (shape, rows) in (0..SHAPES)
        .flat_map(|shape| [(shape, 40), (shape, 4000)])
        .chain([(0, 140_000), (5, 140_000)])
    {
        let mut x = shaped(&mut rng, shape, rows);
        x[..4].copy_from_slice(&[NAN, INF, -INF, -9.0]);
        for (method, bins) in [
            (EqualWidth, 7),
            (EqualWidth, 200),
            (EqualFrequency, 7),
            (EqualFrequency, 200),
            (Kmeans, 4),
        ] {
            let options = ColumnOptions {
                closed: *SIDES.choose(&mut rng).unwrap(),
                special: vec![Code::Number(-9.0)],
                ..by(method, bins)
            };
            let mut indexes = Indexes::zeros(IndexType::for_bins(options.most_bins()), rows);
            discretize(&x, &options, indexes.as_mut(), &silent).unwrap();
            assert!(
                indexes.map(|index| index) == Column::of(&x).indexes(&options),
                "{method} {bins} on shape {shape}"
            );
        }
    }
}

#[test]
fn so_it_does_on_a_column_that_is_sorted_or_nearly() {
    let mut rng = StdRng::seed_from_u64(5);
    let sizes = (0..SHAPES).flat_map(|shape| [1, 2, 9, 41, 4097].map(|rows| (shape, rows)));
    for (shape, rows) in sizes.chain([(0, 140_000)]) {
        let ascending = sorted(&shaped(&mut rng, shape, rows));
        let (mut swapped, mut gap) = (ascending.clone(), ascending.clone());
        let last = ascending.len().saturating_sub(1);
        swapped.swap(last, last.saturating_sub(1));
        gap[last / 2] = NAN;
        for x in [ascending, swapped, gap] {
            for (bins, closed) in [1, 2, 8, 200].into_iter().flat_map(|k| SIDES.map(|it| (k, it))) {
                let options = ColumnOptions { closed, ..by(EqualFrequency, bins) };
                let mut indexes = Indexes::zeros(IndexType::for_bins(bins), x.len());
                discretize(&x, &options, indexes.as_mut(), &silent).unwrap();
                let expected = Column::of(&x).indexes(&options);
                assert!(indexes.map(|index| index) == expected, "{bins} on {shape} x {rows}");
            }
        }
    }
}

#[test]
fn so_it_does_on_a_long_column_in_no_order() {
    let mut rng = StdRng::seed_from_u64(6);
    for (shape, rows) in (0..SHAPES).map(|shape| (shape, 9000)).chain([(1, 140_000)]) {
        let mut whole = shaped(&mut rng, shape, rows);
        whole.rotate_left(rows / 3);
        let (mut gaps, mut infinite) = (whole.clone(), whole.clone());
        gaps.iter_mut().skip(1).step_by(3).for_each(|x| *x = NAN);
        infinite[..rows / 4].fill(-INF);
        for x in [whole, gaps, infinite] {
            for (bins, closed) in [1, 3, 10, 200].into_iter().flat_map(|k| SIDES.map(|it| (k, it)))
            {
                let options = ColumnOptions { closed, ..by(EqualFrequency, bins) };
                let mut indexes = Indexes::zeros(IndexType::for_bins(bins), rows);
                discretize(&x, &options, indexes.as_mut(), &silent).unwrap();
                let expected = Column::of(&x).indexes(&options);
                assert!(indexes.map(|index| index) == expected, "{bins} on {shape} x {rows}");
            }
        }
    }
}

fn kmeans_error(x: &[f64], options: &ColumnOptions) -> f64 {
    let mut rest = x;
    sizes(&Column::of(x).fit(options).binned)
        .iter()
        .map(|&rows| squared_error(rest.split_off(..rows as usize).unwrap()))
        .sum()
}

#[test]
fn kmeans_equals_exhaustive_search() {
    let mut rng = StdRng::seed_from_u64(5);
    for round in 0..400 {
        let (rows, bins) = (rng.random_range(1..11), rng.random_range(1..7));
        let x = sorted(&shaped(&mut rng, [0, 1, 2, 3, 4, 5, 6, 7, 10, 11][round % 10], rows));
        let errors = partitions(rows)
            .filter(|runs| runs.len() <= bins)
            .map(|runs| runs.into_iter().map(|run| squared_error(&x[run])).sum());
        assert!(
            kmeans_error(&x, &by(Kmeans, bins)) <= errors.fold(INF, f64::min) * (1.0 + 1e-9),
            "{x:?} in {bins}"
        );
    }
}

#[test]
fn kmeans_with_pruning_equals_the_plain_programme() {
    let mut rng = StdRng::seed_from_u64(6);
    for shape in [0, 1, 3, 4, 5, 6, 7, 10, 11] {
        let x = sorted(&shaped(&mut rng, shape, 1200));
        let mut best = vec![[INF; 31]; x.len() + 1];
        best[0] = [0.0; 31];
        for end in 1..=x.len() {
            let (mut mean, mut error) = (0.0, 0.0);
            for start in (0..end).rev() {
                let value = x[start] - x[end - 1];
                let step = value - mean;
                mean += step / (end - start) as f64;
                error += step * (value - mean);
                (1..31).for_each(|bins| {
                    best[end][bins] = best[end][bins].min(best[start][bins - 1] + error)
                });
            }
        }
        for bins in [2, 3, 5, 10, 17, 30] {
            assert!(
                kmeans_error(&x, &by(Kmeans, bins)) <= best[x.len()][bins] * (1.0 + 1e-9),
                "shape {shape} in {bins}"
            );
        }
    }
}

fn pearson(left: &[f64], right: &[f64]) -> f64 {
    let (m, n): (f64, f64) = (left.iter().sum(), right.iter().sum());
    let cell = |observed: f64, expected: f64| (observed - expected).powi(2) / expected.max(0.5);
    left.iter()
        .zip(right)
        .map(|(a, b)| cell(*a, (a + b) * m / (m + n)) + cell(*b, (a + b) * n / (m + n)))
        .sum()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn classes(y: &[f64]) -> [f64; 2] {
    [0.0, 1.0].map(|class| y.iter().filter(|&&y| y == class).count() as f64)
}

fn information(bin: &[f64], all: &[f64]) -> f64 {
    let ([good, bad], [goods, bads]) = (classes(bin), classes(all));
    let (more_good, more_bad) = match (good, bad) {
        (0.0, _) => (0.5, 0.5 * bads / goods),
        (_, 0.0) => (0.5 * goods / bads, 0.5),
        _ => (0.0, 0.0),
    };
    (good / goods - bad / bads) * (((good + more_good) / goods) / ((bad + more_bad) / bads)).ln()
}

/// What the bins under the default share are charged, if each departs from the rest beyond doubt.
fn charges(bins: &[Vec<f64>], prebins: &[Vec<f64>], all: &[f64]) -> Option<f64> {
    const NO_DOUBT: f64 = 19.51142096465759;
    let regular = prebins.concat();
    let ([good, bad], [goods, bads]) = (classes(&regular), classes(all));
    let per_chi2 = (good / goods + bad / bads) / 2.0 * (1.0 / good.max(0.5) + 1.0 / bad.max(0.5));
    let told =
        prebins.iter().map(|y| information(y, all)).sum::<f64>() - information(&regular, all);
    let charge = |bin: &Vec<f64>| {
        let expected = [good, bad].map(|rows| rows * bin.len() as f64 / regular.len() as f64);
        let present = classes(bin).into_iter().zip(expected).filter(|&(rows, _)| rows > 0.0);
        let ratio: f64 = present.map(|(rows, expected)| 2.0 * rows * (rows / expected).ln()).sum();
        (ratio > NO_DOUBT).then_some((NO_DOUBT * per_chi2).max(0.05 * told))
    };
    bins.iter().filter(|bin| 20 * bin.len() < regular.len()).map(charge).sum()
}

/// The information value or explained variance of some bins' targets, if they keep the limits.
fn score(bins: &[Vec<f64>], all: &[f64], numeric: bool, options: &ColumnOptions) -> Option<f64> {
    let signs: Vec<f64> = bins.windows(2).map(|pair| mean(&pair[1]) - mean(&pair[0])).collect();
    let turns = |sign: f64| {
        signs.iter().skip_while(|&&step| step * sign > 0.0).all(|step| step * sign < 0.0)
    };
    let shaped = match options.trend? {
        Trend::Ascending => signs.iter().all(|&step| step > 0.0),
        Trend::Descending => signs.iter().all(|&step| step < 0.0),
        Trend::Monotone => {
            [1.0, -1.0].iter().any(|sign| signs.iter().all(|step| step * sign > 0.0))
        }
        Trend::Peak => turns(1.0),
        Trend::Valley => turns(-1.0),
        _ => true,
    };
    let chi2 = |pair: &[Vec<f64>]| match numeric {
        true => {
            pair.concat().len() as f64
                * (1.0
                    - (squared_error(&pair[0]) + squared_error(&pair[1]))
                        / squared_error(&pair.concat()))
        }
        false => pearson(&classes(&pair[0]), &classes(&pair[1])),
    };
    let differ =
        options.alpha == Some(1.0) || bins.windows(2).all(|pair| chi2(pair) > 1.642374415149818);
    let large = bins.len() == 1
        || bins.iter().all(|bin| {
            bin.len() as f64 >= options.min_share.unwrap_or(0.0) * all.len() as f64 - 1e-9
                && classes(bin).iter().all(|&rows| rows >= options.min_events.unwrap().into())
        });
    let gain = |bin: &Vec<f64>| {
        if numeric {
            return bin.len() as f64 * (mean(bin) - mean(all)).powi(2) / squared_error(all);
        }
        information(bin, all)
    };
    (shaped && differ && large && bins.len() <= options.bins?).then(|| bins.iter().map(gain).sum())
}

#[test]
fn optimal_equals_exhaustive_search() {
    let mut rng = StdRng::seed_from_u64(7);
    for round in 0..1500 {
        let (numeric, values) = (round % 3 == 0, rng.random_range(1..9));
        let by_default = round % 3 == 1 && round % 2 == 0;
        let mut draw = |_| {
            let most = if by_default { *[25, 25, 400].choose(&mut rng).unwrap() } else { 14 };
            let (rows, rate) = (rng.random_range(1..most), rng.random::<f64>());
            (0..rows)
                .map(|_| {
                    f64::from(rng.random_bool(rate))
                        * if numeric { f64::from(rng.random_range(-2..9)) } else { 1.0 }
                })
                .collect()
        };
        let targets: Vec<Vec<f64>> = (0..values).map(&mut draw).chain([vec![0.0, 1.0]]).collect();
        let x = targets
            .iter()
            .enumerate()
            .flat_map(|(x, rows)| vec![if x < values { x as f64 } else { NAN }; rows.len()])
            .collect();
        let all = targets.concat();
        let column = Column {
            x,
            y: Some(all.clone()),
            kind: numeric.then_some(TargetKind::Numeric),
            weights: None,
        };
        let options = ColumnOptions {
            trend: [
                Trend::Ascending,
                Trend::Descending,
                Trend::Peak,
                Trend::Valley,
                Trend::None,
                Trend::Monotone,
            ]
            .choose(&mut rng)
            .copied(),
            min_share: [0.0, 0.05, 0.1, 0.3].choose(&mut rng).copied().filter(|_| !by_default),
            alpha: Some(if rng.random_bool(0.4) { 0.2 } else { 1.0 }),
            min_events: Some(if numeric { 0 } else { rng.random_range(0..4) }),
            prebins: Some(Prebins::All),
            ..by(Optimal, rng.random_range(3..8))
        };
        let score = |runs: Vec<Range<usize>>| {
            let bins: Vec<_> = runs.into_iter().map(|run| targets[run].concat()).collect();
            let charges = if by_default { charges(&bins, &targets[..values], &all)? } else { 0.0 };
            Some(score(&bins, &all, numeric, &options)? - charges)
        };
        let binned = column.fit(&options).binned;
        let found = each(&binned, |bin| Some(bin.min? as usize..bin.max? as usize + 1))
            .into_iter()
            .flatten()
            .collect();
        let (found, best) = (
            score(found).expect("the limits hold"),
            partitions(values).filter_map(score).fold(-INF, f64::max),
        );
        assert!(
            (found - best).abs() < 1e-10,
            "{found} against {best} for {targets:?} under {options:?}"
        );
    }
}

/// Class counts for the values 0, 1, ... and the column that has them.
fn three_classes(rng: &mut StdRng) -> (Vec<Vec<f64>>, Column) {
    let mut favourite = 0;
    let value = |_| {
        favourite = if rng.random_bool(0.2) { rng.random_range(0..3) } else { favourite };
        (0..3)
            .map(|class| {
                f64::from(if class == favourite {
                    rng.random_range(1..9)
                } else {
                    rng.random_range(0..5) / 3
                })
            })
            .collect()
    };
    let counts: Vec<Vec<f64>> = (0..30).map(value).chain([vec![1.0; 3]]).collect();
    let rows = (0..counts.len() * 3).flat_map(|cell| {
        vec![((cell / 3) as f64, (cell % 3) as f64); counts[cell / 3][cell % 3] as usize]
    });
    let (x, y) = rows.unzip();
    (counts, Column { x, y: Some(y), ..Column::default() })
}

#[test]
fn chimerge_equals_a_scan_of_every_pair() {
    let mut rng = StdRng::seed_from_u64(8);
    for _ in 0..300 {
        let (mut bins, column) = three_classes(&mut rng);
        let (most, tested, share) = (
            rng.random_range(1..20),
            rng.random_bool(0.5),
            *[0.0, 0.05, 0.15].choose(&mut rng).unwrap(),
        );
        while bins.len() > 1 {
            let chi2 = |pair: usize| pearson(&bins[pair], &bins[pair + 1]);
            let least = |best: usize, pair: usize| {
                if chi2(pair) < chi2(best) - 1e-11 { pair } else { best }
            };
            let small = |&pair: &usize| {
                bins[pair..pair + 2]
                    .iter()
                    .any(|bin| bin.iter().sum::<f64>() < share * column.x.len() as f64 - 1e-9)
            };
            let weakest = (0..bins.len() - 1).reduce(least).unwrap();
            let forced = bins.len() > most || (tested && (-chi2(weakest) / 2.0).exp() >= 0.1);
            let Some(pair) = (0..bins.len() - 1).filter(|pair| forced || small(pair)).reduce(least)
            else {
                break;
            };
            let right = bins.remove(pair + 1);
            bins[pair].iter_mut().zip(right).for_each(|(count, more)| *count += more);
        }
        let options = ColumnOptions {
            prebins: Some(Prebins::All),
            alpha: tested.then_some(0.1),
            min_share: Some(share),
            ..by(Chimerge, most)
        };
        assert_eq!(each(&column.fit(&options).binned, |bin| bin.classes.clone()), bins);
    }
}

fn mdlp(values: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let total = |values: &[Vec<f64>]| {
        (0..3).map(|class| values.iter().map(|counts| counts[class]).sum()).collect::<Vec<f64>>()
    };
    let measure = |values: &[Vec<f64>]| {
        let counts: Vec<f64> = total(values).into_iter().filter(|&count| count > 0.0).collect();
        let rows: f64 = counts.iter().sum();
        (
            rows,
            counts.len() as f64,
            counts.iter().map(|count| -count / rows * (count / rows).log2()).sum::<f64>(),
        )
    };
    let (rows, classes, entropy) = measure(values);
    let gain = |at: usize| {
        entropy
            - [&values[..at], &values[at..]]
                .map(measure)
                .iter()
                .map(|side| side.0 / rows * side.2)
                .sum::<f64>()
    };
    let pays = |&at: &usize| {
        let sides: f64 =
            [&values[..at], &values[at..]].map(measure).iter().map(|side| side.1 * side.2).sum();
        gain(at)
            > ((rows - 1.0).log2() + (3f64.powf(classes) - 2.0).log2()
                - (classes * entropy - sides))
                / rows
    };
    match (1..values.len())
        .reduce(|best, at| if gain(at) > gain(best) + 1e-13 { at } else { best })
        .filter(pays)
    {
        Some(at) => [mdlp(&values[..at]), mdlp(&values[at..])].concat(),
        None => vec![total(values)],
    }
}

#[test]
fn mdlp_equals_the_recursive_definition() {
    let mut rng = StdRng::seed_from_u64(9);
    for _ in 0..200 {
        let (counts, column) = three_classes(&mut rng);
        let binned =
            column.fit(&ColumnOptions { method: Some(Mdlp), ..ColumnOptions::default() }).binned;
        assert_eq!(each(&binned, |bin| bin.classes.clone()), mdlp(&counts));
    }
}

//! The rule for new rows, and its saved form.

use dendrobin_clusters::*;
use hierarchy::Linkage::{self, Single, Ward};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::tables::{Table, metric, unscaled};

const NA: f64 = f64::NAN;

/// The assigner after a trip through JSON.
fn saved(fitted: &Clustering) -> Assigner {
    serde_json::from_str(
        &serde_json::to_string(&fitted.assigner(&Limits::default()).unwrap()).unwrap(),
    )
    .unwrap()
}

fn assign(assigner: &Assigner, table: &Table) -> Vec<i32> {
    assigner.assign(&table.data(), Limits::default().progress).unwrap()
}

#[test]
fn new_rows_take_the_stored_scaling() {
    let assigner = saved(&Table::column(&[0.0, 1.0, 10.0, 11.0]).fit(Options::default()));
    assert_eq!(assign(&assigner, &Table::column(&[2.0, 8.0, NA, 5.4, 5.6])), [0, 1, -1, 0, 1]);
    assert_eq!((assigner.rule(), assigner.holds_rows()), (Rule::NearestMean, false));
    assert_eq!(assign(&assigner, &Table::column(&[])), [0; 0]);
    assert!(saved(&Table::column(&[0.0, 1.0, 10.0]).fit(unscaled(Ward, 2))).holds_rows());
}

#[test]
fn single_linkage_follows_the_nearest_row() {
    let assigner = saved(&Table::column(&[0.0, 2.0, 4.0, 6.0, 12.0]).fit(unscaled(Single, 2)));
    assert_eq!(
        (assign(&assigner, &Table::column(&[8.5, 9.5])), assigner.rule()),
        (vec![0, 1], Rule::NearestRow)
    );
}

#[test]
fn fitted_rows_get_their_own_clusters_back() {
    let table = Table::blobs(7, 200, 3, 4, 2.0);
    let linkages = Linkage::VARIANTS
        .iter()
        .map(|&linkage| Options { linkage: Some(linkage), ..Options::default() });
    let metrics =
        ["cityblock", "cosine", "correlation", "mahalanobis", "canberra", "gower"].map(metric);
    for options in linkages.chain(metrics) {
        for min_size in [None, Some(2)] {
            let fitted = table.fit(Options { clusters: Some(4), min_size, ..options });
            assert_eq!(assign(&saved(&fitted), &table), fitted.labels, "{options:?}");
        }
    }
}

#[test]
fn an_incomplete_row_is_not_mistaken_for_one_at_distance_zero() {
    let table = Table::from_rows(&[[1.0, NA], [1.0, 0.0], [1.0, 9.0], [1.1, 9.0]]);
    let fitted =
        table.fit(Options { missing: Missing::Pairwise, ..unscaled(Linkage::Complete, 2) });
    assert_eq!(assign(&saved(&fitted), &table), fitted.labels);
}

#[test]
fn text_is_matched_by_its_words() {
    let words = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>();
    let (old, new) = (words(&["red", "blue"]), words(&["green", "blue", "red"]));
    let data = Data::new(vec![
        Column::numbers("x", &[0.0, 1.0, 2.0, 3.0]),
        Column::text("c", &[0, 0, 1, 1], &old),
    ]);
    let assigner = saved(&fit(&data, &metric("gower"), &Limits::default()).unwrap());
    let data = Data::new(vec![
        Column::numbers("x", &[0.0, 3.0, 3.0, NA]),
        Column::text("c", &[1, 2, 0, 9], &new),
    ]);
    assert_eq!(assigner.assign(&data, Limits::default().progress), Ok(vec![1, 0, 1, -1]));
    let numbers = Table(vec![vec![1.0], vec![1.0]]);
    assert!(matches!(
        assigner.assign(&numbers.data(), Limits::default().progress),
        Err(Error::ColumnKind { .. })
    ));
}

#[test]
fn a_damaged_assigner_does_not_load() {
    let sound =
        serde_json::to_value(saved(&Table::blobs(1, 9, 2, 2, 3.0).fit(unscaled(Single, 2))))
            .unwrap();
    for (pointer, value) in [
        ("/labels", json!([0])),
        ("/labels/0", json!(-2)),
        ("/features", json!([])),
        ("/features/0/spread", json!(-1)),
        ("/points/columns", json!(0)),
        ("/points/values", json!("")),
        ("/points/values", json!("AAAA")),
        ("/points/values", json!("not base 64")),
        ("/points/values", json!("/".repeat(192))),
        ("/points/measure", Value::Null),
        ("/settings/metric", json!("gower")),
    ] {
        let mut damaged = sound.clone();
        *damaged.pointer_mut(pointer).unwrap() = value;
        assert!(serde_json::from_value::<Assigner>(damaged).is_err(), "{pointer}");
    }
}

#[test]
fn a_saved_clustering_is_small_and_comes_back_bit_for_bit() {
    let mut table = Table::blobs(3, 2_000, 3, 4, 2.0);
    [0, 7, 8, 1_999].into_iter().for_each(|row| table.0[1][row] = NA);
    let fitted = table.fit(unscaled(Single, 4));
    let json = serde_json::to_string(&fitted.for_new_rows(&Limits::default()).unwrap()).unwrap();
    // 26 bytes for each row and 11 for each value, beside the profiles and the evidence.
    assert!(json.len() < (26 + 3 * 11) * 2_000 + 10_000, "{} bytes", json.len());
    let loaded: Clustering = serde_json::from_str(&json).unwrap();
    assert_eq!((&loaded.tree, &loaded.kept), (&fitted.tree, &fitted.kept));
    assert_eq!(assign(loaded.stored_assigner().unwrap(), &table), fitted.labels);
}

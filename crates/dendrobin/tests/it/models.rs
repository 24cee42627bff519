//! The files in `tests/models` were saved by released versions. Never rewrite them.

use dendrobin::binning::Encoding;
use dendrobin::{Dialect, DriftOptions, Model, Run};
use rand::prelude::*;
use serde_json::{Value, json};

use crate::example;

const BINS_1: &str = include_str!("../models/bins-1.json");
const CLUSTERS_1: &str = include_str!("../models/clusters-1.json");

#[test]
fn version_1_opens_whole() {
    for saved in [BINS_1, CLUSTERS_1] {
        let again = Model::from_json(saved).unwrap().to_json();
        assert_eq!(again.parse::<Value>().unwrap(), saved.parse::<Value>().unwrap());
    }
}

#[test]
fn version_1_bins_still_place_their_rows() {
    let Model::Bins(model) = Model::from_json(BINS_1).unwrap() else { panic!("not bins") };
    let drift =
        model.drift(&example("loans.csv"), &DriftOptions::default(), &Run::default()).unwrap();
    assert_eq!(drift.columns.len(), 5);
    for (new, old) in drift.columns.iter().zip(model.columns()) {
        assert_eq!((new.overall.psi, new.overall.table.iv), (0.0, old.table().iv));
    }
}

#[test]
fn version_1_clusters_still_place_their_rows() {
    let Model::Clusters(model) = Model::from_json(CLUSTERS_1).unwrap() else {
        panic!("not clusters")
    };
    assert_eq!(
        model.predict(&example("asean.csv"), &Run::default()).unwrap().value,
        [0, 1, 0, 1, 1]
    );
}

/// The JSON pointer of every value within `value`.
pub(crate) fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(i, item)| pointers(item, format!("{at}/{i}"), all))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

#[test]
fn a_changed_value_is_refused_or_harmless() {
    let values = [
        json!(null),
        json!(0),
        json!(-1),
        json!(7),
        json!(1e308),
        json!(2_000_000_000),
        json!(""),
        json!([]),
    ];
    let (mut rng, run) = (StdRng::seed_from_u64(1), Run::default());
    for (saved, rows) in [(BINS_1, example("loans.csv")), (CLUSTERS_1, example("asean.csv"))] {
        let (sound, mut places) = (saved.parse::<Value>().unwrap(), Vec::new());
        pointers(&sound, String::new(), &mut places);
        let mut refused = 0;
        for _ in 0..600 {
            let mut damaged = sound.clone();
            *damaged.pointer_mut(places.choose(&mut rng).unwrap()).unwrap() =
                values.choose(&mut rng).unwrap().clone();
            match Model::from_json(damaged.to_string()) {
                Err(_) => refused += 1,
                Ok(Model::Clusters(model)) => drop(model.predict(&rows, &run)),
                Ok(Model::Bins(model)) => {
                    drop((model.report().html(), model.steps(), model.json()));
                    drop(model.transform(&rows, Encoding::Woe, &run));
                    drop(model.sql(Dialect::Sqlite, "t", Encoding::Onehot));
                }
            }
        }
        assert!(refused > 300, "only {refused} of 600 were refused");
    }
}

//! Booleans in new rows. A fit in Python takes them as 0 and 1, or under Gower as `false` and
//! `true`, while a file holds them as words, in the spelling of the program that wrote it.

use std::collections::HashMap;

use binning::truth;
use clusters::{Clustering, Summary};
use table::{Block, Kind};

use crate::{Error, Result, Run, Source, Values};

/// How one column of new rows comes to hold what the fitted one held.
pub(super) enum Respelling {
    None,
    AsNumbers,
    /// The fitted spellings.
    AsWords(Vec<String>),
}

/// The respelling of each used column. Those of `wanted` that need it are changed to be read as
/// text.
pub(super) fn respellings(
    fitted: &Clustering,
    wanted: &mut [(usize, Kind)],
    source: &Source,
    run: &Run,
) -> Result<Vec<Respelling>> {
    let summaries: HashMap<_, _> = fitted.columns.iter().zip(&fitted.overall).collect();
    let is_word = |name: &String| truth(name).is_some();
    let mut all = Vec::new();
    for (feature, (column, kind)) in fitted.features.iter().zip(wanted) {
        all.push(match summaries.get(&feature.name) {
            Some(Summary::Text { shares }) if shares.iter().all(|(name, _)| is_word(name)) => {
                Respelling::AsWords(shares.iter().map(|(name, _)| name.clone()).collect())
            }
            _ if !feature.text && holds_booleans(source, *column, run)? => {
                *kind = Kind::Text;
                Respelling::AsNumbers
            }
            _ => Respelling::None,
        });
    }
    Ok(all)
}

fn holds_booleans(source: &Source, column: usize, run: &Run) -> Result<bool> {
    if source.fields()[column].kind != Kind::Text {
        return Ok(false);
    }
    let add = |all: &mut bool, block: Block| {
        *all &= block.text(0).1.iter().all(|name| truth(name).is_some());
        Ok::<_, Error>(())
    };
    source.scan(&[(column, Kind::Text)], run.progress, || true, add, |all, more| *all &= more)
}

impl Respelling {
    pub(super) fn apply<'a>(&self, values: &'a Values) -> Values<'a> {
        match (self, values.as_text()) {
            (Respelling::AsNumbers, Some((codes, names))) => {
                let truths: Vec<_> = names.iter().map(|name| truth(name)).collect();
                let truth = |code: u32| truths.get(code as usize).copied().flatten();
                Vec::from_iter(codes.iter().map(|&code| truth(code).map_or(f64::NAN, f64::from)))
                    .into()
            }
            (Respelling::AsWords(words), Some((codes, names))) => {
                let respell = |name: &String| {
                    let alike = words.iter().find(|word| truth(word) == truth(name));
                    alike.filter(|_| !words.contains(name)).unwrap_or(name).clone()
                };
                Values::Text { codes: codes.into(), names: names.iter().map(respell).collect() }
            }
            _ => values.slice(0..values.len()),
        }
    }
}

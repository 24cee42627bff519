//! Booleans, which each program spells in its own way: `true` in Parquet, `True` from pandas,
//! `TRUE` from R and spreadsheets, 1 in SQLite and MySQL.

use crate::{Bins, Code, Rule};

const SPELLINGS: [[&str; 4]; 2] = [["false", "False", "FALSE", "0"], ["true", "True", "TRUE", "1"]];

/// Every spelling of the boolean that `name` is a word for, or none.
pub(crate) fn spellings(name: &str) -> &'static [&'static str] {
    SPELLINGS.iter().find(|spellings| spellings[..3].contains(&name)).map_or(&[], |all| all)
}

/// The boolean that `name` is a word for.
pub fn truth(name: &str) -> Option<bool> {
    spellings(name).first().map(|&word| word == "true")
}

impl Bins {
    /// If the categories are booleans, their other spellings, each with the regular bin that takes
    /// it.
    pub fn other_spellings(&self) -> Vec<(&'static str, i32)> {
        let Rule::Text { groups } = &self.rule else { return Vec::new() };
        let names = || groups.iter().zip(0..).flat_map(|(g, bin)| g.iter().map(move |n| (n, bin)));
        if names().any(|(name, _)| spellings(name).is_empty()) {
            return Vec::new();
        }
        let is_taken = |spelling: &str| {
            let code = Code::Text(spelling.to_owned());
            names().any(|(name, _)| name == spelling)
                || self.specials.iter().any(|s| s.code == code)
        };
        let place = |spelling: &'static str| {
            let (_, bin) = names().find(|(name, _)| spellings(name).contains(&spelling))?;
            Some((spelling, bin))
        };
        SPELLINGS.into_iter().flatten().filter(|s| !is_taken(s)).filter_map(place).collect()
    }
}

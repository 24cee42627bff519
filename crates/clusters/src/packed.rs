//! The saved form of what is as long as the table: little-endian bytes in base 64, which take half
//! the room of decimals and can hold a missing value. Each module is for `#[serde(with)]`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serializer};

fn write<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

/// Reads records of `N` bytes.
fn read<'de, const N: usize, T, D: Deserializer<'de>>(
    deserializer: D,
    record: impl Fn([u8; N]) -> T,
) -> Result<Vec<T>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let bytes = BASE64_STANDARD.decode(text).map_err(D::Error::custom)?;
    match bytes.as_chunks() {
        (records, []) => Ok(records.iter().copied().map(record).collect()),
        _ => Err(D::Error::custom("packed numbers are cut short")),
    }
}

/// Eight bytes for each number.
pub(crate) mod numbers {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(values: &[f64], to: S) -> Result<S::Ok, S::Error> {
        write(values.iter().map(|x| x.to_le_bytes()).collect::<Vec<_>>().as_flattened(), to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<f64>, D::Error> {
        read(from, f64::from_le_bytes)
    }
}

/// Ascending row indexes, as a bit for each row.
pub(crate) mod rows {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(rows: &[usize], to: S) -> Result<S::Ok, S::Error> {
        let mut bits = vec![0; rows.iter().max().map_or(0, |last| last / 8 + 1)];
        rows.iter().for_each(|row| bits[row / 8] |= 1 << (row % 8));
        write(&bits, to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<usize>, D::Error> {
        let bits = read(from, u8::from_le_bytes)?;
        Ok((0..8 * bits.len()).filter(|row| (bits[row / 8] >> (row % 8)) & 1 == 1).collect())
    }
}

/// For each merge, its two nodes in four bytes each and its height in eight.
pub(crate) mod tree {
    use hierarchy::{Merge, Tree};

    use super::*;

    pub(crate) fn serialize<S: Serializer>(tree: &Tree, to: S) -> Result<S::Ok, S::Error> {
        let record = |&Merge { left, right, height, .. }: &Merge| {
            (left as u128 | (right as u128) << 32 | u128::from(height.to_bits()) << 64)
                .to_le_bytes()
        };
        write(tree.merges().iter().map(record).collect::<Vec<_>>().as_flattened(), to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Tree, D::Error> {
        let matrix = read(from, |record| {
            let bits = u128::from_le_bytes(record);
            let (left, right, height) = (bits as u32, (bits >> 32) as u32, (bits >> 64) as u64);
            [left.into(), right.into(), f64::from_bits(height), 0.0]
        })?;
        Tree::from_linkage(&matrix).map_err(D::Error::custom)
    }
}

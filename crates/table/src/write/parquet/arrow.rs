//! Adds columns to the Arrow schema that pandas and polars keep in a Parquet file's metadata.
//!
//! That schema holds what Parquet's own cannot: time zones, categories, durations. Dropping it
//! would change those types, and keeping it as it is would hide the new columns. It is a FlatBuffer
//! (Arrow's `Message.fbs` and `Schema.fbs`), in which every reference points forward and is
//! relative. So a new head is put in front of the old buffer and refers to the old fields where
//! they lie, which needs no knowledge of their types and no Arrow crates.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::Entries;

/// The schema `encoded` with the columns `added`, or `None` if it is malformed.
pub(super) fn extend(encoded: &str, added: &[(String, &Entries)]) -> Option<String> {
    let framed = STANDARD.decode(encoded).ok()?;
    let old = Old(framed.strip_prefix(&[0xff; 4]).unwrap_or(&framed).get(4..)?);
    let message = old.follow(0)?;
    let version = old.u16(old.slot(message, 0)?)?;
    let schema = old.follow(old.slot(message, 2)?)?;
    let fields = old.follow(old.slot(schema, 1)?)?;
    let fields: Vec<usize> = (0..old.u32(fields)? as usize)
        .map(|i| old.follow(fields + 4 + 4 * i))
        .collect::<Option<_>>()?;
    let metadata = old.slot(schema, 2).and_then(|slot| old.follow(slot));

    let mut head = Head(vec![0; 4]);
    // Message: version, the kind of header (1 is a schema), header.
    let [.., header] = head.table(0, [Some(version as u32), Some(1), Some(0)]);
    // Schema: endianness, fields, metadata.
    let [_, fields_slot, metadata_slot] = head.table(header, [None, Some(0), metadata.map(|_| 0)]);
    let list = head.vector(
        fields_slot,
        fields.len() + added.len(),
        &vec![0; 4 * (fields.len() + added.len())],
    );
    for (index, (name, entries)) in added.iter().enumerate() {
        head.field(list + 4 * (fields.len() + index), name, entries);
    }
    head.align(8);
    let start = head.0.len();
    let links = fields.iter().enumerate().map(|(index, &field)| (list + 4 * index, field));
    links
        .chain(metadata.map(|metadata| (metadata_slot, metadata)))
        .for_each(|(slot, to)| head.point(slot, start + to));
    head.0.extend_from_slice(old.0);
    head.align(8);
    Some(STANDARD.encode([&[0xff; 4], &(head.0.len() as u32).to_le_bytes(), &head.0[..]].concat()))
}

struct Old<'a>(&'a [u8]);

impl Old<'_> {
    fn u16(&self, at: usize) -> Option<usize> {
        Some(u16::from_le_bytes(*self.0.get(at..)?.first_chunk()?).into())
    }

    fn u32(&self, at: usize) -> Option<u32> {
        Some(u32::from_le_bytes(*self.0.get(at..)?.first_chunk()?))
    }

    fn follow(&self, at: usize) -> Option<usize> {
        at.checked_add(self.u32(at)? as usize).filter(|&to| to < self.0.len())
    }

    /// Where a table keeps its `index`th member, if it has it.
    fn slot(&self, table: usize, index: usize) -> Option<usize> {
        let layout = table.checked_add_signed(-(self.u32(table)? as i32 as isize))?;
        let entry =
            Some(4 + 2 * index).filter(|&entry| self.u16(layout).is_some_and(|len| entry < len))?;
        self.u16(layout + entry).filter(|&offset| offset != 0).map(|offset| table + offset)
    }
}

struct Head(Vec<u8>);

impl Head {
    fn align(&mut self, to: usize) {
        self.0.resize(self.0.len().next_multiple_of(to), 0);
    }

    fn point(&mut self, slot: usize, to: usize) {
        self.0[slot..slot + 4].copy_from_slice(&((to - slot) as u32).to_le_bytes());
    }

    /// Appends a table that `slot` refers to, with four bytes for each member. Gives the members'
    /// places.
    fn table<const N: usize>(&mut self, slot: usize, members: [Option<u32>; N]) -> [usize; N] {
        self.align(4);
        let layout = self.0.len();
        let offsets =
            members.iter().enumerate().map(|(index, member)| member.map_or(0, |_| 4 + 4 * index));
        self.0.extend(
            [4 + 2 * N, 4 + 4 * N]
                .into_iter()
                .chain(offsets)
                .flat_map(|entry| (entry as u16).to_le_bytes()),
        );
        self.align(4);
        let table = self.0.len();
        self.point(slot, table);
        let words =
            [(table - layout) as u32].into_iter().chain(members.map(Option::unwrap_or_default));
        self.0.extend(words.flat_map(u32::to_le_bytes));
        std::array::from_fn(|index| table + 4 + 4 * index)
    }

    /// Appends a vector or string that `slot` refers to. Gives the place of its content.
    fn vector(&mut self, slot: usize, len: usize, content: &[u8]) -> usize {
        self.align(4);
        self.point(slot, self.0.len());
        self.0.extend([&(len as u32).to_le_bytes(), content].concat());
        self.0.len() - content.len()
    }

    fn field(&mut self, slot: usize, name: &str, entries: &Entries) {
        // Int of 64 bits, signed; FloatingPoint of double precision; Utf8.
        let (kind, members) = match entries {
            Entries::Integers(_) => (2, [Some(64), Some(1)]),
            Entries::Numbers(_) => (3, [Some(2), None]),
            Entries::Text(_) => (5, [None, None]),
        };
        // Field: name, nullable, the kind of type, type, dictionary, children.
        let [name_slot, _, _, type_slot, _, children] =
            self.table(slot, [Some(0), Some(1), Some(kind), Some(0), None, Some(0)]);
        self.vector(name_slot, name.len(), &[name.as_bytes(), &[0]].concat());
        self.table(type_slot, members);
        self.vector(children, 0, &[]);
    }
}

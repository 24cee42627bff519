//! Sizes past which a file is refused. They lie far above real use, and stop a damaged file from
//! taking the machine.

/// Columns in a table.
pub const COLUMNS: usize = 1_000_000;

/// Bytes in one row of text, and so in one cell.
pub const ROW_BYTES: usize = 16 << 20;

/// Bytes in a workbook once it is unpacked.
pub const WORKBOOK_BYTES: usize = 2 << 30;

/// Cells that the short rows of one block of text may leave out.
pub(crate) const ABSENT_CELLS: usize = 50_000_000;

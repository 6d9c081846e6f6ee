//! Reads delimited edge lists. Python decodes the file and works out its layout; the text arrives here
//! in blocks of UTF-8 whose lines end with `\n`.

mod numbers;
mod reader;
mod records;

pub use numbers::is_number;
pub use reader::{Comments, Layout, MAX_LINE_BYTES, TableReader};
pub use records::{Separator, split_records};

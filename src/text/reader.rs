//! Streams the rows of a table into [`IdRows`], on every thread, keeping track of line numbers.
//!
//! A block is cut at line breaks into pieces that are parsed side by side. A cut may fall inside a
//! quoted field; the piece before it then ends unfinished, and the rest of the block is parsed again
//! as one piece.

use std::ops::RangeInclusive;

use fearless_simd::{Simd, dispatch};
use memchr::{memchr, memchr_iter, memrchr};

use super::numbers::{WeightReader, plain_integer};
use super::records::{Field, Separator, Split};
use crate::graph::{IdRows, PieceWriter};
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

pub const MAX_LINE_BYTES: usize = 16 << 20;
const PIECE_BYTES: usize = 1 << 18;
const STRAY_QUOTE: &str = "a quote opens here and is never properly closed";

/// What becomes of a line that starts with `#` or `%`, as comments do and hashtags too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comments {
    Skip,
    /// It is a row.
    Keep,
    /// It is a row if it looks like one, and else a comment.
    KeepRows,
    /// It is an error if it looks like a row, and else a comment.
    RefuseRows,
}

#[derive(Clone)]
pub struct Layout {
    pub separator: Separator,
    /// The fields in a row, not counting empty ones at its end.
    pub width: usize,
    pub source: usize,
    pub target: usize,
    pub weight: Option<usize>,
    pub decimal: Option<u8>,
    pub comments: Comments,
    /// The headings of the source and the target. Files that were joined repeat them.
    pub headings: Option<(String, String)>,
    /// The column that says `Directed` or `Undirected`, and what every row must say there.
    pub direction: Option<(usize, String)>,
    /// The ids, where the file declares them to be a range of integers.
    pub id_range: Option<RangeInclusive<i64>>,
}

pub struct TableReader {
    layout: Layout,
    rows: IdRows,
    weights: WeightReader,
    /// The start of a record whose end has not arrived.
    carried: Vec<u8>,
    /// The line at which `carried` starts.
    line: usize,
    piece_bytes: usize,
}

/// A piece of text, parsed up to its first unfinished record. Its lines count from zero.
struct Parsed {
    rows: PieceWriter,
    weights: WeightReader,
    bytes: usize,
    lines: usize,
}

impl TableReader {
    pub fn new(layout: Layout, first_line: usize) -> Result<Self> {
        let direction = layout.direction.as_ref().map(|direction| direction.0);
        if [layout.source, layout.target]
            .into_iter()
            .chain(layout.weight)
            .chain(direction)
            .any(|column| column >= layout.width)
        {
            return Err(Error::Invalid(format!("the table has only {} columns", layout.width)));
        }
        let (rows, weights) = (IdRows::new(layout.weight.is_some(), usize::MAX), WeightReader::new(layout.decimal));
        Ok(Self { layout, rows, weights, carried: Vec::new(), line: first_line, piece_bytes: PIECE_BYTES })
    }

    /// Takes the next block of the file. It may begin and end anywhere.
    pub fn feed(&mut self, task: &Task, block: &str) -> Result<()> {
        // The first line nearly always finishes the carried record, and the rest is then parsed where it lies.
        let (first_line, rest) = block.as_bytes().split_at(block.find('\n').map_or(block.len(), |at| at + 1));
        self.feed_bytes(task, first_line)?;
        self.feed_bytes(task, rest)
    }

    fn feed_bytes(&mut self, task: &Task, block: &[u8]) -> Result<()> {
        let mut joined = std::mem::take(&mut self.carried);
        let mut text = block;
        if !joined.is_empty() {
            buffer::reserve(&mut joined, text.len())?;
            joined.extend_from_slice(text);
            text = &joined;
        }
        let whole_lines = memrchr(b'\n', text).map_or(0, |last| last + 1);
        let mut done = self.parse(task, &text[..whole_lines], self.piece_bytes)?;
        done += self.parse(task, &text[done..whole_lines], whole_lines)?;
        if text.len() - done > MAX_LINE_BYTES {
            let too_long = format!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
            return Err(self.bad_line(0, if done < whole_lines { STRAY_QUOTE.into() } else { too_long }));
        }
        self.carried = buffer::copy(&text[done..])?;
        Ok(())
    }

    pub fn finish(mut self, task: &Task) -> Result<IdRows> {
        self.feed(task, "\n")?;
        if !self.carried.is_empty() {
            return Err(self.bad_line(0, STRAY_QUOTE.into()));
        }
        let customary_mark = if self.layout.separator == Separator::Byte(b';') { b',' } else { b'.' };
        match self.weights.doubt(customary_mark) {
            Some((line, problem)) => Err(Error::BadLine { line, problem }),
            None => Ok(self.rows),
        }
    }

    fn bad_line(&self, lines_ahead: usize, problem: String) -> Error {
        Error::BadLine { line: self.line + lines_ahead, problem }
    }

    /// Parses whole lines up to the first piece that ends unfinished, and returns the bytes used.
    fn parse(&mut self, task: &Task, mut text: &[u8], piece_bytes: usize) -> Result<usize> {
        let mut pieces = Vec::new();
        while !text.is_empty() {
            let from = piece_bytes.min(text.len() - 1);
            let end = from + memchr(b'\n', &text[from..]).expect("whole lines") + 1;
            pieces.extend(text.split_off(..end));
        }
        let outcomes =
            task.map(pieces.iter(), |piece| Ok(dispatch!(task.simd, simd => self.parse_piece(simd, piece))))?;
        let mut used = 0;
        for (piece, outcome) in pieces.iter().zip(outcomes) {
            let parsed = outcome.map_err(|error| match error {
                Error::BadLine { line, problem } => self.bad_line(line, problem),
                other => other,
            })?;
            self.rows.append(parsed.rows)?;
            self.weights.absorb(parsed.weights, self.line);
            self.line += parsed.lines;
            used += parsed.bytes;
            if parsed.bytes < piece.len() {
                break;
            }
        }
        Ok(used)
    }

    #[inline(always)]
    fn parse_piece<S: Simd>(&self, simd: S, text: &[u8]) -> Result<Parsed> {
        let layout = &self.layout;
        let rows = PieceWriter::with_capacity(memchr_iter(b'\n', text).count(), layout.weight.is_some())?;
        let mut parsed = Parsed { rows, weights: WeightReader::new(layout.decimal), bytes: 0, lines: 0 };
        let mut fields = Vec::new();
        while parsed.bytes < text.len() {
            let start = if text[parsed.bytes].is_ascii_graphic() {
                parsed.bytes
            } else {
                layout.separator.skip_padding(text, parsed.bytes)
            };
            if matches!(text[start], b'#' | b'%') {
                let line = &text[start..=start + memchr(b'\n', &text[start..]).expect("whole lines")];
                if self.is_comment(simd, line, parsed.lines, &mut fields)? {
                    (parsed.bytes, parsed.lines) = (start + line.len(), parsed.lines + 1);
                    continue;
                }
            }
            match layout.separator.split(simd, text, start, &mut fields) {
                Split::Record { next, lines } => {
                    self.take_row(text, &fields, lines, &mut parsed)?;
                    (parsed.bytes, parsed.lines) = (next, parsed.lines + lines);
                }
                Split::Unfinished => break,
                Split::StrayQuote => return Err(Error::BadLine { line: parsed.lines, problem: STRAY_QUOTE.into() }),
            }
        }
        parsed.rows.look_up(&self.rows);
        Ok(parsed)
    }

    #[inline(never)]
    fn is_comment<S: Simd>(&self, simd: S, text: &[u8], line: usize, fields: &mut Vec<Field>) -> Result<bool> {
        let layout = &self.layout;
        if matches!(layout.comments, Comments::Skip | Comments::Keep) {
            return Ok(layout.comments == Comments::Skip);
        }
        let looks_like_row = !b" \t\n#%".contains(&text[1])
            && matches!(layout.separator.split(simd, text, 0, fields), Split::Record { .. })
            && self.has_width(fields)
            && !fields[layout.target].is_empty()
            && !self.is_heading(text, fields);
        if looks_like_row && layout.comments == Comments::RefuseRows {
            let problem = format!(
                "this may be a comment, or an edge whose first id starts with {}; say which with comments=True or comments=False",
                text[0] as char
            );
            return Err(Error::BadLine { line, problem });
        }
        Ok(!looks_like_row)
    }

    #[inline(always)]
    fn has_width(&self, fields: &[Field]) -> bool {
        fields.get(self.layout.width..).is_some_and(|extra| extra.iter().all(Field::is_empty))
    }

    #[inline(always)]
    fn is_heading(&self, text: &[u8], fields: &[Field]) -> bool {
        let says = |column: usize, heading: &String| *fields[column].bytes(text) == *heading.as_bytes();
        let Layout { source, target, headings, .. } = &self.layout;
        headings.as_ref().is_some_and(|headings| says(*target, &headings.1) && says(*source, &headings.0))
    }

    #[inline(always)]
    fn take_row(&self, text: &[u8], fields: &[Field], lines: usize, parsed: &mut Parsed) -> Result<()> {
        let (layout, line) = (&self.layout, parsed.lines);
        let bad = |problem: String| Error::BadLine { line, problem };
        let ends_in_comment = || {
            layout.separator == Separator::Blanks
                && fields.get(layout.width).is_some_and(|field| text[field.start] == b'#')
        };
        if !(self.has_width(fields) || ends_in_comment())
            || fields[layout.source].is_empty()
            || fields[layout.target].is_empty()
        {
            return self.describe_bad_shape(fields).map(bad).map_or(Ok(()), Err);
        }
        if self.is_heading(text, fields) {
            return Ok(());
        }
        self.take_id(text, &fields[layout.source], lines, parsed)?;
        self.take_id(text, &fields[layout.target], lines, parsed)?;
        if let Some(column) = layout.weight {
            let weight = parsed.weights.read(&fields[column].bytes(text), line).map_err(bad)?;
            parsed.rows.weights.push(weight);
        }
        match &layout.direction {
            Some((column, expected)) if !fields[*column].bytes(text).eq_ignore_ascii_case(expected.as_bytes()) => {
                let found = fields[*column].string(text);
                Err(bad(format!(
                    "this edge is {found:?}, and earlier ones are {expected:?}; settle it with directed=True or directed=False"
                )))
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn take_id(&self, text: &[u8], field: &Field, lines: usize, parsed: &mut Parsed) -> Result<()> {
        let bad = |problem: String| Err(Error::BadLine { line: parsed.lines, problem });
        match (plain_integer(text, field.start, field.end), &self.layout.id_range) {
            (Some(id), range) if range.as_ref().is_none_or(|range| range.contains(&id)) => {
                parsed.rows.push_integer(&self.rows, id)
            }
            (_, Some(range)) => bad(format!(
                "{:?} is not one of the declared nodes, {} to {}",
                field.string(text),
                range.start(),
                range.end()
            )),
            _ if lines > 1 && field.bytes(text).contains(&b'\n') => {
                bad("an id runs over several lines; look for a stray quote".into())
            }
            _ => parsed.rows.push_text(&self.rows, &field.bytes(text)),
        }
    }

    /// Why a record is no edge, unless it is just an empty row.
    #[cold]
    fn describe_bad_shape(&self, fields: &[Field]) -> Option<String> {
        let (filled, width) = (fields.iter().rposition(|field| !field.is_empty())? + 1, self.layout.width);
        Some(if filled > width {
            format!(
                "expected {width} fields, found {filled}; put quotes around ids that hold the separator, or give separator= or format="
            )
        } else if fields.len() < width {
            format!("expected {width} fields, found {}", fields.len())
        } else {
            format!("the {} id is missing", if fields[self.layout.source].is_empty() { "source" } else { "target" })
        })
    }
}

#[cfg(test)]
mod tests;

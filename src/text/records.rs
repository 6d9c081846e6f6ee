//! Splits text into records and fields.
//!
//! Blanks around a field are dropped. A field in double quotes may hold separators and line breaks, and
//! doubles its own quotes. A quote anywhere else is an ordinary character.

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x64};

use crate::runtime::simd::set_bits;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// An ASCII character.
    Byte(u8),
    /// Any run of spaces and tabs.
    Blanks,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub start: usize,
    pub end: usize,
    has_doubled_quotes: bool,
}

impl Field {
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    #[inline(always)]
    pub fn bytes<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let raw = &text[self.start..self.end];
        if self.has_doubled_quotes {
            String::from_utf8_lossy(raw).replace("\"\"", "\"").into_bytes().into()
        } else {
            raw.into()
        }
    }

    pub fn string(&self, text: &[u8]) -> String {
        String::from_utf8_lossy(&self.bytes(text)).into_owned()
    }
}

pub enum Split {
    /// The record ends before `next`, and has line breaks inside quotes if `lines > 1`.
    Record { next: usize, lines: usize },
    /// A quote is still open at the end of the text.
    Unfinished,
    /// A quote opens on this line and is not properly closed on a later one.
    StrayQuote,
}

/// No row of an edge list is this wide; the bound keeps a file of nothing but separators cheap.
const MAX_FIELDS: usize = 1 << 16;
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

impl Separator {
    #[inline(always)]
    fn is_padding(self, byte: u8) -> bool {
        (byte == b' ' || byte == b'\t') && self != Self::Byte(byte)
    }

    /// The first position from `at` that is not padding. `text` ends with a line break.
    #[inline(always)]
    pub fn skip_padding(self, text: &[u8], mut at: usize) -> usize {
        loop {
            if self.is_padding(text[at]) {
                at += 1;
            } else if text[at] == NO_BREAK_SPACE[0] && text[at..].starts_with(NO_BREAK_SPACE) {
                at += NO_BREAK_SPACE.len();
            } else {
                return at;
            }
        }
    }

    #[inline(always)]
    fn trim_end(self, text: &[u8], start: usize, mut end: usize) -> usize {
        while end > start {
            if self.is_padding(text[end - 1]) {
                end -= 1;
            } else if text[end - 1] == NO_BREAK_SPACE[1] && text[start..end].ends_with(NO_BREAK_SPACE) {
                end -= NO_BREAK_SPACE.len();
            } else {
                break;
            }
        }
        end
    }

    #[inline(always)]
    fn stops(self) -> [u8; 3] {
        match self {
            Self::Byte(byte) => [b'\n', byte, byte],
            Self::Blanks => [b'\n', b' ', b'\t'],
        }
    }

    /// Splits a line of under 64 bytes with no quotes or padding to remove, as nearly all lines are, by
    /// vector compares. Returns where the next line starts.
    #[inline(always)]
    fn split_plain<S: Simd>(self, simd: S, text: &[u8], at: usize, fields: &mut Vec<Field>) -> Option<usize> {
        let window = i8x64::from_slice(simd, bytemuck::cast_slice(text.get(at..at + 64)?));
        let [line_break, separator, other_separator] = self.stops().map(|byte| byte as i8);
        let breaks = window.simd_eq(line_break).to_bitmask();
        let line = breaks.checked_sub(1)? ^ breaks;
        let stops = ((window.simd_eq(separator) | window.simd_eq(other_separator)).to_bitmask() | breaks) & line;
        let field_edges = stops << 1 | stops >> 1 | 1;
        // Blanks, quotes and, being negative, the bytes of a no-break space.
        if window.simd_le(b'"' as i8).to_bitmask() & field_edges & line != 0 {
            return None;
        }
        let mut start = at;
        for stop in set_bits(stops) {
            fields.push(Field { start, end: at + stop, has_doubled_quotes: false });
            start = at + stop + 1;
        }
        Some(at + breaks.trailing_zeros() as usize + 1)
    }

    /// Reads the record at `at` into `fields`. `text` ends with a line break.
    #[inline(always)]
    pub fn split<S: Simd>(self, simd: S, text: &[u8], at: usize, fields: &mut Vec<Field>) -> Split {
        fields.clear();
        match self.split_plain(simd, text, at, fields) {
            Some(next) => Split::Record { next, lines: 1 },
            None => self.split_any(text, at, fields),
        }
    }

    fn split_any(self, text: &[u8], mut at: usize, fields: &mut Vec<Field>) -> Split {
        let mut lines = 1;
        loop {
            let start = self.skip_padding(text, at);
            let mut quoted = None;
            if text[start] == b'"' {
                let Some(field) = quoted_field(text, start) else { return Split::Unfinished };
                let breaks = memchr::memchr_iter(b'\n', &text[start..field.end]).count();
                let after = if self == Self::Blanks { field.end + 1 } else { self.skip_padding(text, field.end + 1) };
                if self.stops().contains(&text[after]) {
                    lines += breaks;
                    quoted = Some((field, after));
                } else if breaks > 0 {
                    return Split::StrayQuote;
                }
            }
            let (field, stop) = if let Some(quoted) = quoted {
                quoted
            } else {
                let [a, b, c] = self.stops();
                let stop = start + memchr::memchr3(a, b, c, &text[start..]).expect("the text ends with a line break");
                (Field { start, end: self.trim_end(text, start, stop), has_doubled_quotes: false }, stop)
            };
            let only_trailing_blanks = self == Self::Blanks && stop == start;
            if !only_trailing_blanks && fields.len() < MAX_FIELDS {
                fields.push(field);
            }
            at = stop + 1;
            if text[stop] == b'\n' {
                return Split::Record { next: at, lines };
            }
        }
    }
}

/// What lies between the quote at `open` and its partner.
#[inline(always)]
fn quoted_field(text: &[u8], open: usize) -> Option<Field> {
    let mut field = Field { start: open + 1, end: open + 1, has_doubled_quotes: false };
    loop {
        field.end += memchr::memchr(b'"', &text[field.end..])?;
        if text[field.end + 1] != b'"' {
            return Some(field);
        }
        field.has_doubled_quotes = true;
        field.end += 2;
    }
}

/// The records of `text`, each with the index of its first line. A line with an unclosed quote is one field.
pub fn split_records(text: &str, separator: Separator) -> Vec<(usize, Vec<String>)> {
    let text = format!("{}\n", text.strip_suffix('\n').unwrap_or(text));
    let (mut records, mut fields, mut at, mut line) = (Vec::new(), Vec::new(), 0, 0);
    while at < text.len() {
        let split = dispatch!(Level::baseline(), simd => separator.split(simd, text.as_bytes(), at, &mut fields));
        if let Split::Record { next, lines } = split {
            records.push((line, fields.iter().map(|field| field.string(text.as_bytes())).collect()));
            (at, line) = (next, line + lines);
        } else {
            let whole = text[at..].split('\n').next().unwrap_or_default();
            records.push((line, vec![whole.to_owned()]));
            (at, line) = (at + whole.len() + 1, line + 1);
        }
    }
    records
}

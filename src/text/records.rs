//! Splits text into records and fields.
//!
//! Blanks around a field are dropped. A field in double quotes may hold separators and line breaks, and
//! doubles its own quotes. A quote anywhere else is an ordinary character.

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};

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
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline(always)]
    pub fn bytes(self, text: &[u8]) -> Cow<'_, [u8]> {
        let raw = &text[self.start..self.end];
        if self.has_doubled_quotes { String::from_utf8_lossy(raw).replace("\"\"", "\"").into_bytes().into() } else { raw.into() }
    }

    pub fn string(self, text: &[u8]) -> String {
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

    /// The first separator or line break from `at`. One vector compare covers nearly any field, so the
    /// varying lengths of ids cost no mispredicted branches.
    #[inline(always)]
    fn find_stop<S: Simd>(self, simd: S, text: &[u8], mut at: usize) -> usize {
        let stops = self.stops();
        while let Some(window) = text.get(at..at + 32) {
            let window = u8x32::from_slice(simd, window);
            let found = (window.simd_eq(stops[0]) | window.simd_eq(stops[1]) | window.simd_eq(stops[2])).to_bitmask();
            if found != 0 {
                return at + found.trailing_zeros() as usize;
            }
            at += 32;
        }
        at + text[at..].iter().position(|byte| stops.contains(byte)).expect("the text ends with a line break")
    }

    /// Reads the record at `at` into `fields`. `text` ends with a line break.
    #[inline(always)]
    pub fn split<S: Simd>(self, simd: S, text: &[u8], mut at: usize, fields: &mut Vec<Field>) -> Split {
        fields.clear();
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
                let stop = self.find_stop(simd, text, start);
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

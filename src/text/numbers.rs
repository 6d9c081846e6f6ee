//! Integer ids and weights, as files spell them.

/// The integer at `text[start..end]`, if that is its one plain spelling: `007`, `+7` and `-0` stay text.
#[inline(always)]
pub fn plain_integer(text: &[u8], start: usize, end: usize) -> Option<i64> {
    let len = end - start;
    match text[start] {
        b'1'..=b'9' if len <= 8 && start + 8 <= text.len() => eight_digits(&text[start..start + 8], len),
        b'0' => (len == 1).then_some(0),
        b'-' if len == 1 || text[start + 1] == b'0' => None,
        b'1'..=b'9' | b'-' => str::from_utf8(&text[start..end]).ok()?.parse().ok(),
        _ => None,
    }
}

/// The first `len` of eight bytes as a decimal number, by adding up neighbouring lanes of one word.
#[inline(always)]
fn eight_digits(bytes: &[u8], len: usize) -> Option<i64> {
    const EACH_BYTE: u64 = u64::MAX / 255;
    let word = u64::from_le_bytes(bytes.try_into().ok()?);
    let digits = (word ^ (EACH_BYTE * u64::from(b'0'))) << (64 - 8 * len);
    if (digits | digits.wrapping_add(EACH_BYTE * (0x7f - 9))) & (EACH_BYTE * 0x80) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let quads = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(i64::from((quads.wrapping_mul(10_000) + (quads >> 32)) as u32))
}

const MARKS: [u8; 2] = *b".,";

/// Reads weights, and keeps the evidence on whether their points and commas are decimal marks.
#[derive(Clone, Default)]
pub struct WeightReader {
    /// The decimal mark, if the user gave it. The other mark may then group thousands.
    decimal: Option<u8>,
    /// For each of `MARKS`, the first weight that holds it, with its line.
    first: [Option<(usize, String)>; 2],
    /// For each of `MARKS`, whether it was seen where it cannot group thousands.
    proven: [bool; 2],
}

/// Whether `digits` is like `1,234` or `12,345,678`.
fn groups_thousands(digits: &[u8], mark: u8) -> bool {
    digits.split(|&byte| byte == mark).enumerate().all(|(index, group)| {
        let fits = if index == 0 { (1..=3).contains(&group.len()) && group[0] != b'0' } else { group.len() == 3 };
        fits && group.iter().all(u8::is_ascii_digit)
    })
}

fn parse_with_mark(field: &[u8], decimal: u8) -> Option<f64> {
    let grouping = if decimal == b'.' { b',' } else { b'.' };
    let (whole, fraction) = field.split_at(memchr::memchr(decimal, field).unwrap_or(field.len()));
    if fraction.contains(&grouping) || (whole.contains(&grouping) && !groups_thousands(whole, grouping)) {
        return None;
    }
    let plain = field.iter().filter(|&&byte| byte != grouping).map(|&byte| if byte == decimal { b'.' } else { byte });
    fast_float2::parse(plain.collect::<Vec<u8>>()).ok()
}

/// Whether `field` is a number written in digits, with either decimal mark.
pub fn is_number(field: &str) -> bool {
    MARKS.iter().any(|&mark| parse_with_mark(field.as_bytes(), mark).is_some_and(f64::is_finite))
}

impl WeightReader {
    pub fn new(decimal: Option<u8>) -> Self {
        Self { decimal, ..Self::default() }
    }

    /// The weight in `field`, or what is wrong with it.
    #[inline(always)]
    pub fn read(&mut self, field: &[u8], line: usize) -> Result<f64, String> {
        let plain = if self.decimal == Some(b',') { None } else { fast_float2::parse::<f64, _>(field).ok() };
        let weight = match (plain, self.decimal) {
            (Some(weight), _) => {
                self.note(0, field, line);
                Some(weight)
            }
            (None, Some(mark)) => parse_with_mark(field, mark),
            (None, None) => {
                // With both marks, the last is the decimal one.
                let mark = usize::from(field.iter().rfind(|byte| MARKS.contains(byte)) == Some(&b','));
                parse_with_mark(field, MARKS[mark]).inspect(|_| self.note(mark, field, line))
            }
        };
        weight.filter(|weight| (0.0..f64::INFINITY).contains(weight)).ok_or_else(|| describe_bad_weight(field, weight))
    }

    #[inline(always)]
    fn note(&mut self, mark: usize, field: &[u8], line: usize) {
        if !self.proven[mark] && field.contains(&MARKS[mark]) {
            self.first[mark].get_or_insert_with(|| (line, String::from_utf8_lossy(field).into_owned()));
            self.proven[mark] = !groups_thousands(field, MARKS[mark]);
        }
    }

    /// Takes in the evidence of a later piece of text, whose lines were counted from `first_line`.
    pub fn absorb(&mut self, later: Self, first_line: usize) {
        for (mark, first) in later.first.into_iter().enumerate() {
            self.first[mark] = self.first[mark].take().or(first.map(|(line, field)| (first_line + line, field)));
            self.proven[mark] |= later.proven[mark];
        }
    }

    /// The line and the problem, if some weight may have been misread. `customary` is the decimal mark
    /// that needs no proof in this kind of file.
    pub fn doubt(&self, customary: u8) -> Option<(usize, String)> {
        const REMEDY: &str = "give the decimal mark with decimal=\".\" or decimal=\",\"";
        match (self.decimal, &self.first) {
            (Some(_), _) => None,
            (None, [Some(point), Some(comma)]) => {
                let (earlier, later) = (point.min(comma), point.max(comma));
                let problem =
                    format!("the weight {} has another mark than {} on line {}", later.1, earlier.1, earlier.0);
                Some((later.0, format!("{problem}; {REMEDY}")))
            }
            (None, first) => {
                let mut doubtful = (0..2).filter(|&mark| !self.proven[mark] && MARKS[mark] != customary);
                let (line, field) = doubtful.find_map(|mark| first[mark].as_ref())?;
                Some((*line, format!("the weight {field} may be a decimal or have grouped thousands; {REMEDY}")))
            }
        }
    }
}

#[cold]
fn describe_bad_weight(field: &[u8], parsed: Option<f64>) -> String {
    let shown: String = String::from_utf8_lossy(field).chars().take(60).collect();
    match parsed {
        _ if field.is_empty() => "the weight is missing; fill it in, or read no weights with weight=False".into(),
        Some(_) => {
            format!("the weight {shown} is negative or not finite; mend it, or read no weights with weight=False")
        }
        None if is_number(&shown) => {
            format!("the weight {shown} is unclear; give the decimal mark with decimal=\".\" or decimal=\",\"")
        }
        None => format!(
            "the weight {shown:?} is not a number; name another column with weight=, or read none with weight=False"
        ),
    }
}

//! The tokenizer for delimited text.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::rows::{PyIdRows, used_up};
use super::run::run;
use crate::text::{self, Comments, Layout, Separator, TableReader};

/// A space stands for any run of blanks.
fn parse_separator(separator: char) -> PyResult<Separator> {
    match separator {
        ' ' => Ok(Separator::Blanks),
        '\t' | '!' | '#'..='~' => Ok(Separator::Byte(separator as u8)),
        _ => Err(PyValueError::new_err(format!("{separator:?} cannot be the separator; use one ASCII character"))),
    }
}

#[pyfunction]
pub fn split_records(text: &str, separator: char) -> PyResult<Vec<(usize, Vec<String>)>> {
    Ok(text::split_records(text, parse_separator(separator)?))
}

#[pyfunction]
pub fn is_number(field: &str) -> bool {
    text::is_number(field)
}

/// The line breaks in `text`, many times faster than `str.count`.
#[pyfunction]
pub fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// The attributes of the Python `Layout` that the tokenizer reads.
#[derive(FromPyObject)]
struct PyLayout {
    separator: char,
    width: usize,
    source: usize,
    target: usize,
    weight: Option<usize>,
    decimal: Option<char>,
    comments: String,
    headings: Option<(String, String)>,
    direction: Option<(usize, String)>,
    id_range: Option<(i64, i64)>,
    first_line: usize,
}

#[pyclass(name = "TableReader", module = "graphmetry._core")]
pub struct PyTableReader(Option<TableReader>);

#[pymethods]
impl PyTableReader {
    #[new]
    fn new(layout: PyLayout) -> PyResult<Self> {
        let PyLayout {
            separator,
            width,
            source,
            target,
            weight,
            decimal,
            comments,
            headings,
            direction,
            id_range,
            first_line,
        } = layout;
        let comments = match comments.as_str() {
            "skip" => Comments::Skip,
            "keep" => Comments::Keep,
            "keep rows" => Comments::KeepRows,
            _ => Comments::RefuseRows,
        };
        let (separator, decimal) = (parse_separator(separator)?, decimal.map(|mark| mark as u8));
        let id_range = id_range.map(|(first, last)| first..=last);
        let layout =
            Layout { separator, width, source, target, weight, decimal, comments, headings, direction, id_range };
        Ok(Self(Some(TableReader::new(layout, first_line)?)))
    }

    fn feed(&mut self, py: Python<'_>, block: &str) -> PyResult<()> {
        let reader = self.0.as_mut().ok_or_else(used_up)?;
        run(py, block.len(), |task| reader.feed(task, block))
    }

    fn finish(&mut self, py: Python<'_>) -> PyResult<PyIdRows> {
        let reader = self.0.take().ok_or_else(used_up)?;
        run(py, 0, |task| reader.finish(task)).map(|rows| PyIdRows(Some(rows)))
    }
}

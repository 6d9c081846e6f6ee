//! Edge rows on their way to becoming a graph. Each step uses its object up, which frees the memory.

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::graph::PyGraph;
use super::run::run;
use super::{Input, optional_slice};
use crate::Error;
use crate::graph::{BuildOptions, Cleaning, Duplicates, EdgeRows, IdRows, Ids};
use crate::runtime::buffer;

/// Reading, numbering or sorting one row takes about this many simple steps.
const ROW_STEPS: usize = 10;

pub fn used_up() -> PyErr {
    PyValueError::new_err("these rows have been used up")
}

fn common_length(sources: usize, targets: usize) -> PyResult<usize> {
    if sources == targets { Ok(sources) } else { Err(PyValueError::new_err("each edge needs a source and a target")) }
}

#[pyclass(name = "IdRows", module = "graphmetry._core")]
pub struct PyIdRows(pub Option<IdRows>);

/// The offsets and the UTF-8 bytes of an Arrow array of large strings.
type TextColumn<'py> = (Input<'py, i64>, Input<'py, u8>);

#[pymethods]
impl PyIdRows {
    #[new]
    fn new(weighted: bool, expected_rows: usize) -> Self {
        Self(Some(IdRows::new(weighted, expected_rows)))
    }

    fn add_integers(
        &mut self,
        py: Python<'_>,
        sources: Input<i64>,
        targets: Input<i64>,
        weights: Option<Input<f64>>,
    ) -> PyResult<()> {
        let (rows, weights) = (self.0.as_mut().ok_or_else(used_up)?, optional_slice(weights.as_ref())?);
        // These two may be strided: the columns of one array.
        let (sources, targets) = (sources.as_array(), targets.as_array());
        let len = common_length(sources.len(), targets.len())?;
        run(py, ROW_STEPS * len, |task| {
            rows.extend(task, len, weights, |rows, piece, row| {
                piece.push_integer(rows, sources[row])?;
                piece.push_integer(rows, targets[row])
            })
        })
    }

    fn add_text(
        &mut self,
        py: Python<'_>,
        sources: TextColumn,
        targets: TextColumn,
        weights: Option<Input<f64>>,
    ) -> PyResult<()> {
        let (rows, weights) = (self.0.as_mut().ok_or_else(used_up)?, optional_slice(weights.as_ref())?);
        let columns = [(sources.0.as_slice()?, sources.1.as_slice()?), (targets.0.as_slice()?, targets.1.as_slice()?)];
        let len = common_length(columns[0].0.len(), columns[1].0.len())?.saturating_sub(1);
        run(py, ROW_STEPS * len, |task| {
            rows.extend(task, len, weights, |rows, piece, row| {
                columns.iter().try_for_each(|(offsets, bytes)| {
                    let text = bytes.get(offsets[row] as usize..offsets[row + 1] as usize);
                    let text = text.filter(|text| text.first() != Some(&0xff));
                    piece.push_text(
                        rows,
                        text.ok_or_else(|| Error::Invalid("a column of ids is not valid text".into()))?,
                    )
                })
            })
        })
    }

    /// The sorted ids, and the rows as positions among them.
    fn number<'py>(&mut self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, PyEdgeRows)> {
        let rows = self.0.take().ok_or_else(used_up)?;
        let (ids, rows) = run(py, ROW_STEPS * rows.num_rows(), |task| rows.number(task))?;
        let ids = match ids {
            Ids::Integers(ids) => ids.into_pyarray(py).into_any(),
            Ids::Text { bytes, offsets } => {
                let mut strings = buffer::with_capacity(offsets.len())?;
                for (index, bounds) in offsets.windows(2).enumerate() {
                    if index % (1 << 16) == 0 {
                        py.check_signals()?;
                    }
                    strings.push(PyString::from_bytes(py, &bytes[bounds[0]..bounds[1]])?.into_any().unbind());
                }
                PyArray1::from_vec(py, strings).into_any()
            }
        };
        Ok((ids, PyEdgeRows(Some(rows))))
    }
}

#[pyclass(name = "EdgeRows", module = "graphmetry._core")]
pub struct PyEdgeRows(Option<EdgeRows>);

#[pymethods]
impl PyEdgeRows {
    #[new]
    fn new(
        py: Python<'_>,
        num_nodes: usize,
        sources: Input<u32>,
        targets: Input<u32>,
        weights: Option<Input<f64>>,
    ) -> PyResult<Self> {
        let (sources, targets, weights) = (sources.as_array(), targets.as_array(), optional_slice(weights.as_ref())?);
        let len = common_length(sources.len(), targets.len())?;
        let ends = |row: usize| [sources[row], targets[row]];
        run(py, len, |task| EdgeRows::from_positions(task, num_nodes, len, ends, weights)).map(|rows| Self(Some(rows)))
    }

    #[getter]
    fn num_rows(&self) -> usize {
        self.0.as_ref().map_or(0, EdgeRows::num_rows)
    }

    /// Whether either end of the first row occurs in another row.
    fn first_ends_recur(&self) -> bool {
        let mut rows = self.0.iter().flat_map(|rows| &rows.pieces).flat_map(|piece| &piece.ends);
        rows.next().is_some_and(|first| rows.flatten().any(|end| first.contains(end)))
    }

    /// The source and the target of each row in turn.
    fn ends<'py>(&self, py: Python<'py>) -> PyResult<super::Array<'py, u32>> {
        let rows = self.0.as_ref().ok_or_else(used_up)?;
        let mut ends = buffer::with_capacity(2 * rows.num_rows())?;
        rows.pieces.iter().for_each(|piece| ends.extend_from_slice(piece.ends.as_flattened()));
        Ok(ends.into_pyarray(py))
    }

    fn reposition(
        &mut self,
        py: Python<'_>,
        sources: Input<u32>,
        targets: Input<u32>,
        num_nodes: usize,
    ) -> PyResult<()> {
        let (rows, positions) = (self.0.as_mut().ok_or_else(used_up)?, [sources.as_slice()?, targets.as_slice()?]);
        run(py, rows.num_rows(), |task| rows.reposition(task, positions, num_nodes))
    }

    /// The graph, and the counts of loops dropped, repeats merged and weak edges dropped.
    fn build(
        &mut self,
        py: Python<'_>,
        directed: bool,
        duplicates: Option<&str>,
        min_weight: f64,
    ) -> PyResult<(PyGraph, (usize, usize, usize))> {
        let duplicates = match duplicates {
            None => None,
            Some("sum") => Some(Duplicates::Sum),
            Some("max") => Some(Duplicates::Max),
            Some("min") => Some(Duplicates::Min),
            Some("mean") => Some(Duplicates::Mean),
            Some(other) => {
                return Err(PyValueError::new_err(format!("there is no rule for duplicates called {other:?}")));
            }
        };
        let rows = self.0.take().ok_or_else(used_up)?;
        let options = BuildOptions { directed, duplicates, min_weight };
        let (graph, Cleaning { loops, repeats, weak }) =
            run(py, ROW_STEPS * rows.num_rows() + rows.num_nodes, |task| rows.build(task, options))?;
        Ok((graph.into(), (loops, repeats, weak)))
    }
}

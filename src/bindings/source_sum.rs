//! Betweenness and closeness in parts, which other processes may compute.

use std::ops::Range;
use std::sync::Mutex;

use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::centrality::{parse_metric, to_sample};
use super::graph::PyGraph;
use super::run::{run, run_array};
use super::{Array, Input};
use crate::centrality::{Betweenness, Cuts, HopCloseness, LengthCloseness, SourceSum};
use crate::primitives::metric::Metric;
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

/// A [`SourceSum`] whose totals travel as bytes.
trait InParts: Send + Sync {
    fn cuts(&self) -> Cuts;
    fn part(&self, task: &Task, sources: Range<usize>) -> Result<Vec<u8>>;
    fn add(&self, part: &[u8]) -> Result<()>;
    fn scores(&self) -> Result<Vec<f64>>;
}

struct Adding<S: SourceSum> {
    measure: S,
    totals: Mutex<Vec<S::Total>>,
}

fn in_parts<S: SourceSum + 'static>(task: &Task, measure: S) -> Result<Box<dyn InParts>> {
    let totals = Mutex::new(measure.sum(task, 0..0)?);
    Ok(Box::new(Adding { measure, totals }))
}

impl<S: SourceSum> InParts for Adding<S> {
    fn cuts(&self) -> Cuts {
        self.measure.cuts()
    }

    fn part(&self, task: &Task, sources: Range<usize>) -> Result<Vec<u8>> {
        buffer::copy(bytemuck::cast_slice(&self.measure.sum(task, sources)?))
    }

    fn add(&self, part: &[u8]) -> Result<()> {
        let mut totals = self.totals.lock().unwrap();
        if part.len() != size_of_val(totals.as_slice()) {
            return Err(Error::Invalid("this part belongs to another graph or measure".into()));
        }
        for (total, bytes) in totals.iter_mut().zip(part.chunks_exact(size_of::<S::Total>())) {
            *total += bytemuck::pod_read_unaligned(bytes);
        }
        Ok(())
    }

    fn scores(&self) -> Result<Vec<f64>> {
        self.measure.scores(&self.totals.lock().unwrap())
    }
}

/// Made from the same arguments in each process. The others compute a `part`, which one of them will `add`.
#[pyclass(frozen, name = "SourceSum", module = "graphmetry._core")]
pub struct PySourceSum {
    parts: Box<dyn InParts>,
    graph_size: usize,
}

#[pymethods]
impl PySourceSum {
    #[staticmethod]
    fn betweenness(
        py: Python<'_>,
        graph: &PyGraph,
        distance: Option<&str>,
        sample: Option<(usize, u64)>,
        normalized: bool,
    ) -> PyResult<Self> {
        let (metric, sample) = (parse_metric(distance)?, to_sample(sample));
        let parts = run(py, 20 * graph.size(), |task| {
            in_parts(task, Betweenness::new(task, &graph.graph, metric, sample, normalized)?)
        })?;
        Ok(Self { parts, graph_size: graph.size() })
    }

    #[staticmethod]
    fn closeness(
        py: Python<'_>,
        graph: &PyGraph,
        distance: Option<&str>,
        sample: Option<(usize, u64)>,
    ) -> PyResult<Self> {
        let (metric, sample) = (parse_metric(distance)?, to_sample(sample));
        let parts = run(py, 20 * graph.size(), |task| match metric {
            Metric::Hops => in_parts(task, HopCloseness::new(task, &graph.graph, sample)?),
            _ => in_parts(task, LengthCloseness::new(task, &graph.graph, metric, sample)?),
        })?;
        Ok(Self { parts, graph_size: graph.size() })
    }

    /// The number of sources, the multiple at which a part starts, and the most sources in a part.
    fn cuts(&self) -> (usize, usize, usize) {
        let Cuts { num_sources, batch, most } = self.parts.cuts();
        (num_sources, batch, most)
    }

    fn part<'py>(&self, py: Python<'py>, start: usize, stop: usize) -> PyResult<Array<'py, u8>> {
        if start > stop || stop > self.parts.cuts().num_sources {
            return Err(PyValueError::new_err(format!("there are no sources {start} to {stop}")));
        }
        run_array(py, self.graph_size.saturating_mul(stop - start), |task| self.parts.part(task, start..stop))
    }

    fn add(&self, py: Python<'_>, part: Input<u8>) -> PyResult<()> {
        let part = part.as_slice()?;
        run(py, part.len() / 100, |_| self.parts.add(part))
    }

    fn scores<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f64>> {
        Ok(py.detach(|| self.parts.scores())?.into_pyarray(py))
    }
}

//! Motif adjacency.

use pyo3::prelude::*;

use super::graph::PyGraph;
use super::run::run;
use super::{SparseArrays, sparse_arrays};
use crate::motifs::{self, Motif};

#[pyfunction]
pub fn motif_adjacency<'py>(py: Python<'py>, graph: &PyGraph, motif: &str) -> PyResult<SparseArrays<'py>> {
    let (motif, steps) = (Motif::named(motif)?, graph.size().saturating_mul(graph.size()));
    Ok(sparse_arrays(py, run(py, steps, |task| motifs::motif_adjacency(task, &graph.graph, motif))?))
}

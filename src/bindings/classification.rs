//! Node classification.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::graph::PyGraph;
use super::run::{run, run_array};
use super::{Array, Input};
use crate::classification::{self, Beliefs};

#[pyfunction]
pub fn harmonic_distributions<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    classes: Input<i64>,
    num_classes: usize,
    free: Input<u32>,
) -> PyResult<Array<'py, f64>> {
    let (classes, free, edges) =
        (classes.as_slice()?, graph.check_positions(free.as_slice()?)?, graph.graph.outgoing());
    run_array(py, 50 * graph.size() * num_classes, |task| {
        classification::harmonic_distributions(task, edges, classes, num_classes, free)
    })
}

/// The beliefs, and whether they converged.
#[pyfunction]
pub fn propagate_beliefs<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    priors: Input<f64>,
    potential: Input<f64>,
    is_forest: bool,
) -> PyResult<(Array<'py, f64>, bool)> {
    let (priors, potential, edges) = (priors.as_slice()?, potential.as_slice()?, graph.graph.outgoing());
    let steps = 100 * graph.size() * potential.len();
    let Beliefs { values, converged } =
        run(py, steps, |task| classification::propagate_beliefs(task, edges, priors, potential, is_forest))?;
    Ok((values.into_pyarray(py), converged))
}

#[pyfunction]
pub fn class_shares<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    classes: Input<u32>,
    num_classes: usize,
    nodes: Input<u32>,
) -> PyResult<Array<'py, f64>> {
    let (classes, nodes) = (classes.as_slice()?, graph.check_positions(nodes.as_slice()?)?);
    run_array(py, 16 * nodes.len(), |task| {
        classification::class_shares(task, graph.graph.outgoing(), classes, num_classes, nodes)
    })
}

#[pyfunction]
pub fn is_adjacent<'py>(py: Python<'py>, graph: &PyGraph, nodes: Input<u32>) -> PyResult<Array<'py, bool>> {
    let nodes = graph.check_positions(nodes.as_slice()?)?;
    run_array(py, 16 * nodes.len(), |task| classification::is_adjacent(task, graph.graph.outgoing(), nodes))
}

//! Walks and node vectors.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::graph::PyGraph;
use super::run::run_array;
use super::{Array, Input};
use crate::embedding::{self, Training, WalkOptions};

/// The length, p, q and the seed.
type Walking = (usize, f64, f64, u64);

fn walk_options((length, p, q, seed): Walking) -> PyResult<WalkOptions> {
    if length > 0 && p > 0.0 && q > 0.0 {
        Ok(WalkOptions { length, p, q, seed })
    } else {
        Err(PyValueError::new_err("length, p and q must be positive"))
    }
}

/// `numbers` holds the number of the first walk, and of the one after the last.
#[pyfunction]
pub fn random_walks<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    starts: Input<u32>,
    numbers: (usize, usize),
    walking: Walking,
) -> PyResult<Array<'py, u32>> {
    let (starts, options) = (graph.check_positions(starts.as_slice()?)?, walk_options(walking)?);
    let numbers = if starts.is_empty() { 0..0 } else { numbers.0..numbers.1 };
    let steps = numbers.len().saturating_mul(2 * options.length).saturating_add(graph.size());
    run_array(py, steps, |task| embedding::random_walks(task, &graph.graph, starts, numbers, options))
}

/// `training` holds the dimensions, the passes, the window and the negatives.
#[pyfunction]
pub fn node2vec<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    walking: Walking,
    training: (usize, usize, usize, usize),
    known: Input<u32>,
    vectors: Input<f32>,
) -> PyResult<Array<'py, f32>> {
    let (options, initial) = (walk_options(walking)?, (graph.check_positions(known.as_slice()?)?, vectors.as_slice()?));
    let training = Training {
        dimensions: training.0.max(1),
        passes: training.1,
        window: training.2.max(1),
        negatives: training.3,
    };
    run_array(py, usize::MAX, |task| embedding::node2vec(task, &graph.graph, options, training, initial))
}

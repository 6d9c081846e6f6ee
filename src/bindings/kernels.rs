//! Graph kernels and colour refinement.

use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::graph::PyGraph;
use super::run::{run, run_array};
use super::{Array, Input};
use crate::kernels::{
    self, Base, Extractor, Features, Labels, SparseRows, Vocabulary, WalkSequences, WalkSeries, WeisfeilerLehman,
};

/// A graph or a batch, with the keys of its node labels and, if it has any, of its edge labels.
#[derive(FromPyObject)]
pub struct Labelled<'py>(PyRef<'py, PyGraph>, Input<'py, u64>, Option<Input<'py, u64>>);

impl Labelled<'_> {
    fn labels(&self) -> PyResult<Labels<'_>> {
        Ok(Labels::new(&self.0.graph, self.1.as_slice()?, super::optional_slice(self.2.as_ref())?)?)
    }
}

/// What to count in each graph.
#[pyclass(frozen, name = "Extractor", module = "graphmetry._core")]
pub struct PyExtractor(Box<dyn Extractor + Send>);

#[pymethods]
impl PyExtractor {
    #[staticmethod]
    fn weisfeiler_lehman(base: &str, round_weights: Vec<f64>) -> PyResult<Self> {
        let base = match base {
            "subtree" => Base::Subtree,
            "optimal_assignment" => Base::OptimalAssignment,
            "edge" => Base::Edge,
            "weighted_edge" => Base::WeightedEdge,
            "shortest_path" => Base::ShortestPath,
            other => return Err(PyValueError::new_err(format!("there is no base kernel called {other:?}"))),
        };
        Ok(Self(Box::new(WeisfeilerLehman { base, round_weights })))
    }

    #[staticmethod]
    fn walk_sequences(length: usize, sample: Option<(usize, u64)>) -> Self {
        Self(Box::new(WalkSequences { length: length.max(1), sample }))
    }
}

/// The offsets, columns and values of sparse rows, and their squared norms.
type FeatureArrays<'py> = (Array<'py, i64>, Array<'py, i32>, Array<'py, f64>, Array<'py, f64>);

fn feature_arrays(py: Python<'_>, Features { offsets, columns, values, squared_norms }: Features) -> FeatureArrays<'_> {
    (offsets.into_pyarray(py), columns.into_pyarray(py), values.into_pyarray(py), squared_norms.into_pyarray(py))
}

/// No size bounds the work of counting, so only the very smallest jobs run inline.
const FEATURE_STEPS: usize = 500;

#[pyclass(frozen, name = "Vocabulary", module = "graphmetry._core")]
pub struct PyVocabulary(Vocabulary);

#[pymethods]
impl PyVocabulary {
    #[new]
    fn new(py: Python<'_>, keys: Input<u64>, key_words: usize) -> PyResult<Self> {
        let keys = keys.as_slice()?;
        run(py, keys.len(), |_| Vocabulary::from_keys(keys, key_words)).map(Self)
    }

    #[staticmethod]
    fn learn<'py>(py: Python<'py>, graphs: Labelled, extractor: &PyExtractor) -> PyResult<(Self, FeatureArrays<'py>)> {
        let (batch, labels, steps) = (graphs.0.batch()?, graphs.labels()?, extractor.steps(&graphs.0));
        let (vocabulary, features) = run(py, steps, |task| Vocabulary::learn(task, batch, labels, &*extractor.0))?;
        Ok((Self(vocabulary), feature_arrays(py, features)))
    }

    fn apply<'py>(&self, py: Python<'py>, graphs: Labelled, extractor: &PyExtractor) -> PyResult<FeatureArrays<'py>> {
        let (batch, labels, steps) = (graphs.0.batch()?, graphs.labels()?, extractor.steps(&graphs.0));
        Ok(feature_arrays(py, run(py, steps, |task| self.0.apply(task, batch, labels, &*extractor.0))?))
    }

    #[getter]
    fn num_columns(&self) -> usize {
        self.0.num_columns()
    }

    #[getter]
    fn key_words(&self) -> usize {
        self.0.key_words()
    }

    fn keys<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u64>> {
        run_array(py, self.0.num_columns(), |_| self.0.keys())
    }
}

impl PyExtractor {
    /// Long walks can be many even in a tiny graph, so they never run inline.
    fn steps(&self, graphs: &PyGraph) -> usize {
        if self.0.key_words() > 5 { usize::MAX } else { FEATURE_STEPS * graphs.size() }
    }
}

type SparseInput<'py> = (Input<'py, i64>, Input<'py, i32>, Input<'py, f64>);

#[pyfunction]
pub fn gram<'py>(py: Python<'py>, x: SparseInput, y: SparseInput, num_columns: usize) -> PyResult<Array<'py, f64>> {
    let steps = (x.2.len()? + x.0.len()?).saturating_mul(y.0.len()?) + num_columns;
    let x = SparseRows::new(x.0.as_slice()?, x.1.as_slice()?, x.2.as_slice()?, num_columns)?;
    let y = SparseRows::new(y.0.as_slice()?, y.1.as_slice()?, y.2.as_slice()?, num_columns)?;
    run_array(py, steps, |task| kernels::gram(task, x, y, num_columns))
}

#[pyfunction]
pub fn colors_by_round<'py>(py: Python<'py>, graphs: Labelled, rounds: usize) -> PyResult<Array<'py, u64>> {
    let (batch, labels) = (graphs.0.batch()?, graphs.labels()?);
    run_array(py, graphs.0.size().saturating_mul(rounds), |task| kernels::colors_by_round(task, batch, labels, rounds))
}

#[pyfunction]
pub fn node_colors<'py>(py: Python<'py>, graph: Labelled, rounds: Option<usize>) -> PyResult<Array<'py, u64>> {
    let (steps, labels, graph) =
        (graph.0.size().saturating_mul(rounds.unwrap_or(50)), graph.labels()?, &*graph.0.graph);
    run_array(py, steps, |task| kernels::node_colors(task, graph, labels, rounds))
}

#[pyfunction]
pub fn color_hash(py: Python<'_>, graph: Labelled, rounds: Option<usize>) -> PyResult<String> {
    let (steps, labels, graph) =
        (graph.0.size().saturating_mul(rounds.unwrap_or(50)), graph.labels()?, &*graph.0.graph);
    Ok(format!("{:032x}", run(py, steps, |task| kernels::color_hash(task, graph, labels, rounds))?))
}

#[pyfunction]
pub fn isomorphism<'py>(py: Python<'py>, first: Labelled, second: Labelled) -> PyResult<Option<Array<'py, u32>>> {
    let graphs = [(&*first.0.graph, first.labels()?), (&*second.0.graph, second.labels()?)];
    let steps = if first.0.graph.num_nodes() <= 32 { 0 } else { usize::MAX };
    Ok(run(py, steps, |task| kernels::isomorphism(task, graphs))?.map(|image| image.into_pyarray(py)))
}

#[pyfunction]
pub fn spectral_radii<'py>(py: Python<'py>, graphs: &PyGraph) -> PyResult<Array<'py, f64>> {
    let batch = graphs.batch()?;
    run_array(py, FEATURE_STEPS * graphs.size(), |task| kernels::spectral_radii(task, batch))
}

#[pyfunction]
pub fn walk_features<'py>(
    py: Python<'py>,
    graphs: &PyGraph,
    decay: f64,
    num_columns: usize,
    endless: bool,
) -> PyResult<Array<'py, f64>> {
    let batch = graphs.batch()?;
    run_array(py, graphs.size().saturating_mul(num_columns), |task| {
        kernels::walk_features(task, batch, decay, num_columns, endless)
    })
}

#[pyfunction]
pub fn product_walk_kernel<'py>(
    py: Python<'py>,
    graphs: Labelled,
    num_rows: usize,
    decay: f64,
    steps: Option<usize>,
) -> PyResult<(Array<'py, f64>, Array<'py, f64>)> {
    let (batch, labels, series) = (graphs.0.batch()?, graphs.labels()?, WalkSeries { decay, steps });
    let (own, matrix) =
        run(py, usize::MAX, |task| kernels::product_walk_kernel(task, batch, labels, num_rows, series))?;
    Ok((own.into_pyarray(py), matrix.into_pyarray(py)))
}

//! Node statistics.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::graph::PyGraph;
use super::run::run_array;
use super::{Array, Input};
use crate::centrality::{self, Betweenness, Sample, SourceSum};
use crate::graph::Graph;
use crate::primitives::components::{strong_components, weak_components};
use crate::primitives::metric::Metric;
use crate::runtime::{Task, buffer};

pub fn parse_metric(distance: Option<&str>) -> PyResult<Metric> {
    match distance {
        None => Ok(Metric::Hops),
        Some("weight") => Ok(Metric::Weight),
        Some("1/weight") => Ok(Metric::InverseWeight),
        Some(other) => Err(PyValueError::new_err(format!("there is no distance called {other:?}"))),
    }
}

pub fn to_sample(size_and_seed: Option<(usize, u64)>) -> Option<Sample> {
    size_and_seed.map(|(size, seed)| Sample { size, seed })
}

/// The steps of an iteration that gains a factor of `damping` in each pass.
fn damped_steps(graph: &PyGraph, damping: f64) -> usize {
    (graph.size() as f64 * 20.0 / (1.0 - damping)) as usize
}

/// The number of arcs, or their total weight, that leave each node or that enter it.
#[pyfunction]
pub fn strengths<'py>(py: Python<'py>, graph: &PyGraph, incoming: bool, weighted: bool) -> PyResult<Bound<'py, PyAny>> {
    let arcs = |task: &Task| if incoming { graph.graph.incoming(task) } else { Ok(graph.graph.outgoing()) };
    Ok(if weighted {
        run_array(py, graph.size(), |task| arcs(task).and_then(|arcs| arcs.per_node(task, |node| arcs.strength(node))))?
            .into_any()
    } else {
        run_array(py, graph.size(), |task| {
            arcs(task).and_then(|arcs| arcs.per_node(task, |node| arcs.degree(node) as i64))
        })?
        .into_any()
    })
}

#[pyfunction]
pub fn triangles<'py>(py: Python<'py>, graph: &PyGraph) -> PyResult<Array<'py, i64>> {
    run_array(py, 5 * graph.size(), |task| crate::primitives::triangles::triangles(task, graph.graph.outgoing()))
}

#[pyfunction]
pub fn core_numbers<'py>(py: Python<'py>, graph: &PyGraph) -> PyResult<Array<'py, i64>> {
    run_array(py, 5 * graph.size(), |task| centrality::core_numbers(task, graph.graph.outgoing()))
}

#[pyfunction]
pub fn components<'py>(py: Python<'py>, graph: &PyGraph, strong: bool) -> PyResult<Array<'py, i64>> {
    let label = |task: &Task, graph: &Graph| {
        let labels = if strong && graph.is_directed() {
            strong_components(task, graph.outgoing())?
        } else {
            weak_components(task, graph)?
        };
        buffer::collect(labels.into_iter().map(i64::from))
    };
    run_array(py, 5 * graph.size(), |task| graph.per_graph(task, "components", 1, label))
}

#[pyfunction]
pub fn eigenvector_centrality<'py>(py: Python<'py>, graph: &PyGraph) -> PyResult<Array<'py, f64>> {
    run_array(py, 50 * graph.size(), |task| {
        graph.per_graph(task, "eigenvector centrality", 1, centrality::eigenvector_centrality)
    })
}

#[pyfunction]
pub fn pagerank<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    damping: f64,
    restart: Option<Input<f64>>,
) -> PyResult<Array<'py, f64>> {
    let restart = super::optional_slice(restart.as_ref())?;
    run_array(py, damped_steps(graph, damping), |task| {
        graph.per_graph(task, "PageRank", 1, |task, graph| centrality::pagerank(task, graph, damping, restart))
    })
}

#[pyfunction]
pub fn personalized_pagerank<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    damping: f64,
    sets: Vec<Input<u32>>,
) -> PyResult<Array<'py, f64>> {
    let sets = sets.iter().map(|set| graph.check_positions(set.as_slice()?)).collect::<PyResult<Vec<_>>>()?;
    let steps = damped_steps(graph, damping).saturating_mul(sets.len());
    run_array(py, steps, |task| centrality::personalized_pagerank(task, &graph.graph, damping, &sets))
}

#[pyfunction]
pub fn walk_counts<'py>(py: Python<'py>, graph: &PyGraph, steps: usize) -> PyResult<Array<'py, f64>> {
    run_array(py, graph.size().saturating_mul(steps), |task| {
        centrality::walk_counts(task, graph.graph.outgoing(), steps)
    })
}

#[pyfunction]
pub fn distances<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    sources: Input<u32>,
    distance: Option<&str>,
) -> PyResult<Array<'py, f64>> {
    let (sources, metric) = (graph.check_positions(sources.as_slice()?)?, parse_metric(distance)?);
    run_array(py, graph.size().saturating_mul(sources.len() + 5), |task| {
        centrality::distances(task, &graph.graph, sources, metric)
    })
}

#[pyfunction]
pub fn nodes_within<'py>(py: Python<'py>, graph: &PyGraph, center: u32, radius: usize) -> PyResult<Array<'py, u32>> {
    graph.check_positions(&[center])?;
    let arcs = graph.graph.outgoing();
    let steps = if radius <= 2 { graph.size_around(arcs.row(center as usize)) } else { graph.size() };
    run_array(py, steps, |task| centrality::nodes_within(task, arcs, center, radius))
}

#[pyfunction]
pub fn betweenness<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    distance: Option<&str>,
    sample: Option<(usize, u64)>,
    normalized: bool,
) -> PyResult<Array<'py, f64>> {
    let (metric, steps) = (parse_metric(distance)?, graph.size().saturating_mul(graph.graph.num_nodes()));
    run_array(py, steps, |task| {
        graph.per_graph(task, "betweenness", 1, |task, graph| {
            Betweenness::new(task, graph, metric, to_sample(sample), normalized)?.compute(task)
        })
    })
}

#[pyfunction]
pub fn closeness_and_harmonic<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    distance: Option<&str>,
    sample: Option<(usize, u64)>,
) -> PyResult<Array<'py, f64>> {
    let (metric, steps) = (parse_metric(distance)?, graph.size().saturating_mul(graph.graph.num_nodes()));
    run_array(py, steps, |task| {
        graph.per_graph(task, "closeness", 2, |task, graph| {
            centrality::closeness_and_harmonic(task, graph, metric, to_sample(sample))
        })
    })
}

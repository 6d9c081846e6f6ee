//! The extension module `graphmetry._core`. Each function borrows its arguments, calls the core through
//! [`run::run`] and wraps the result. Matrices go back flat; Python gives them their shapes.

// PyO3 hands over arguments by value.
#![allow(clippy::needless_pass_by_value)]

mod centrality;
mod classification;
mod community;
mod embedding;
mod graph;
mod graphlets;
mod kernels;
mod links;
mod motifs;
mod rows;
mod run;
mod source_sum;
mod spectral;
mod structure;
mod text;

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// An array that goes to Python.
type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// A contiguous array that comes from Python.
type Input<'py, T> = PyReadonlyArray1<'py, T>;

fn optional_slice<'a, T: Element>(values: Option<&'a Input<T>>) -> PyResult<Option<&'a [T]>> {
    Ok(values.map(PyReadonlyArray1::as_slice).transpose()?)
}

/// The offsets, columns and values of sparse rows.
type SparseArrays<'py> = (Array<'py, isize>, Array<'py, i32>, Array<'py, f64>);

fn sparse_arrays(py: Python<'_>, rows: crate::graph::Adjacency) -> SparseArrays<'_> {
    let (offsets, columns) =
        (bytemuck::cast_vec::<_, isize>(rows.offsets), bytemuck::cast_vec::<_, i32>(rows.neighbors));
    (offsets.into_pyarray(py), columns.into_pyarray(py), rows.weights.unwrap_or_default().into_pyarray(py))
}

/// For kernels that rely on every arc having its opposite.
fn undirected(graph: &graph::PyGraph) -> PyResult<&crate::graph::Graph> {
    if graph.graph.is_directed() {
        Err(PyValueError::new_err("the graph must be undirected"))
    } else {
        Ok(&graph.graph)
    }
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::centrality::{
        betweenness, closeness_and_harmonic, components, core_numbers, distances, eigenvector_centrality, nodes_within,
        pagerank, personalized_pagerank, strengths, triangles, walk_counts,
    };
    #[pymodule_export]
    use super::classification::{class_shares, harmonic_distributions, is_adjacent, propagate_beliefs};
    #[pymodule_export]
    use super::community::{communities, part_totals};
    #[pymodule_export]
    use super::embedding::{node2vec, random_walks};
    #[pymodule_export]
    use super::graph::PyGraph;
    #[pymodule_export]
    use super::graphlets::{edge_orbit_counts, graphlet_counts, graphlet_features, graphlet_names, orbit_counts};
    #[pymodule_export]
    use super::kernels::{
        PyExtractor, PyVocabulary, color_hash, colors_by_round, gram, isomorphism, node_colors, product_walk_kernel,
        spectral_radii, walk_features,
    };
    #[pymodule_export]
    use super::links::{best_links, best_of_rows, pair_scores, resolvent_rows, similarity_matrix};
    #[pymodule_export]
    use super::motifs::motif_adjacency;
    #[pymodule_export]
    use super::rows::{PyEdgeRows, PyIdRows};
    #[pymodule_export]
    use super::run::{ConvergenceError, RepeatedPairError, configure, require_memory, simd_levels};
    #[pymodule_export]
    use super::source_sum::PySourceSum;
    #[pymodule_export]
    use super::spectral::{PyPencil, laplacian, return_probabilities};
    #[pymodule_export]
    use super::structure::{average_path_length, erdos_renyi, rewire};
    #[pymodule_export]
    use super::text::{PyTableReader, count_lines, is_number, split_records};

    #[pymodule_export]
    const MAX_NODES: usize = crate::graph::MAX_NODES;
    #[pymodule_export]
    const MAX_LINE_BYTES: usize = crate::text::MAX_LINE_BYTES;

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::graphlets::prepare();
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}

//! The Rust core of graphmetry. Nodes are positions `0..n`; the Python layer owns the users' ids.
//!
//! Imports point down this list, and the families in one row never import each other:
//!
//! 1. `bindings`: the only module that names PyO3.
//! 2. The algorithm families: [`centrality`], [`classification`], [`community`], [`embedding`], [`generators`],
//!    [`graphlets`], [`kernels`], [`links`], [`motifs`], [`spectral`]. [`text`]: the edge-list tokenizer.
//! 3. [`primitives`], [`linalg`]: traversals and products that families share.
//! 4. [`graph`]: the adjacency arrays and how they are built.
//! 5. [`runtime`]: threads, cancellation, progress, memory and vector instructions.

#[cfg(feature = "python")]
mod bindings;
pub mod centrality;
pub mod classification;
pub mod community;
pub mod embedding;
mod error;
pub mod generators;
pub mod graph;
pub mod graphlets;
pub mod kernels;
pub mod linalg;
pub mod links;
pub mod motifs;
pub mod primitives;
pub mod runtime;
pub mod spectral;
#[cfg(test)]
mod testing;
pub mod text;

pub use error::{Error, Result};

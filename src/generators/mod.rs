//! Random graphs, as null models.

mod erdos_renyi;
mod rewire;
mod swaps;

pub use erdos_renyi::erdos_renyi;
pub use rewire::rewire;

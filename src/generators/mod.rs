//! Random graphs, as null models.

mod erdos_renyi;

pub use erdos_renyi::erdos_renyi;

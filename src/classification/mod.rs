//! Spreading known classes over a graph.

mod beliefs;
mod harmonic;

pub use beliefs::{Beliefs, propagate_beliefs};
pub use harmonic::harmonic_distributions;

//! Spreading known classes over a graph.

mod beliefs;
mod harmonic;
mod neighbors;

pub use beliefs::{Beliefs, propagate_beliefs};
pub use harmonic::harmonic_distributions;
pub use neighbors::{class_shares, is_adjacent};

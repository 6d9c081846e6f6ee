//! Statistics that give each node a number.

mod betweenness;
mod closeness;
mod cores;
mod directed_pagerank;
mod distances;
mod eigenvector;
mod link_rules;
mod pagerank;
mod path_counts;
mod path_dag;
mod path_length;
mod source_sum;
mod walks;

pub use betweenness::Betweenness;
pub use closeness::{HopCloseness, LengthCloseness, closeness_and_harmonic};
pub use cores::core_numbers;
pub use distances::{distances, nodes_within};
pub use eigenvector::eigenvector_centrality;
pub use pagerank::{pagerank, personalized_pagerank};
pub use path_length::average_path_length;
pub use source_sum::{Cuts, SourceSum};
pub use walks::walk_counts;

use crate::Result;
use crate::runtime::{buffer, random};

/// Estimate from `size` distinct sources, where the exact measure uses every node.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub size: usize,
    pub seed: u64,
}

/// The ascending places in `order` of the sampled nodes, or of all.
fn source_places(order: &[u32], sample: Option<Sample>) -> Result<Vec<u32>> {
    let chosen = sample.map(|sample| random::choose(order.len(), sample.size, sample.seed)).transpose()?;
    let is_source = |&place: &u32| chosen.as_ref().is_none_or(|chosen| chosen[order[place as usize] as usize]);
    buffer::collect((0..order.len() as u32).filter(is_source))
}

//! Second-order random walks (Grover and Leskovec 2016), and node vectors trained on them.

mod alias;
mod arc_set;
mod shard;
mod trainer;
mod walks;
mod window;

pub use trainer::{Training, node2vec};
pub use walks::{WalkOptions, random_walks};

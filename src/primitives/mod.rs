//! Traversals and counts that several families build on.

pub mod bit_bfs;
pub mod components;
pub mod lane_distances;
pub mod lanes;
pub mod locality;
pub mod triangles;

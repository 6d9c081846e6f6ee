//! Traversals and counts that several families build on.

pub mod accumulator;
pub mod bit_bfs;
pub mod components;
pub mod labels;
pub mod lane_distances;
pub mod lanes;
pub mod locality;
pub mod metric;
pub mod row_builder;
pub mod triangles;

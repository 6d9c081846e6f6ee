//! Sparse products and the iterations built on them. Sums run in a fixed order at any thread count.

mod conjugate_gradients;
mod lanczos;
mod product;
mod tiles;
mod tridiagonal;

pub use conjugate_gradients::System;
pub use lanczos::{top_eigenpair, top_eigenpair_from};
pub use product::{Row, Row4, Row8, neighbor_sum, sweep};
pub use tiles::RepeatedProduct;

//! The n-sized steps of the Laplacian eigensolver, which Python drives; and return probabilities.

mod filter;
mod laplacian;
mod pencil;
mod returns;

pub use filter::Filter;
pub use laplacian::laplacian;
pub use pencil::Pencil;
pub use returns::return_probabilities;

//! Link scores for given pairs, as a matrix, and as each source's best k.

mod best;
mod local;
mod pairs;
mod resolvent;
mod top;

pub use best::best_of_rows;
pub use local::{LocalScore, similarity_matrix};
pub use pairs::pair_scores;
pub use resolvent::resolvent_rows;
pub use top::best_links;

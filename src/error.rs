//! Every way in which the core fails.

/// The bindings map each variant to one Python exception.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Cancelled,
    #[error("{0}")]
    OutOfMemory(String),
    #[error("{0}")]
    Invalid(String),
    #[error("line {line}: {problem}")]
    BadLine { line: usize, problem: String },
    /// Carries positions, so that Python can name the two ids.
    #[error("the weighted pair of nodes {0} and {1} is repeated")]
    RepeatedPair(u32, u32),
    #[error("{0}")]
    Overflow(String),
    #[error("{0}")]
    NoConvergence(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Tells the user what to do instead, if this is a lack of memory.
    #[must_use]
    pub fn or_instead(self, alternative: &str) -> Self {
        match self {
            Self::OutOfMemory(message) => Self::OutOfMemory(format!("{message}; {alternative}")),
            other => other,
        }
    }
}

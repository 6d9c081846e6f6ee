//! The top eigenpair of a symmetric tridiagonal matrix, in O(k) time for each of about 50 bisections.

/// Calls `pivot` on the pivots of `shift I - T` while they are positive, and says whether all are: that
/// is, whether `shift` lies above every eigenvalue.
fn factor(diagonal: &[f64], off_diagonal: &[f64], shift: f64, mut pivot: impl FnMut(f64)) -> bool {
    let mut carried = 0.0;
    diagonal.iter().zip(off_diagonal).all(|(diagonal, off_diagonal)| {
        let value = shift - diagonal - carried;
        carried = off_diagonal * off_diagonal / value;
        pivot(value);
        value > 0.0
    })
}

/// The largest eigenvalue and its unit eigenvector. `off_diagonal` is positive and as long as `diagonal`;
/// its last entry lies outside the matrix. The eigenvalue is positive, and at least `at_least`.
pub fn top_eigenpair(diagonal: &[f64], off_diagonal: &[f64], at_least: f64) -> (f64, Vec<f64>) {
    let largest = |values: &[f64]| values.iter().fold(0.0_f64, |largest, value| largest.max(value.abs()));
    let (mut low, mut high) = (at_least, 1.01 * (largest(diagonal) + 2.0 * largest(off_diagonal)));
    while high - low > 2.0 * f64::EPSILON * high {
        let middle = low.midpoint(high);
        if factor(diagonal, off_diagonal, middle, |_| ()) { high = middle } else { low = middle }
    }

    // Inverse iteration just above the eigenvalue. Every term is positive, so nothing cancels, and even
    // the tiny last entry, which measures the convergence of Lanczos' method, is accurate.
    let mut pivots = Vec::with_capacity(diagonal.len());
    factor(diagonal, off_diagonal, high, |pivot| pivots.push(pivot));
    let mut vector = vec![0.0; diagonal.len()];
    vector[0] = 1.0;
    for _ in 0..2 {
        for row in 1..vector.len() {
            vector[row] += vector[row - 1] * off_diagonal[row - 1] / pivots[row - 1];
        }
        let mut below = 0.0;
        for row in (0..vector.len()).rev() {
            below = (vector[row] + off_diagonal[row] * below) / pivots[row];
            vector[row] = below;
        }
        let norm = vector.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
        vector.iter_mut().for_each(|entry| *entry /= norm);
    }
    (low, vector)
}

//! The top eigenpair of an adjacency matrix, by Lanczos' (1950) method from the all-ones vector.
//!
//! It takes about 1 / sqrt(relative gap) products where power iteration takes 1 / gap, and bipartite
//! graphs do not trouble it. Only the first basis vectors are stored; the rest are made a second time
//! when the eigenvector is put together, so memory stays linear in the graph.

use super::product::sweep;
use super::{RepeatedProduct, tridiagonal};
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

/// The residual to aim for and the one to accept, relative to the eigenvalue.
const TARGET: f64 = 1e-12;
const ACCEPTED: f64 = 1e-11;
const RESTARTS: usize = 8;
/// The basis vectors to store: 16, and as many more as fit in 32 MB or in 20 bytes an edge.
fn most_stored(edges: &Adjacency) -> usize {
    16 + (4 << 20).max(edges.num_arcs() * 5 / 4) / edges.num_nodes()
}

struct Recurrence<'a> {
    task: &'a Task<'a>,
    edges: &'a Adjacency,
    product: RepeatedProduct<'a, f64>,
    /// Keeps the squares of very large or small weights within range.
    scale: f64,
    previous: Vec<f64>,
    current: Vec<f64>,
}

impl Recurrence<'_> {
    /// Moves on to the next basis vector, and returns the diagonal and off-diagonal entries of this step.
    fn step(&mut self, last_off_diagonal: f64) -> Result<(f64, f64)> {
        let (task, edges, current) = (self.task, self.edges, &self.current);
        task.advance(1);
        self.product.prepare(task, current)?;
        let [diagonal] = sweep(task, edges, [&mut self.previous[..]], |nodes, [next]| {
            let mut dot = 0.0;
            for (node, next) in nodes.zip(next) {
                *next = self.scale * self.product.entry(node, current) - last_off_diagonal * *next;
                dot += *next * current[node];
            }
            [dot]
        })?;
        let off_diagonal = add_multiple(task, edges, &mut self.previous, -diagonal, current)?;
        divide(task, &mut self.previous, off_diagonal.max(f64::MIN_POSITIVE))?;
        std::mem::swap(&mut self.previous, &mut self.current);
        Ok((diagonal, off_diagonal))
    }
}

/// Adds `factor * other` to `vector`, and returns the new length of `vector`.
fn add_multiple(task: &Task, edges: &Adjacency, vector: &mut [f64], factor: f64, other: &[f64]) -> Result<f64> {
    let [squares] = sweep(task, edges, [vector], |nodes, [entries]| {
        let mut squares = 0.0;
        for (entry, other) in entries.iter_mut().zip(&other[nodes]) {
            *entry += factor * other;
            squares += *entry * *entry;
        }
        [squares]
    })?;
    Ok(squares.sqrt())
}

fn divide(task: &Task, vector: &mut [f64], divisor: f64) -> Result<()> {
    let factor = divisor.recip();
    task.for_each(vector.chunks_mut(1 << 16), |entries| {
        entries.iter_mut().for_each(|entry| *entry *= factor);
        Ok(())
    })
}

fn copy(task: &Task, vector: &[f64]) -> Result<Vec<f64>> {
    let mut copy = buffer::zeroed(vector.len())?;
    task.fill(&mut copy, |node| vector[node]).map(|()| copy)
}

/// The largest eigenvalue of a symmetric matrix with at least one edge, and the unit vector along the
/// projection of the all-ones vector on its eigenspace.
pub fn top_eigenpair(task: &Task, edges: &Adjacency) -> Result<(f64, Vec<f64>)> {
    top_eigenpair_from(task, edges, buffer::filled(edges.num_nodes(), (edges.num_nodes() as f64).sqrt().recip())?)
}

/// The same from any unit vector. Components on which it is zero take no part.
pub fn top_eigenpair_from(task: &Task, edges: &Adjacency, start: Vec<f64>) -> Result<(f64, Vec<f64>)> {
    let largest_weight = edges.weights.iter().flatten().copied().reduce(f64::max).unwrap_or(1.0);
    let scale = largest_weight.max(f64::MIN_POSITIVE).recip();
    let (product, previous) = (RepeatedProduct::new(task, edges)?, buffer::zeroed(start.len())?);
    let mut recurrence = Recurrence { task, edges, product, scale, previous, current: start };
    for _ in 0..RESTARTS {
        let first_step = recurrence.step(0.0)?;
        let (value, residual) = first_step;
        if residual <= ACCEPTED * value {
            return Ok((value / scale, recurrence.previous));
        }
        recurrence.current = improve(&mut recurrence, first_step)?;
    }
    Err(Error::NoConvergence("the top eigenvector of the adjacency matrix did not converge".into()))
}

/// Runs a recurrence that has taken its first step to convergence, and returns the Ritz vector.
fn improve(recurrence: &mut Recurrence, first_step: (f64, f64)) -> Result<Vec<f64>> {
    let (task, edges) = (recurrence.task, recurrence.edges);
    let num_nodes = edges.num_nodes();
    let mut stored = vec![copy(task, &recurrence.previous)?];
    let (mut diagonal, mut off_diagonal) = (vec![first_step.0], vec![first_step.1]);
    let (mut value, mut next_check) = (0.0, 8);
    let coefficients = loop {
        if stored.len() < most_stored(edges) {
            stored.push(copy(task, &recurrence.current)?);
        }
        let (entry, coupling) = recurrence.step(off_diagonal[diagonal.len() - 1])?;
        diagonal.push(entry);
        off_diagonal.push(coupling);
        let steps = diagonal.len();
        if steps >= next_check || coupling <= 1e-6 * diagonal[0] {
            let coefficients;
            (value, coefficients) = tridiagonal::top_eigenpair(&diagonal, &off_diagonal, value);
            if coupling * coefficients[steps - 1] <= TARGET * value || steps > 4 * num_nodes + 100 {
                break coefficients;
            }
            // A check costs about 200 operations for each step so far: more than a step on a tiny graph.
            next_check = steps + (steps / 16).max((200 * steps / edges.num_arcs()).min(steps / 2)) + 1;
        }
    };

    let mut vector = buffer::zeroed(num_nodes)?;
    let mut length = 0.0;
    for (basis, &coefficient) in stored.iter().zip(&coefficients) {
        length = add_multiple(task, edges, &mut vector, coefficient, basis)?;
    }
    let num_stored = stored.len();
    (recurrence.current, recurrence.previous) = stored.pop().zip(stored.pop()).expect("two steps were stored");
    for step in num_stored..coefficients.len() {
        recurrence.step(off_diagonal[step - 2])?;
        length = add_multiple(task, edges, &mut vector, coefficients[step], &recurrence.current)?;
    }
    divide(task, &mut vector, length)?;
    Ok(vector)
}

//! Loopy sum-product belief propagation (Pearl 1988), all nodes at once from the last round's beliefs.
//!
//! Each arc keeps the messages of both directions, so a round reads them in order and only the neighbours'
//! beliefs at random. Beliefs are summed as logarithms, so no degree makes them underflow.

use fearless_simd::dispatch;

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer, split_at_ends};

/// Potentials are raised to at least this share of the largest, so that a message can always be divided out.
const LEAST_POTENTIAL: f64 = 1e-30;
/// So many messages multiply to no less than a float holds.
const MESSAGES_A_LOGARITHM: usize = 8;
/// The share of the old message that stays, and the rounds and tolerance, on a graph with cycles.
const DAMPING: f64 = 0.3;
const MAX_ROUNDS: usize = 300;
const TOLERANCE: f64 = 1e-6;

pub struct Beliefs {
    /// A row of `num_classes` for each node.
    pub values: Vec<f64>,
    pub converged: bool,
}

struct Model<'a> {
    edges: &'a Adjacency,
    priors: &'a [f64],
    potential: Vec<f64>,
    /// An edge of the mean weight has the potential itself, and a heavier one a higher power of it.
    inverse_mean_weight: f64,
    damping: f64,
}

/// Moves `message` towards what a node of this `belief` sends, leaving out the `reverse` message. Returns how far it was.
#[inline(always)]
fn send(
    potential: &[f64],
    belief: &[f64],
    reverse: &[f64],
    damping: f64,
    fresh: &mut [f64],
    message: &mut [f64],
) -> f64 {
    fresh.fill(0.0);
    for ((belief, reverse), row) in belief.iter().zip(reverse).zip(potential.chunks_exact(belief.len())) {
        let cavity = belief / reverse;
        fresh.iter_mut().zip(row).for_each(|(fresh, potential)| *fresh += cavity * potential);
    }
    let (scale, mut distance) = (fresh.iter().sum::<f64>().recip(), 0.0);
    for (message, fresh) in message.iter_mut().zip(fresh) {
        distance += (*fresh * scale - *message).abs();
        *message = damping * *message + (1.0 - damping) * scale * *fresh;
    }
    distance
}

impl Model<'_> {
    /// Updates the messages and beliefs of some nodes, and returns the largest change. `K` is the number of
    /// classes where the compiler may know it, and else 0.
    #[inline(always)]
    fn update<const K: usize>(
        &self,
        classes: usize,
        nodes: std::ops::Range<usize>,
        old: &[f64],
        messages: &mut [f64],
        beliefs: &mut [f64],
    ) -> f64 {
        let classes = if K == 0 { classes } else { K };
        let (mut fixed, mut spare) = ([[0.0; K]; 3], vec![0.0; if K == 0 { 3 * classes } else { 0 }]);
        let (fresh, rest) = if K == 0 { &mut spare[..] } else { fixed.as_flattened_mut() }.split_at_mut(classes);
        let (product, last_incoming) = rest.split_at_mut(classes);
        let (mut powered, mut messages, mut change) =
            (self.potential.clone(), messages.chunks_exact_mut(2 * classes), 0.0_f64);
        let row = |node: usize| node * classes..(node + 1) * classes;
        for (node, belief) in nodes.zip(beliefs.chunks_exact_mut(classes)) {
            belief.iter_mut().zip(&self.priors[row(node)]).for_each(|(logarithm, prior)| *logarithm = prior.ln());
            for first in self.edges.arcs(node).step_by(MESSAGES_A_LOGARITHM) {
                product.fill(1.0);
                for (arc, pair) in
                    (first..self.edges.offsets[node + 1].min(first + MESSAGES_A_LOGARITHM)).zip(&mut messages)
                {
                    if let Some(weights) = &self.edges.weights {
                        let power = weights[arc] * self.inverse_mean_weight;
                        powered
                            .iter_mut()
                            .zip(&self.potential)
                            .for_each(|(powered, base)| *powered = base.powf(power).max(LEAST_POTENTIAL));
                    }
                    let ((incoming, outgoing), potential) = (pair.split_at_mut(classes), &powered[..classes * classes]);
                    last_incoming.copy_from_slice(incoming);
                    change = change.max(send(
                        potential,
                        &old[row(self.edges.neighbors[arc] as usize)],
                        outgoing,
                        self.damping,
                        fresh,
                        incoming,
                    ));
                    send(potential, &old[row(node)], last_incoming, self.damping, fresh, outgoing);
                    product.iter_mut().zip(incoming).for_each(|(product, message)| *product *= *message);
                }
                belief.iter_mut().zip(&*product).for_each(|(logarithm, product)| *logarithm += product.ln());
            }
            let largest = belief.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            belief.iter_mut().for_each(|value| *value = (*value - largest).exp());
            let scale = belief.iter().sum::<f64>().recip();
            belief.iter_mut().for_each(|value| *value *= scale);
        }
        change
    }
}

/// `priors` has a row for each node that adds up to 1, and `potential` is square and symmetric. On a forest
/// the messages go undamped until they are exact.
pub fn propagate_beliefs(
    task: &Task,
    edges: &Adjacency,
    priors: &[f64],
    potential: &[f64],
    is_forest: bool,
) -> Result<Beliefs> {
    task.stage("belief propagation", 0);
    let (classes, largest) = (potential.len().isqrt(), potential.iter().copied().fold(0.0, f64::max));
    let potential = potential.iter().map(|value| (value / largest).max(LEAST_POTENTIAL)).collect();
    let inverse_mean_weight = edges.num_arcs() as f64 / edges.weights.iter().flatten().sum::<f64>();
    let (damping, max_rounds, tolerance) =
        if is_forest { (0.0, edges.num_nodes() + 1, 1e-13) } else { (DAMPING, MAX_ROUNDS, TOLERANCE) };
    let model = Model { edges, priors, potential, inverse_mean_weight, damping };
    let mut messages = buffer::filled(edges.num_arcs().saturating_mul(2 * classes), (classes as f64).recip())?;
    let (mut values, mut next) = (buffer::copy(priors)?, buffer::zeroed(priors.len())?);
    let blocks = edges.blocks(1 << 12);
    for _ in 0..max_rounds {
        let of_arcs = split_at_ends(&mut messages, blocks.clone().map(|nodes| edges.offsets[nodes.end] * 2 * classes));
        let of_nodes = split_at_ends(&mut next, blocks.clone().map(|nodes| nodes.end * classes));
        let changes = task.map(blocks.clone().zip(of_arcs).zip(of_nodes), |((nodes, messages), beliefs)| {
            Ok(dispatch!(task.simd, _ => match classes {
                2 => model.update::<2>(classes, nodes, &values, messages, beliefs),
                3 => model.update::<3>(classes, nodes, &values, messages, beliefs),
                4 => model.update::<4>(classes, nodes, &values, messages, beliefs),
                _ => model.update::<0>(classes, nodes, &values, messages, beliefs),
            }))
        })?;
        std::mem::swap(&mut values, &mut next);
        task.advance(1);
        if changes.iter().all(|&change| change <= tolerance) {
            return Ok(Beliefs { values, converged: true });
        }
    }
    Ok(Beliefs { values, converged: is_forest })
}

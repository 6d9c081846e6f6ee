//! The random graph G(n, p), in time linear in its nodes and edges.
//!
//! The pairs are numbered, and the gap from one edge to the next is drawn from the geometric distribution
//! (Batagelj and Brandes 2005). That distribution has no memory, so each block of pairs can start afresh.

use crate::Result;
use crate::graph::{BuildOptions, EdgeRows, Graph, Piece};
use crate::runtime::random::SplitMix;
use crate::runtime::{Task, buffer, ranges};

const EDGES_A_BLOCK: f64 = 32768.0;
/// The peak of building a graph.
const BYTES_AN_EDGE: f64 = 20.0;
const BYTES_A_NODE: f64 = 24.0;

/// Round a ring of the nodes: the pairs one step apart, then those two steps apart, and so on. The first
/// n(n - 1) / 2 are the unordered pairs, and the rest their reverses.
fn pair(number: usize, num_nodes: usize) -> [u32; 2] {
    let (steps, source) = (number / num_nodes + 1, number % num_nodes);
    let target = source + steps;
    [source as u32, (if target < num_nodes { target } else { target - num_nodes }) as u32]
}

/// Each pair is an edge with this `probability`, which lies in `0..=1`. There are at most `MAX_NODES` nodes.
pub fn erdos_renyi(task: &Task, num_nodes: usize, probability: f64, directed: bool, seed: u64) -> Result<Graph> {
    let num_pairs = num_nodes * num_nodes.saturating_sub(1) / if directed { 1 } else { 2 };
    let expected_edges = num_pairs as f64 * probability;
    buffer::require::<u8>((BYTES_AN_EDGE * expected_edges + BYTES_A_NODE * num_nodes as f64) as usize)
        .map_err(|error| error.or_instead("lower n or p"))?;

    let block_pairs = ((EDGES_A_BLOCK / probability) as usize).clamp(1, num_pairs.max(1));
    let blocks = ranges(if probability > 0.0 { num_pairs } else { 0 }, block_pairs);
    let gap_scale = (-probability).ln_1p().recip();
    task.stage("drawing edges", num_pairs);
    let pieces = task.map(blocks, |pairs| {
        let mut generator = SplitMix::new(seed, pairs.start as u64);
        let mut gap = || ((1.0 - generator.unit()).ln() * gap_scale) as usize;
        let mut ends = buffer::with_capacity((1.03 * probability * pairs.len() as f64) as usize)?;
        let mut number = pairs.start.saturating_add(gap());
        while number < pairs.end {
            buffer::push(&mut ends, pair(number, num_nodes))?;
            number = (number + 1).saturating_add(gap());
        }
        task.advance(pairs.len());
        Ok(Piece { ends, weights: Vec::new() })
    })?;
    let options = BuildOptions { directed, ..BuildOptions::default() };
    Ok(EdgeRows { num_nodes, weighted: false, pieces }.build(task, options)?.0)
}

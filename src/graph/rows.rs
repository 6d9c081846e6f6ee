//! The rows of an edge list, as positions, before they become a graph.

use fearless_simd::dispatch;

use super::MAX_NODES;
use crate::runtime::{Task, buffer, ranges};
use crate::{Error, Result};

pub(super) const PIECE_ROWS: usize = 1 << 15;

/// Consecutive rows. `weights` is empty in an unweighted list.
#[derive(Default)]
pub struct Piece {
    pub ends: Vec<[u32; 2]>,
    pub weights: Vec<f64>,
}

/// Rows are kept in pieces, so that threads write them side by side and nothing is ever copied to grow.
#[derive(Default)]
pub struct EdgeRows {
    pub num_nodes: usize,
    pub weighted: bool,
    pub pieces: Vec<Piece>,
}

pub(super) fn check_node_count(num_nodes: usize) -> Result<()> {
    if num_nodes > MAX_NODES {
        return Err(Error::Invalid(format!("{num_nodes} nodes are more than the limit of {MAX_NODES}")));
    }
    Ok(())
}

pub(super) fn copy_weights(weights: &[f64]) -> Result<Vec<f64>> {
    if !weights.iter().all(|weight| (0.0..f64::INFINITY).contains(weight)) {
        return Err(Error::Invalid("weights must be finite and not negative".into()));
    }
    buffer::copy(weights)
}

impl EdgeRows {
    /// Checks and copies `len` rows whose ends are `ends(row)`.
    pub fn from_positions(
        task: &Task,
        num_nodes: usize,
        len: usize,
        ends: impl Fn(usize) -> [u32; 2] + Sync,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        check_node_count(num_nodes)?;
        if weights.is_some_and(|weights| weights.len() != len) {
            return Err(Error::Invalid("each edge needs one weight".into()));
        }
        let pieces = task.map(ranges(len, PIECE_ROWS), |rows| {
            let ends = buffer::collect(rows.clone().map(&ends))?;
            if ends.as_flattened().iter().any(|&node| node as usize >= num_nodes) {
                return Err(Error::Invalid(format!("an edge ends outside the graph's {num_nodes} nodes")));
            }
            Ok(Piece { ends, weights: copy_weights(weights.map_or(&[], |weights| &weights[rows]))? })
        })?;
        Ok(Self { num_nodes, weighted: weights.is_some(), pieces })
    }

    pub fn num_rows(&self) -> usize {
        self.pieces.iter().map(|piece| piece.ends.len()).sum()
    }

    pub(super) fn map_ends(&mut self, task: &Task, map: impl Fn(u32) -> u32 + Sync) -> Result<()> {
        task.for_each(self.pieces.iter_mut(), |piece| {
            dispatch!(task.simd, _ => for end in piece.ends.as_flattened_mut() {
                *end = map(*end);
            });
            Ok(())
        })
    }

    /// Moves each source `v` to `positions[0][v]` among `num_nodes` nodes, and each target to
    /// `positions[1][v]`. The two differ where a bipartite file numbers each of its sides from 1.
    pub fn reposition(&mut self, task: &Task, positions: [&[u32]; 2], num_nodes: usize) -> Result<()> {
        check_node_count(num_nodes)?;
        let is_valid =
            |side: &&[u32]| side.len() == self.num_nodes && side.iter().all(|&node| (node as usize) < num_nodes);
        if !positions.iter().all(is_valid) {
            return Err(Error::Invalid("each node needs one new position".into()));
        }
        self.num_nodes = num_nodes;
        task.for_each(self.pieces.iter_mut(), |piece| {
            piece.ends.iter_mut().for_each(|ends| *ends = [0, 1].map(|side| positions[side][ends[side] as usize]));
            Ok(())
        })
    }
}

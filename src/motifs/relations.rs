//! A directed graph seen as an undirected one whose edges each run out, in, or both ways.

use super::Motif;
use crate::Result;
use crate::graph::{Adjacency, Graph};
use crate::primitives::row_builder::build_rows;
use crate::runtime::{Task, buffer};

pub const OUT: u8 = 1;
pub const IN: u8 = 2;
pub const BOTH: u8 = OUT | IN;

/// The same relation, seen from the other node.
pub fn reversed(relation: u8) -> u8 {
    (relation & OUT) << 1 | relation >> 1
}

/// Every row ascends. An undirected edge runs both ways.
pub struct Relations {
    pub all: Adjacency,
    kinds: Vec<u8>,
    by_kind: Vec<Adjacency>,
}

impl Relations {
    pub fn new(task: &Task, graph: &Graph) -> Result<Self> {
        let (outgoing, incoming, task) = (graph.outgoing(), graph.incoming(task)?, task.silent());
        let mut all = build_rows(
            &task,
            outgoing.sweep_blocks(),
            outgoing.num_arcs(),
            || Ok(Vec::new()),
            |arcs, node, writer| {
                buffer::reserve(arcs, outgoing.degree(node) + incoming.degree(node))?;
                arcs.splice(
                    ..,
                    outgoing
                        .row(node)
                        .iter()
                        .map(|&other| (other, OUT))
                        .chain(incoming.row(node).iter().map(|&other| (other, IN))),
                );
                arcs.sort_unstable();
                writer.extend(
                    arcs.chunk_by(|a, b| a.0 == b.0)
                        .map(|same| (same[0].0, same.iter().map(|arc| f64::from(arc.1)).sum())),
                )
            },
        )?;
        let kinds = buffer::collect(all.weights.take().unwrap_or_default().into_iter().map(|kind| kind as u8))?;
        let of_kind = |kind: u8| {
            let rows = build_rows(
                &task,
                all.sweep_blocks(),
                0,
                || Ok(()),
                |(), node, writer| {
                    writer.extend(all.arcs(node).filter(|&arc| kinds[arc] == kind).map(|arc| (all.neighbors[arc], 1.0)))
                },
            )?;
            Ok(Adjacency { weights: None, ..rows })
        };
        let by_kind = [OUT, IN, BOTH].into_iter().map(of_kind).collect::<Result<_>>()?;
        Ok(Self { all, kinds, by_kind })
    }

    pub fn of_kind(&self, relation: u8) -> &Adjacency {
        &self.by_kind[usize::from(relation) - 1]
    }

    /// Each neighbour, with the relation of `node` to it.
    pub fn row(&self, node: usize) -> impl Iterator<Item = (u32, u8)> {
        self.all.arcs(node).map(|arc| (self.all.neighbors[arc], self.kinds[arc]))
    }

    /// The neighbours that have this `relation` to `node`. A bifan needs two of them.
    pub fn middles(&self, node: usize, relation: u8, motif: Motif) -> &[u32] {
        let row = self.of_kind(reversed(relation)).row(node);
        if matches!(motif, Motif::Bifan) && row.len() < 2 { &[] } else { row }
    }

    /// Counts the common neighbours for which `accept(it, the relation of node to it, that of other)` holds.
    /// `marks` are the relations of `node`.
    pub fn count_common(
        &self,
        node: usize,
        marks: &[u8],
        other: usize,
        accept: &mut dyn FnMut(u32, u8, u8) -> bool,
    ) -> usize {
        if self.all.degree(other) <= 8 * self.all.degree(node) {
            return self
                .row(other)
                .filter(|&(third, theirs)| marks[third as usize] != 0 && accept(third, marks[third as usize], theirs))
                .count();
        }
        let (row, kinds) = (self.all.row(other), &self.kinds[self.all.arcs(other)]);
        self.row(node)
            .filter(|&(third, ours)| row.binary_search(&third).is_ok_and(|place| accept(third, ours, kinds[place])))
            .count()
    }
}

//! The stable Weisfeiler-Lehman partition in O(m log^2 n) time, where rounds would take O(nm) on a path.
//!
//! Cells are ranges of one ordering of the nodes, named by where they start. Each queued cell splits the
//! others by how they link to it, and the largest piece of a split need not be queued (Hopcroft 1971).
//! No step looks at a node's number, so equivalent graphs get the same cells and leave the same trace.

use std::collections::VecDeque;

use super::colors::edge_roles;
use super::{Labels, labelled_edges};
use crate::Result;
use crate::graph::{Adjacency, Graph};
use crate::runtime::random::mix;
use crate::runtime::{Task, buffer};

/// Every edge from both ends, with what it is to the node at the far end: its label and its direction.
pub struct Links {
    pub rows: Adjacency,
    pub roles: Vec<u64>,
}

impl Links {
    pub fn new(graph: &Graph, labels: Labels) -> Result<Self> {
        let edges = labelled_edges(graph, labels)?;
        let mut remaining = buffer::zeroed::<usize>(graph.num_nodes())?;
        edges.iter().flat_map(|edge| [edge.source, edge.target]).for_each(|end| remaining[end as usize] += 1);
        let mut rows = Adjacency::with_degrees(remaining.iter().copied(), false)?;
        let mut roles = buffer::zeroed(rows.num_arcs())?;
        for edge in edges {
            let [to_source, to_target] = edge_roles(edge.label, graph.is_directed());
            for (near, far, role) in
                [(edge.source as usize, edge.target, to_target), (edge.target as usize, edge.source, to_source)]
            {
                remaining[near] -= 1;
                let arc = rows.offsets[near] + remaining[near];
                (rows.neighbors[arc], roles[arc]) = (far, role);
            }
        }
        Ok(Self { rows, roles })
    }

    pub fn of(&self, node: usize) -> impl Iterator<Item = (u32, u64)> {
        self.rows.arcs(node).map(|arc| (self.rows.neighbors[arc], self.roles[arc]))
    }
}

/// What a refinement did, to be recorded for one graph and checked against on another.
pub enum Trace<'a> {
    Ignore,
    Record(&'a mut Vec<u64>),
    Expect(&'a [u64]),
}

impl Trace<'_> {
    /// False if the event is not the expected one.
    fn note(&mut self, event: u64) -> Result<bool> {
        match self {
            Self::Ignore => Ok(true),
            Self::Record(events) => buffer::push(events, event).map(|()| true),
            Self::Expect(events) => Ok(events.split_off_first() == Some(&event)),
        }
    }
}

pub struct Partition {
    pub order: Vec<u32>,
    places: Vec<u32>,
    cells: Vec<u32>,
    /// Indexed by cell.
    ends: Vec<u32>,
    is_queued: Vec<bool>,
    queue: VecDeque<u32>,
    /// The cells that were split off, oldest first.
    splits: Vec<u32>,
    /// How each node links to the cell being processed; zero otherwise.
    signatures: Vec<u64>,
    is_touched: Vec<bool>,
    touched: Vec<(u32, u64, u32)>,
}

impl Partition {
    /// The coarsest stable partition that keeps different `colors` apart.
    pub fn stable(task: &Task, links: &Links, colors: &[u64]) -> Result<Self> {
        let len = colors.len();
        let mut partition = Self {
            order: buffer::collect(0..len as u32)?,
            places: buffer::collect(0..len as u32)?,
            cells: buffer::zeroed(len)?,
            ends: buffer::filled(len, len as u32)?,
            is_queued: buffer::zeroed(len)?,
            queue: buffer::with_capacity(len)?.into(),
            splits: buffer::with_capacity(len)?,
            signatures: buffer::zeroed(len)?,
            is_touched: buffer::zeroed(len)?,
            touched: buffer::collect(colors.iter().zip(0..len as u32).map(|(&color, node)| (0, color, node)))?,
        };
        if len > 0 {
            partition.enqueue(0);
            partition.split_touched(&mut Trace::Ignore)?;
            partition.refine(task, links, Trace::Ignore)?;
        }
        Ok(partition)
    }

    pub fn cell_of(&self, node: usize) -> usize {
        self.cells[node] as usize
    }

    pub fn members(&self, cell: usize) -> &[u32] {
        &self.order[cell..self.ends[cell] as usize]
    }

    /// The first cell from `cell` on that holds several nodes.
    pub fn next_open_cell(&self, cell: usize) -> Option<usize> {
        (cell..self.order.len()).find(|&cell| self.members(cell).len() > 1)
    }

    /// A state that [`Self::undo`] can return to.
    pub fn checkpoint(&self) -> usize {
        self.splits.len()
    }

    pub fn undo(&mut self, checkpoint: usize) {
        for cell in self.splits.drain(checkpoint..).rev().map(|cell| cell as usize) {
            let (before, end) = (self.cells[self.order[cell - 1] as usize], self.ends[cell]);
            self.order[cell..end as usize].iter().for_each(|&node| self.cells[node as usize] = before);
            self.ends[before as usize] = end;
        }
    }

    /// Gives `node` a cell of its own and refines. False if that departs from the expected trace.
    pub fn single_out(&mut self, task: &Task, links: &Links, node: u32, trace: Trace) -> Result<bool> {
        self.touched.push((self.cells[node as usize], 0, node));
        self.split_touched(&mut Trace::Ignore)?;
        self.refine(task, links, trace)
    }

    fn enqueue(&mut self, cell: usize) {
        if !std::mem::replace(&mut self.is_queued[cell], true) {
            self.queue.push_back(cell as u32);
        }
    }

    fn refine(&mut self, task: &Task, links: &Links, mut trace: Trace) -> Result<bool> {
        let mut is_on_track = true;
        while let Some(cell) = self.queue.pop_front().map(|cell| cell as usize) {
            self.is_queued[cell] = false;
            if !is_on_track {
                continue;
            }
            task.check()?;
            for &member in &self.order[cell..self.ends[cell] as usize] {
                for (node, role) in links.of(member as usize) {
                    self.signatures[node as usize] = self.signatures[node as usize].wrapping_add(role);
                    if !std::mem::replace(&mut self.is_touched[node as usize], true) {
                        self.touched.push((self.cells[node as usize], 0, node));
                    }
                }
            }
            for (_, signature, node) in &mut self.touched {
                (*signature, self.is_touched[*node as usize]) =
                    (std::mem::take(&mut self.signatures[*node as usize]), false);
            }
            is_on_track = self.split_touched(&mut trace)?;
        }
        Ok(is_on_track && !matches!(trace, Trace::Expect([_, ..])))
    }

    /// Moves the touched nodes to the ends of their cells, and splits those by signature.
    fn split_touched(&mut self, trace: &mut Trace) -> Result<bool> {
        let mut touched = std::mem::take(&mut self.touched);
        touched.sort_unstable();
        let mut event = 0;
        for in_cell in touched.chunk_by(|a, b| a.0 == b.0) {
            let cell = in_cell[0].0 as usize;
            let mut start = self.ends[cell] as usize - in_cell.len();
            for (place, &(.., node)) in (start..).zip(in_cell) {
                let (old_place, displaced) = (self.places[node as usize], self.order[place]);
                self.order.swap(place, old_place as usize);
                (self.places[displaced as usize], self.places[node as usize]) = (old_place, place as u32);
            }
            let first_new = self.splits.len();
            let mut largest = (start - cell, cell);
            self.ends[cell] = start as u32;
            for piece in in_cell.chunk_by(|a, b| a.1 == b.1) {
                if start > cell {
                    self.splits.push(start as u32);
                    piece.iter().for_each(|&(.., node)| self.cells[node as usize] = start as u32);
                }
                largest = largest.max((piece.len(), start));
                event = mix(event ^ piece[0].1).wrapping_add((start << 32 | piece.len()) as u64);
                self.ends[start] = (start + piece.len()) as u32;
                start += piece.len();
            }
            // A cell that was not waiting has had its effect, so that of one piece follows from the others'.
            let spared = (!self.is_queued[cell]).then_some(largest.1);
            for index in first_new..=self.splits.len() {
                let piece = self.splits.get(index).map_or(cell, |&piece| piece as usize);
                if Some(piece) != spared {
                    self.enqueue(piece);
                }
            }
        }
        touched.clear();
        self.touched = touched;
        trace.note(event)
    }
}

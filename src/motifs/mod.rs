//! Motif adjacency (Benson, Gleich and Leskovec 2016): entry (i, j) counts the instances that hold both.
//!
//! Rows are independent. Two rows are intersected from the shorter one, and an open motif walks only the
//! arcs of the kinds that it has, so a hub costs no more than the entries that it makes.

mod relations;

use crate::graph::{Adjacency, Graph};
use crate::primitives::accumulator::Accumulator;
use crate::primitives::row_builder::build_rows;
use crate::primitives::triangles::orient_by_degree;
use crate::runtime::{Task, buffer};
use crate::{Error, Result};
use relations::{BOTH, IN, OUT, Relations, reversed};

#[derive(Debug, Clone, Copy)]
pub enum Motif {
    Edge,
    Triangle,
    Clique,
    /// The relations of a to b, of b to c, and of c to a.
    Closed([u8; 3]),
    /// The relations of the centre to two nodes that are not joined.
    Open([u8; 2]),
    /// Two nodes with one-way arcs to the same two others, and no further arc.
    Bifan,
}

impl Motif {
    pub fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "edge" => Self::Edge,
            "triangle" => Self::Triangle,
            "clique4" => Self::Clique,
            "M1" => Self::Closed([OUT, OUT, OUT]),
            "M2" => Self::Closed([BOTH, OUT, OUT]),
            "M3" => Self::Closed([BOTH, BOTH, OUT]),
            "M4" => Self::Closed([BOTH, BOTH, BOTH]),
            "M5" => Self::Closed([OUT, OUT, IN]),
            "M6" => Self::Closed([OUT, BOTH, IN]),
            "M7" => Self::Closed([IN, BOTH, OUT]),
            "M8" => Self::Open([OUT, OUT]),
            "M9" => Self::Open([IN, OUT]),
            "M10" => Self::Open([IN, IN]),
            "M11" => Self::Open([BOTH, OUT]),
            "M12" => Self::Open([BOTH, IN]),
            "M13" => Self::Open([BOTH, BOTH]),
            "bifan" => Self::Bifan,
            _ => return Err(Error::Invalid(format!("there is no motif called {name:?}"))),
        })
    }

    /// The ways to walk two steps within an instance to a node that is not a neighbour, as the relations of
    /// the middle node to the first and to the last.
    fn open_walks(self) -> Vec<[u8; 2]> {
        match self {
            Self::Open([a, b]) if a != b => vec![[a, b], [b, a]],
            Self::Open(ends) => vec![ends],
            Self::Bifan => vec![[IN, IN], [OUT, OUT]],
            _ => vec![],
        }
    }
}

/// Whether a triangle's relations, read from some node in some direction, are those of `pattern`.
fn is_rotation([ab, bc, ca]: [u8; 3], pattern: [u8; 3]) -> bool {
    let backwards = [ca, bc, ab].map(reversed);
    [[ab, bc, ca], backwards].into_iter().any(|[x, y, z]| [[x, y, z], [y, z, x], [z, x, y]].contains(&pattern))
}

struct Counter<'a> {
    motif: Motif,
    relations: &'a Relations,
    /// For cliques, the edges towards higher degrees.
    higher: Option<&'a Adjacency>,
    /// The relation of the row's node to each node; zero if there is none.
    marks: Vec<u8>,
    in_set: Vec<bool>,
    set: Vec<u32>,
    counts: Accumulator,
}

pub fn motif_adjacency(task: &Task, graph: &Graph, motif: Motif) -> Result<Adjacency> {
    let (num_nodes, relations) = (graph.num_nodes(), Relations::new(task, graph)?);
    let (all, walks) = (&relations.all, motif.open_walks());
    let most_entries = all.per_node(task, |node| {
        let middles = |&[first, last]: &[u8; 2]| {
            relations
                .middles(node, first, motif)
                .iter()
                .map(|&middle| relations.of_kind(last).degree(middle as usize))
                .sum::<usize>()
        };
        num_nodes.min(all.degree(node) + walks.iter().map(middles).sum::<usize>())
    })?;
    let most_entries: usize = most_entries.iter().sum();
    buffer::require::<[f64; 3]>(most_entries).map_err(|error| {
        error.or_instead(&format!("the motif matrix may have {most_entries} entries, since it joins the neighbours of each hub; remove the hubs, or use a closed motif"))
    })?;

    task.stage("motifs", num_nodes);
    let higher = matches!(motif, Motif::Clique).then(|| orient_by_degree(task, all)).transpose()?;
    let make_counter = || {
        let (marks, in_set, counts) =
            (buffer::zeroed(num_nodes)?, buffer::zeroed(num_nodes)?, Accumulator::new(num_nodes)?);
        Ok(Counter {
            motif,
            relations: &relations,
            higher: higher.as_ref(),
            marks,
            in_set,
            set: buffer::with_capacity(num_nodes)?,
            counts,
        })
    };
    build_rows(task, all.blocks(1 << 10), all.num_arcs(), make_counter, |counter, node, writer| {
        relations.row(node).for_each(|(neighbor, relation)| counter.marks[neighbor as usize] = relation);
        counter.count(task, node, &walks)?;
        all.row(node).iter().for_each(|&neighbor| counter.marks[neighbor as usize] = 0);
        counter.counts.sort();
        writer.extend(counter.counts.drain())
    })
}

impl Counter<'_> {
    fn count(&mut self, task: &Task, node: usize, walks: &[[u8; 2]]) -> Result<()> {
        let relations = self.relations;
        if matches!(self.motif, Motif::Bifan) {
            return walks.iter().try_for_each(|&[side, _]| self.count_bifans(task, node, side));
        }
        for (neighbor, relation) in relations.row(node) {
            task.check()?;
            let count = self.instances_on_edge(node, neighbor as usize, relation, walks);
            self.counts.add(neighbor, count as f64);
        }
        // The open instances in which this node is an end.
        for &[first, last] in walks {
            for &middle in relations.middles(node, first, self.motif) {
                for &end in relations
                    .of_kind(last)
                    .row(middle as usize)
                    .iter()
                    .filter(|&&end| end as usize != node && self.marks[end as usize] == 0)
                {
                    self.counts.extend([(middle, 1.0), (end, 1.0)].into_iter());
                }
            }
        }
        Ok(())
    }

    /// Of an open motif, only those whose centre is `node`.
    fn instances_on_edge(&mut self, node: usize, neighbor: usize, relation: u8, walks: &[[u8; 2]]) -> usize {
        let relations = self.relations;
        let common =
            |accept: &mut dyn FnMut(u32, u8, u8) -> bool| relations.count_common(node, &self.marks, neighbor, accept);
        match self.motif {
            Motif::Edge | Motif::Bifan => 1,
            Motif::Triangle => common(&mut |_, _, _| true),
            Motif::Closed(pattern) => {
                common(&mut |_, ours, theirs| is_rotation([relation, theirs, reversed(ours)], pattern))
            }
            Motif::Open(_) => walks.iter().find(|walk| walk[0] == relation).map_or(0, |&[_, other]| {
                relations.of_kind(other).degree(node)
                    - usize::from(other == relation)
                    - common(&mut |_, ours, _| ours == other)
            }),
            Motif::Clique => {
                self.set.clear();
                common(&mut |third, _, _| {
                    self.set.push(third);
                    true
                });
                let higher = self.higher.expect("made for cliques");
                self.with_set_marked(|counter| {
                    counter
                        .set
                        .iter()
                        .map(|&third| {
                            higher.row(third as usize).iter().filter(|&&fourth| counter.in_set[fourth as usize]).count()
                        })
                        .sum()
                })
            }
        }
    }

    fn with_set_marked<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.set.iter().for_each(|&member| self.in_set[member as usize] = true);
        let result = work(self);
        self.set.iter().for_each(|&member| self.in_set[member as usize] = false);
        result
    }

    /// `side` is the relation of the shared nodes to this node and to its partner.
    fn count_bifans(&mut self, task: &Task, node: usize, side: u8) -> Result<()> {
        let (relations, mut wedges) = (self.relations, Vec::new());
        for &shared in relations.middles(node, side, self.motif) {
            let partners = relations.of_kind(side).row(shared as usize);
            buffer::reserve(&mut wedges, partners.len())?;
            wedges.extend(
                partners
                    .iter()
                    .filter(|&&partner| partner as usize != node && self.marks[partner as usize] == 0)
                    .map(|&partner| (partner, shared)),
            );
        }
        wedges.sort_unstable();
        for same_partner in wedges.chunk_by(|a, b| a.0 == b.0).filter(|wedges| wedges.len() > 1) {
            task.check()?;
            self.set.splice(.., same_partner.iter().map(|wedge| wedge.1));
            self.with_set_marked(|counter| {
                for &(partner, shared) in same_partner {
                    let row = relations.all.row(shared as usize);
                    let joined = if row.len() < 8 * counter.set.len() {
                        row.iter().filter(|&&other| counter.in_set[other as usize]).count()
                    } else {
                        counter.set.iter().filter(|other| row.binary_search(other).is_ok()).count()
                    };
                    let instances = (counter.set.len() - 1 - joined) as f64;
                    counter.counts.add(shared, instances);
                    counter.counts.add(partner, instances / 2.0);
                }
            });
        }
        Ok(())
    }
}

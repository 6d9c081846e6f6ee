//! Louvain (Blondel et al. 2008) and Leiden (Traag, Waltman and van Eck 2019) as one multilevel driver.
//!
//! A level moves nodes between communities, merges groups of them into the nodes of a smaller level,
//! solves that, and moves its own nodes once more. Louvain's groups are the communities; Leiden's are
//! finer, so that the smaller level can still take a community apart. Sweeps and levels are bounded in
//! number, and the schedule depends only on the graph and the seed.

mod cuts;
mod moving;
mod refinement;

pub use cuts::{PartTotals, part_totals};

use crate::Result;
use crate::graph::{Adjacency, Graph};
use crate::primitives::accumulator::Accumulator;
use crate::primitives::components::components_within;
use crate::primitives::labels::{members, number_by_size};
use crate::primitives::row_builder::build_rows;
use crate::runtime::random::SplitMix;
use crate::runtime::{Task, buffer};

const MAX_LEVELS: usize = 64;
/// A level of up to this many arcs is always kept for the way back. Larger ones must have shrunk to a third.
const KEPT_ARCS: usize = 1 << 22;
/// Leiden starts again from its own result while that changes, on graphs so small that this costs little.
const MAX_REPEATS: usize = 4;
const REPEATED_ARCS: usize = 100_000;

#[derive(Debug, Clone, Copy)]
pub struct Method {
    pub leiden: bool,
    pub resolution: f64,
    pub seed: u64,
}

struct Level<'a> {
    /// Has no loops: the weight inside a merged node counts only in its volume.
    arcs: &'a Adjacency,
    volumes: &'a [f64],
    /// The weight that two unit volumes are expected to share, times the resolution.
    expectation: f64,
    /// Twice the total weight: a gain of this much would add 2 to the modularity.
    total_volume: f64,
}

/// A community for each node; 0 is the largest.
pub fn communities(task: &Task, graph: &Graph, method: Method) -> Result<Vec<u32>> {
    task.stage(if method.leiden { "Leiden" } else { "Louvain" }, 0);
    let arcs = graph.outgoing();
    let volumes = arcs.per_node(task, |node| arcs.strength(node))?;
    let total_volume = volumes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let level = Level { arcs, volumes: &volumes, expectation: method.resolution / total_volume, total_volume };
    let mut random = SplitMix::new(method.seed, 0);
    let mut labels = buffer::collect(0..arcs.num_nodes() as u32)?;
    for _ in 0..if method.leiden && arcs.num_arcs() < REPEATED_ARCS { MAX_REPEATS } else { 1 } {
        let mut improved = level.solve(task, buffer::copy(&labels)?, method.leiden, &mut random, 0)?;
        // Splitting a community that has come apart only raises the modularity.
        improved = if method.leiden {
            components_within(task, graph, |u, v| improved[u] == improved[v])?
        } else {
            number_by_size(improved)?
        };
        if std::mem::replace(&mut labels, improved) == labels {
            break;
        }
    }
    Ok(labels)
}

/// Renumbers labels from 0 by first appearance, and returns how many there are.
fn compact(labels: &mut [u32]) -> Result<usize> {
    let (mut numbers, mut count) =
        (buffer::zeroed::<u32>(labels.iter().max().map_or(0, |&last| last as usize + 1))?, 0);
    for label in labels {
        let number = &mut numbers[*label as usize];
        if *number == 0 {
            (count, *number) = (count + 1, count + 1);
        }
        *label = *number - 1;
    }
    Ok(count as usize)
}

/// The level made of another's groups, with the community that each of its nodes starts in.
struct Merged {
    arcs: Adjacency,
    volumes: Vec<f64>,
    labels: Vec<u32>,
}

impl Level<'_> {
    fn solve(
        &self,
        task: &Task,
        mut labels: Vec<u32>,
        leiden: bool,
        random: &mut SplitMix,
        mut depth: usize,
    ) -> Result<Vec<u32>> {
        let Some(mut groups) = self.find_groups(task, &mut labels, leiden, random, depth)? else { return Ok(labels) };
        let before = buffer::copy(&labels)?;
        let adopt = |labels: &mut [u32], groups: &[u32], coarse: &[u32]| {
            labels.iter_mut().zip(groups).for_each(|(label, &group)| *label = coarse[group as usize]);
        };
        loop {
            depth += 1;
            let Merged { arcs, volumes, labels: mut coarse } = self.merge(task, &groups, &labels)?;
            let level = Level { arcs: &arcs, volumes: &volumes, ..*self };
            if arcs.num_arcs() <= (self.arcs.num_arcs() / 3).max(KEPT_ARCS) {
                adopt(&mut labels, &groups, &level.solve(task, coarse, leiden, random, depth)?);
                break;
            }
            // A level that has hardly shrunk is freed before the next is made, from this one.
            let coarser = level.find_groups(task, &mut coarse, leiden, random, depth)?;
            adopt(&mut labels, &groups, &coarse);
            let Some(coarser) = coarser else { break };
            groups.iter_mut().for_each(|group| *group = coarser[*group as usize]);
        }
        compact(&mut labels)?;
        if labels != before {
            self.move_nodes(task, &mut labels, random)?;
        }
        Ok(labels)
    }

    /// Moves the nodes, and returns the groups to merge next, if there are any.
    fn find_groups(
        &self,
        task: &Task,
        labels: &mut [u32],
        leiden: bool,
        random: &mut SplitMix,
        depth: usize,
    ) -> Result<Option<Vec<u32>>> {
        self.move_nodes(task, labels, random)?;
        if compact(labels)? == labels.len() || depth == MAX_LEVELS {
            return Ok(None);
        }
        let mut groups = if leiden { self.refine(task, labels, random.bits())? } else { buffer::copy(labels)? };
        if 10 * compact(&mut groups)? > 9 * labels.len() {
            groups.copy_from_slice(labels); // so fine a level would gain nothing for its time
        }
        Ok(Some(groups))
    }

    fn merge(&self, task: &Task, groups: &[u32], labels: &[u32]) -> Result<Merged> {
        let members = members(groups)?;
        let labels = buffer::collect((0..members.num_nodes()).map(|group| labels[members.row(group)[0] as usize]))?;
        let volumes =
            members.per_node(task, |group| members.row(group).iter().map(|&node| self.volumes[node as usize]).sum())?;
        Ok(Merged { arcs: self.arcs_between(task, groups, &members)?, volumes, labels })
    }

    fn arcs_between(&self, task: &Task, groups: &[u32], members: &Adjacency) -> Result<Adjacency> {
        let block = ((1 << 15) * groups.len() / (self.arcs.num_arcs() + groups.len())).max(1);
        build_rows(
            &task.silent(),
            members.blocks(block),
            self.arcs.num_arcs().min(members.num_nodes().saturating_pow(2)),
            || Accumulator::new(members.num_nodes()),
            |links, group, writer| {
                for place in members.arcs(group) {
                    self.arcs.prefetch_rows(&members.neighbors, place);
                    links.add_row(self.arcs, members.neighbors[place] as usize, |neighbor| groups[neighbor]);
                }
                links.take(group as u32);
                writer.extend(links.drain())
            },
        )
    }
}

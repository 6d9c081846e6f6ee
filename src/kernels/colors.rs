//! Weisfeiler-Lehman colours as 64-bit hashes, which mean the same in every graph and on every machine.
//!
//! A new colour mixes the old one with the *sum* of its neighbours' mixed colours, so no list is sorted.
//! Two of U distinct neighbourhoods in one round collide with probability about U^2 / 2^64.

use fearless_simd::dispatch;
use xxhash_rust::xxh3::Xxh3Default;

use super::refinement::{Links, Partition};
use super::{Edge, Labels, labelled_edges};
use crate::Result;
use crate::graph::{Batch, Graph};
use crate::runtime::random::mix;
use crate::runtime::{Task, buffer};

/// Arbitrary constants that keep apart what an edge tells its source, what an arc tells its target, and
/// a node's own colour. Stored vocabularies and hashes depend on them.
const TO_SOURCE: u64 = 0x243f_6a88_85a3_08d3;
const TO_TARGET: u64 = 0x1319_8a2e_0370_7344;
const OWN: u64 = 0xa409_3822_299f_31d0;

/// What an edge is to its source and to its target. These are the same if it is undirected.
pub(super) fn edge_roles(label: u64, directed: bool) -> [u64; 2] {
    [TO_SOURCE, if directed { TO_TARGET } else { TO_SOURCE }].map(|role| mix(label ^ role))
}

/// The colours of one graph, round after round.
pub(super) struct Coloring {
    pub colors: Vec<u64>,
    pub edges: Vec<Edge>,
    roles: Vec<[u64; 2]>,
    sums: Vec<u64>,
}

impl Coloring {
    pub fn new(graph: &Graph, labels: Labels) -> Result<Self> {
        let edges = labelled_edges(graph, labels)?;
        let roles = buffer::collect(edges.iter().map(|edge| edge_roles(edge.label, graph.is_directed())))?;
        Ok(Self { colors: buffer::copy(labels.nodes)?, edges, roles, sums: buffer::zeroed(graph.num_nodes())? })
    }

    pub fn advance(&mut self, task: &Task) -> Result<()> {
        let (colors, sums) = (&mut self.colors[..], &mut self.sums[..]);
        dispatch!(task.simd, _ => {
            // Labels may be small integers, which must be spread before they meet a role.
            colors.iter_mut().for_each(|color| *color = mix(*color ^ OWN));
            for (edge, [to_source, to_target]) in self.edges.iter().zip(&self.roles) {
                let (source, target) = (edge.source as usize, edge.target as usize);
                sums[source] = sums[source].wrapping_add(mix(colors[target] ^ to_source));
                sums[target] = sums[target].wrapping_add(mix(colors[source] ^ to_target));
            }
            colors.iter_mut().zip(sums).for_each(|(color, sum)| *color = mix(color.wrapping_add(std::mem::take(sum))));
        });
        task.check()
    }
}

/// The colours of every node in rounds 1 to `rounds`, one round after another.
pub fn colors_by_round(task: &Task, batch: Batch, labels: Labels, rounds: usize) -> Result<Vec<u64>> {
    batch.stack(task, "colours", rounds, |task, index, graph| {
        let mut coloring = Coloring::new(graph, labels.of(batch, index))?;
        let mut colors = buffer::with_capacity(rounds * graph.num_nodes())?;
        for _ in 0..rounds {
            coloring.advance(task)?;
            colors.extend_from_slice(&coloring.colors);
        }
        Ok(colors)
    })
}

/// A key for each node that does not depend on the order of the nodes: its hashed colour after `rounds`,
/// or else its cell in the stable partition.
pub fn node_colors(task: &Task, graph: &Graph, labels: Labels, rounds: Option<usize>) -> Result<Vec<u64>> {
    let Some(rounds) = rounds else {
        let links = Links::new(graph, labels)?;
        let partition = Partition::stable(task, &links, labels.nodes)?;
        return buffer::collect((0..graph.num_nodes()).map(|node| partition.cell_of(node) as u64));
    };
    let mut coloring = Coloring::new(graph, labels)?;
    task.stage("colours", rounds);
    for _ in 0..rounds {
        coloring.advance(task)?;
        task.advance(1);
    }
    Ok(coloring.colors)
}

/// A hash of the multiset of colours. Graphs that refinement cannot tell apart share it.
pub fn color_hash(task: &Task, graph: &Graph, labels: Labels, rounds: Option<usize>) -> Result<u128> {
    let mut colors = node_colors(task, graph, labels, rounds)?;
    if rounds.is_none() {
        // A cell's number says nothing by itself, so add its label and how it links to the other cells.
        colors.iter_mut().zip(labels.nodes).for_each(|(cell, &label)| *cell = mix(*cell ^ OWN).wrapping_add(label));
        colors = node_colors(task, graph, Labels { nodes: &colors, ..labels }, Some(1))?;
    }
    task.sort(&mut colors)?;
    let mut hasher = Xxh3Default::new();
    colors.iter().for_each(|color| hasher.update(&color.to_le_bytes()));
    Ok(hasher.digest128())
}

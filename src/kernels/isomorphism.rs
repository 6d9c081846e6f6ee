//! Exact isomorphism, by singling out nodes and refining (McKay 1981), with an explicit stack.
//!
//! Nodes that refinement alone pins down are matched first. What is left falls into components, which
//! are matched one by one, so that many like parts do not multiply the search. Every mapping is checked
//! edge by edge. The time is near linear on most graphs, and exponential on some made to be hard.

use std::collections::HashMap;
use std::ops::Range;

use super::Labels;
use super::refinement::{Links, Partition, Trace};
use crate::Result;
use crate::graph::{Adjacency, Graph, NO_NODE};
use crate::runtime::random::mix;
use crate::runtime::{Task, buffer};

/// The image in the second graph of each node of the first, if there is a mapping that keeps edges and labels.
pub fn isomorphism(task: &Task, graphs: [(&Graph, Labels); 2]) -> Result<Option<Vec<u32>>> {
    task.stage("isomorphism", 0);
    let num_nodes = graphs[0].0.num_nodes();
    if (num_nodes, graphs[0].0.num_edges()) != (graphs[1].0.num_nodes(), graphs[1].0.num_edges()) {
        return Ok(None);
    }
    let sides = task.map(graphs.iter(), |&(graph, labels)| {
        let links = Links::new(graph, labels)?;
        let partition = Partition::stable(task, &links, labels.nodes)?;
        Ok((open_components(&links, &partition, graph.is_directed())?, links, partition))
    })?;
    let [(left_parts, left_links, left), (right_parts, right_links, right)] = &sides[..] else {
        unreachable!("two graphs")
    };
    let mut image = buffer::zeroed::<u32>(num_nodes)?;
    for (&node, &other) in left.order.iter().zip(&right.order) {
        let (node_index, other_index) = (node as usize, other as usize);
        if (left.cell_of(node_index), graphs[0].1.nodes[node_index])
            != (right.cell_of(other_index), graphs[1].1.nodes[other_index])
        {
            return Ok(None);
        }
        image[node_index] = other;
    }

    let mut unmatched: HashMap<u64, Vec<&Component>> = HashMap::new();
    right_parts.iter().rev().for_each(|part| unmatched.entry(part.summary).or_default().push(part));
    for part in left_parts {
        let candidates = unmatched.entry(part.summary).or_default();
        let (path, mut found) = (SearchPath::new(task, part)?, None);
        for (index, candidate) in candidates.iter().enumerate().rev() {
            if let Some(local) = path.follow(task, part, candidate)? {
                part.nodes
                    .iter()
                    .zip(local)
                    .for_each(|(&node, place)| image[node as usize] = candidate.nodes[place as usize]);
                found = Some(index);
                break;
            }
        }
        let Some(index) = found else { return Ok(None) };
        candidates.swap_remove(index);
    }
    let checked =
        task.map(left_links.rows.sweep_blocks(), |nodes| Ok(keeps_links(left_links, right_links, &image, nodes)))?;
    Ok(checked.iter().all(|&is_kept| is_kept).then_some(image))
}

fn keeps_links(left: &Links, right: &Links, image: &[u32], mut nodes: Range<usize>) -> bool {
    let (mut mapped, mut actual) = (Vec::new(), Vec::new());
    nodes.all(|node| {
        let other = image[node];
        mapped.splice(.., left.of(node).map(|(far, role)| (image[far as usize], role)));
        actual.splice(.., right.of(other as usize));
        mapped.sort_unstable();
        actual.sort_unstable();
        mapped == actual
    })
}

/// Nodes that share their cells with others, and whose relations to all the rest follow from the cells.
struct Component {
    nodes: Vec<u32>,
    links: Links,
    /// The nodes' cells in the whole graph.
    colors: Vec<u64>,
    /// Equal for components that may match.
    summary: u64,
}

/// Calls `tie` on the nodes whose relation to `node` does not follow from their two cells: its neighbours
/// or, in a cell that it mostly links to in an undirected graph, the others.
fn for_each_tie(
    links: &Links,
    partition: &Partition,
    directed: bool,
    node: u32,
    mut tie: impl FnMut(u32) -> Result<()>,
) -> Result<()> {
    let own_cell = partition.cell_of(node as usize);
    let mut around =
        buffer::collect(links.of(node as usize).map(|(far, role)| ((partition.cell_of(far as usize), role), far)))?;
    around.sort_unstable();
    around.chunk_by(|a, b| a.0 == b.0).try_for_each(|alike| {
        let (cell, _) = alike[0].0;
        let members = partition.members(cell);
        if !directed && 2 * alike.len() > members.len() - usize::from(cell == own_cell) {
            members
                .iter()
                .filter(|far| alike.binary_search_by_key(far, |link| &link.1).is_err())
                .try_for_each(|&far| tie(far))
        } else {
            alike.iter().try_for_each(|link| tie(link.1))
        }
    })
}

fn open_components(links: &Links, partition: &Partition, directed: bool) -> Result<Vec<Component>> {
    let is_open = |node: u32| partition.members(partition.cell_of(node as usize)).len() > 1;
    // Each node's root, and its place in that component.
    let mut places = buffer::filled(partition.order.len(), (NO_NODE, 0))?;
    let mut components = Vec::new();
    for root in (0..places.len() as u32).filter(|&node| is_open(node)) {
        if places[root as usize].0 != NO_NODE {
            continue;
        }
        places[root as usize] = (root, 0);
        let (mut nodes, mut expanded) = (vec![root], 0);
        while let Some(&node) = nodes.get(expanded) {
            expanded += 1;
            for_each_tie(links, partition, directed, node, |far| {
                if places[far as usize].0 == NO_NODE && is_open(far) {
                    places[far as usize] = (root, nodes.len() as u32);
                    buffer::push(&mut nodes, far)?;
                }
                Ok(())
            })?;
        }
        let (mut offsets, mut neighbors, mut roles) = (vec![0], Vec::new(), Vec::new());
        for &node in &nodes {
            for (far, role) in links.of(node as usize).filter(|&(far, _)| places[far as usize].0 == root) {
                buffer::push(&mut neighbors, places[far as usize].1)?;
                buffer::push(&mut roles, role)?;
            }
            buffer::push(&mut offsets, neighbors.len())?;
        }
        let colors = buffer::collect(nodes.iter().map(|&node| partition.cell_of(node as usize) as u64))?;
        let summary = colors.iter().fold(0_u64, |sum, &color| sum.wrapping_add(mix(color + 1)));
        let links = Links { rows: Adjacency { offsets, neighbors, weights: None }, roles };
        buffer::push(&mut components, Component { nodes, links, colors, summary })?;
    }
    Ok(components)
}

/// One way to single out nodes of a component until every cell is a single node.
struct SearchPath {
    /// For each step, the cell that a node was taken from, and where the step's trace ends.
    steps: Vec<(usize, usize)>,
    trace: Vec<u64>,
    order: Vec<u32>,
}

/// A step of the search in the other component.
struct Choice {
    checkpoint: usize,
    first_tried: u32,
    /// Listed only once the first has failed, since it nearly always succeeds.
    others: Option<Vec<u32>>,
}

impl SearchPath {
    fn new(task: &Task, part: &Component) -> Result<Self> {
        let mut partition = Partition::stable(task, &part.links, &part.colors)?;
        let (mut steps, mut trace, mut cell) = (Vec::new(), Vec::new(), 0);
        while let Some(open) = partition.next_open_cell(cell) {
            cell = open;
            partition.single_out(task, &part.links, partition.members(cell)[0], Trace::Record(&mut trace))?;
            buffer::push(&mut steps, (cell, trace.len()))?;
        }
        Ok(Self { steps, trace, order: partition.order })
    }

    /// Searches `other` for choices that leave the same trace, and returns the mapping that they give.
    fn follow(&self, task: &Task, part: &Component, other: &Component) -> Result<Option<Vec<u32>>> {
        if other.nodes.len() != part.nodes.len() {
            return Ok(None);
        }
        let mut partition = Partition::stable(task, &other.links, &other.colors)?;
        let mut choices: Vec<Choice> = buffer::with_capacity(self.steps.len())?;
        let mut is_on_track = true;
        loop {
            let node = if !is_on_track {
                let Some(choice) = choices.last_mut() else { return Ok(None) };
                partition.undo(choice.checkpoint);
                let alike = partition.members(partition.cell_of(choice.first_tried as usize));
                let others = choice
                    .others
                    .get_or_insert_with(|| alike.iter().copied().filter(|&node| node != choice.first_tried).collect());
                let Some(node) = others.pop() else {
                    choices.pop();
                    continue;
                };
                node
            } else if let Some(&(cell, _)) = self.steps.get(choices.len()) {
                let first_tried = partition.order[cell];
                choices.push(Choice { checkpoint: partition.checkpoint(), first_tried, others: None });
                first_tried
            } else {
                let mut image = buffer::zeroed::<u32>(self.order.len())?;
                self.order.iter().zip(&partition.order).for_each(|(&node, &other)| image[node as usize] = other);
                let keeps_colors =
                    image.iter().zip(&part.colors).all(|(&node, &color)| other.colors[node as usize] == color);
                if keeps_colors && keeps_links(&part.links, &other.links, &image, 0..image.len()) {
                    return Ok(Some(image));
                }
                is_on_track = false;
                continue;
            };
            let depth = choices.len() - 1;
            let expected = &self.trace[if depth == 0 { 0 } else { self.steps[depth - 1].1 }..self.steps[depth].1];
            is_on_track = partition.single_out(task, &other.links, node, Trace::Expect(expected))?;
        }
    }
}

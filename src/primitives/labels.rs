//! Renumbering and grouping a label for each node.

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::buffer;

/// Renumbers labels below `labels.len()` so that 0 is the most frequent; ties go to the one seen first.
pub fn number_by_size(mut labels: Vec<u32>) -> Result<Vec<u32>> {
    let mut sizes = buffer::zeroed::<u32>(labels.len())?;
    let mut distinct = Vec::new();
    for (first_node, &label) in (0_u32..).zip(&labels) {
        if sizes[label as usize] == 0 {
            buffer::push(&mut distinct, (label, first_node))?;
        }
        sizes[label as usize] += 1;
    }
    distinct.sort_unstable_by_key(|&(label, first_node)| (u32::MAX - sizes[label as usize], first_node));
    let mut numbers = sizes;
    for (number, (label, _)) in (0..).zip(distinct) {
        numbers[label as usize] = number;
    }
    for label in &mut labels {
        *label = numbers[*label as usize];
    }
    Ok(labels)
}

/// Nodes grouped by a label: row `label` of the result lists its nodes, ascending.
pub fn members(labels: &[u32]) -> Result<Adjacency> {
    let mut sizes = buffer::zeroed::<usize>(labels.iter().max().map_or(0, |&last| last as usize + 1))?;
    for &label in labels {
        sizes[label as usize] += 1;
    }
    let mut groups = Adjacency::with_degrees(sizes.iter().copied(), false)?;
    for (node, &label) in (0..).zip(labels) {
        groups.neighbors[groups.offsets[label as usize + 1] - sizes[label as usize]] = node;
        sizes[label as usize] -= 1;
    }
    Ok(groups)
}

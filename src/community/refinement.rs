//! Leiden's refinement: within each community, nodes that are still alone join the best neighbouring group.
//!
//! Groups only grow along edges, so each is connected. Communities are independent, and each is refined by
//! one thread in an order of its own.

use super::Level;
use crate::Result;
use crate::primitives::accumulator::Accumulator;
use crate::primitives::labels::members;
use crate::runtime::random::SplitMix;
use crate::runtime::{Task, buffer, split_at_ends};

impl Level<'_> {
    /// A group for each node, within its community in `labels`.
    pub(super) fn refine(&self, task: &Task, labels: &[u32], seed: u64) -> Result<Vec<u32>> {
        let communities = members(labels)?;
        // A node's place in the list of all members tells its community too.
        let mut places = buffer::zeroed::<u32>(labels.len())?;
        (0..).zip(&communities.neighbors).for_each(|(place, &node)| places[node as usize] = place);
        let largest = (0..communities.num_nodes()).map(|community| communities.degree(community)).max().unwrap_or(0);
        let mut groups = buffer::zeroed::<u32>(labels.len())?;
        let blocks = communities.blocks(1 << 10);
        let shares = split_at_ends(&mut groups, blocks.clone().map(|block| communities.offsets[block.end]));
        task.for_each_with(
            blocks.zip(shares),
            || Accumulator::new(largest + 1),
            |links, (block, mut share)| {
                for community in block {
                    let (nodes, first) = (communities.row(community), communities.offsets[community] as u32);
                    let groups = share.split_off_mut(..nodes.len()).expect("one for each member");
                    let mut order = buffer::collect(0..nodes.len() as u32)?;
                    groups.copy_from_slice(&order);
                    SplitMix::new(seed, community as u64).shuffle(&mut order);
                    let visited = buffer::collect(order.iter().map(|&member| nodes[member as usize]))?;
                    let mut volumes = buffer::collect(nodes.iter().map(|&node| self.volumes[node as usize]))?;
                    let mut is_joined = buffer::zeroed::<bool>(nodes.len())?;
                    for (step, member) in order.into_iter().map(|member| member as usize).enumerate() {
                        self.arcs.prefetch_rows(&visited, step);
                        if is_joined[member] {
                            continue;
                        }
                        task.check()?;
                        let (volume, outside) = (volumes[member], largest as u32);
                        links.add_row(self.arcs, nodes[member] as usize, |neighbor| {
                            let place = places[neighbor].wrapping_sub(first) as usize;
                            let group = groups[place.min(groups.len() - 1)];
                            if place < groups.len() { group } else { outside }
                        });
                        links.take(outside);
                        let scores = links.drain().map(|(group, weight)| {
                            (weight - volume * self.expectation * volumes[group as usize], group)
                        });
                        let (_, group) =
                            scores.fold((0.0, outside), |best, next| if next.0 > best.0 { next } else { best });
                        if group != outside {
                            (groups[member], is_joined[group as usize]) = (group, true);
                            volumes[group as usize] += volume;
                        }
                    }
                    groups.iter_mut().for_each(|group| *group += first);
                }
                Ok(())
            },
        )?;
        places.iter_mut().for_each(|place| *place = groups[*place as usize]);
        Ok(places)
    }
}

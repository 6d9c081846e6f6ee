//! Moves each node to the neighbouring community that raises the modularity most, sweep after sweep.
//!
//! A sweep goes in batches. The nodes of a batch choose side by side from the state as it stood, and
//! their moves are then checked against the current volumes and made in order. After the first sweep,
//! only nodes next to a move are looked at again (Sahu 2023).

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Level;
use crate::Result;
use crate::primitives::accumulator::Accumulator;
use crate::runtime::random::SplitMix;
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer};

const BATCHES: usize = 16;
const MAX_SWEEPS: usize = 24;
/// Up to this many nodes and arcs, nodes move one at a time, in a random order, until none does.
const SEQUENTIAL_SIZE: usize = 1 << 15;
/// The labels of more nodes than this do not stay in the cache.
const CACHED_NODES: usize = 1 << 19;
/// On larger levels, a sweep that adds less modularity than this is the last.
const LEAST_GAIN: f64 = 1e-3;

#[derive(Clone, Copy)]
struct Move {
    node: u32,
    community: u32,
    /// The node's weight to that community, less its weight to its own.
    weight_gain: f64,
}

struct State<'a> {
    level: &'a Level<'a>,
    labels: &'a mut [u32],
    volumes: Vec<f64>,
    sizes: Vec<u32>,
}

impl State<'_> {
    #[inline(always)]
    fn best_move(&self, node: u32, links: &mut Accumulator, is_unsettled: &[AtomicBool]) -> Option<Move> {
        let (level, labels, index) = (self.level, &*self.labels, node as usize);
        let (own, cost) = (labels[index], level.volumes[index] * level.expectation);
        links.add_row(level.arcs, index, |neighbor| labels[neighbor]);
        let own_weight = links.take(own);
        let mut best = (own_weight - cost * (self.volumes[own as usize] - level.volumes[index]), own, own_weight);
        for (community, weight) in links.drain() {
            // Volumes only lower a score, so most need not be read.
            if weight > best.0 {
                let score = weight - cost * self.volumes[community as usize];
                best = if score > best.0 { (score, community, weight) } else { best };
            }
        }
        (best.1 != own).then(|| {
            is_unsettled[index].store(true, Relaxed);
            for &neighbor in level.arcs.row(index).iter().filter(|&&neighbor| labels[neighbor as usize] != best.1) {
                is_unsettled[neighbor as usize].store(true, Relaxed);
            }
            Move { node, community: best.1, weight_gain: best.2 - own_weight }
        })
    }

    /// Starts loading the labels around a node that comes soon, and the totals that go with those of the next.
    #[inline(always)]
    fn prefetch(&self, nodes: &[u32], place: usize, links: &Accumulator) {
        if let Some(&[next, _, soon]) = nodes.get(place + 1..place + 4) {
            let some_neighbors =
                |node: u32| self.level.arcs.row(node as usize).iter().take(64).map(|&far| far as usize);
            some_neighbors(soon).for_each(|neighbor| prefetch(self.labels, neighbor));
            for label in some_neighbors(next).map(|neighbor| self.labels[neighbor]) {
                links.prefetch(label);
                prefetch(&self.volumes, label as usize);
            }
        }
    }

    /// Makes a move if it still pays, and returns its gain.
    fn make(&mut self, Move { node, community, weight_gain }: Move) -> f64 {
        let (old, new, volume) =
            (self.labels[node as usize] as usize, community as usize, self.level.volumes[node as usize]);
        let gain = weight_gain - volume * self.level.expectation * (self.volumes[new] - self.volumes[old] + volume);
        // Two lone nodes that chose each other must not just change places.
        if gain <= 1e-12 * volume || self.sizes[new] == 0 {
            return 0.0;
        }
        self.labels[node as usize] = community;
        (self.volumes[old], self.volumes[new]) = (self.volumes[old] - volume, self.volumes[new] + volume);
        (self.sizes[old], self.sizes[new]) = (self.sizes[old] - 1, self.sizes[new] + 1);
        gain
    }
}

/// Each run of `BATCHES` consecutive nodes, which are often neighbours, is dealt out over the batches.
fn deal(num_nodes: usize, random: &mut SplitMix) -> Result<Vec<Vec<u32>>> {
    let mut batches =
        (0..BATCHES).map(|_| buffer::with_capacity(num_nodes / BATCHES + 1)).collect::<Result<Vec<_>>>()?;
    let mut shift = 0;
    for node in 0..num_nodes {
        if node % BATCHES == 0 {
            shift = random.below(BATCHES);
        }
        batches[(7 * node + shift) % BATCHES].push(node as u32);
    }
    Ok(batches)
}

impl Level<'_> {
    /// Labels are below the number of nodes.
    pub(super) fn move_nodes(&self, task: &Task, labels: &mut [u32], random: &mut SplitMix) -> Result<()> {
        let num_nodes = labels.len();
        let (mut volumes, mut sizes) = (buffer::zeroed::<f64>(num_nodes)?, buffer::zeroed::<u32>(num_nodes)?);
        for (&label, volume) in labels.iter().zip(self.volumes) {
            volumes[label as usize] += volume;
            sizes[label as usize] += 1;
        }
        let mut state = State { level: self, labels, volumes, sizes };
        let is_sequential = num_nodes + self.arcs.num_arcs() <= SEQUENTIAL_SIZE;
        let mut batches = deal(num_nodes, random)?;
        if is_sequential {
            batches = vec![batches.concat()];
            random.shuffle(&mut batches[0]);
        }
        let mut active = batches.clone();
        let mut is_unsettled = buffer::zeroed::<AtomicBool>(num_nodes)?;
        let spare_links = Mutex::new(Vec::new());
        let take_links = || spare_links.lock().unwrap().pop().map_or_else(|| Accumulator::new(num_nodes), Ok);
        let chunk = ((1 << 13) * num_nodes / (num_nodes + self.arcs.num_arcs() + 1)).max(1);

        for _ in 0..MAX_SWEEPS {
            let mut gain = 0.0;
            for nodes in &active {
                if is_sequential {
                    let mut links = take_links()?;
                    for &node in nodes {
                        gain +=
                            state.best_move(node, &mut links, &is_unsettled).map_or(0.0, |chosen| state.make(chosen));
                    }
                    spare_links.lock().unwrap().push(links);
                    continue;
                }
                let moves = task.map(nodes.chunks(chunk), |nodes| {
                    let mut links = take_links()?;
                    let moves = buffer::collect(nodes.iter().enumerate().filter_map(|(place, &node)| {
                        self.arcs.prefetch_rows(nodes, place);
                        if num_nodes > CACHED_NODES {
                            state.prefetch(nodes, place, &links);
                        }
                        state.best_move(node, &mut links, &is_unsettled)
                    }));
                    spare_links.lock().unwrap().push(links);
                    moves
                })?;
                gain += moves.into_iter().flatten().map(|chosen| state.make(chosen)).sum::<f64>();
            }
            task.advance(1);
            if 2.0 * gain <= if is_sequential { 0.0 } else { LEAST_GAIN * self.total_volume } {
                break;
            }
            for (active, batch) in active.iter_mut().zip(&batches) {
                active.clear();
                active.extend(batch.iter().filter(|&&node| *is_unsettled[node as usize].get_mut()));
            }
            is_unsettled.fill_with(AtomicBool::default);
        }
        task.check()
    }
}

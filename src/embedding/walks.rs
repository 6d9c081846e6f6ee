//! Exact second-order walks by rejection sampling (Yang et al. 2019), in memory linear in the edges.
//!
//! Coming from t to v, neighbour x weighs `w(v, x)` times `1/p` if it is t, 1 if t has an arc to it, and
//! `1/q` otherwise. A trial picks one of three layers that together cover those weights:
//!
//! - the *base* gives every neighbour `1/q`, and rejects what that overstates;
//! - the *return* gives t what it has beyond `1/q`;
//! - the *common* layer gives t's neighbours what they have beyond `1/q`. It proposes from t's row if that
//!   is shorter, so a large q costs nothing at a hub.
//!
//! A step that has been rejected as often as v has neighbours is drawn from their weights directly. Many
//! walkers advance together, so that each one's next read is prefetched while the others are served.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use super::alias::{Alias, fill_aliases};
use super::arc_set::ArcSet;
use crate::Result;
use crate::graph::{Adjacency, Graph, NO_NODE};
use crate::runtime::random::SplitMix;
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer, split_at_ends};

const WALKERS: usize = 64;

#[derive(Debug, Clone, Copy)]
pub struct WalkOptions {
    /// The nodes in a walk; at least 1.
    pub length: usize,
    pub p: f64,
    pub q: f64,
    pub seed: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layer {
    Base,
    Return,
    CommonFromHere,
    CommonFromPrevious,
}

#[derive(Clone, Copy)]
struct Walker {
    random: SplitMix,
    /// Where its next node goes in the output, and where its row ends.
    slot: usize,
    end: usize,
    /// `NO_NODE` before the first step, and in a first-order walk.
    previous: u32,
    here: u32,
    return_weight: f64,
    rejections: usize,
    layer: Layer,
    arc: usize,
    candidate: u32,
}

pub struct Stepper<'a> {
    arcs: &'a Adjacency,
    directed: bool,
    options: WalkOptions,
    /// Both are empty without weights: an alias for each arc, and each node's total and largest weight.
    aliases: Vec<Alias>,
    row_weights: Vec<[f64; 2]>,
    /// Absent if q is 1.
    arc_set: Option<ArcSet<'a>>,
    /// The factors for t, for its neighbours and for the rest, scaled so that the largest is 1.
    biases: [f64; 3],
    is_first_order: bool,
}

impl<'a> Stepper<'a> {
    pub fn new(task: &Task, graph: &'a Graph, options: WalkOptions) -> Result<Self> {
        let arcs = graph.outgoing();
        let (mut aliases, mut row_weights) = (Vec::new(), Vec::new());
        if let Some(weights) = &arcs.weights {
            aliases = buffer::zeroed(arcs.num_arcs())?;
            let shares = split_at_ends(&mut aliases, arcs.sweep_blocks().map(|nodes| arcs.offsets[nodes.end]));
            task.for_each(arcs.sweep_blocks().zip(shares), |(mut nodes, mut table)| {
                nodes.try_for_each(|node| {
                    fill_aliases(
                        &weights[arcs.arcs(node)],
                        table.split_off_mut(..arcs.degree(node)).expect("one for each arc"),
                    )
                })
            })?;
            row_weights = arcs.per_node(task, |node| {
                [arcs.strength(node), weights[arcs.arcs(node)].iter().copied().fold(0.0, f64::max)]
            })?;
        }
        let is_one = |value: f64| (value - 1.0).abs() == 0.0;
        let arc_set = (!is_one(options.q)).then(|| ArcSet::new(task, arcs)).transpose()?;
        let least = options.p.min(options.q).min(1.0);
        let biases = [least / options.p, least, least / options.q];
        let is_first_order = is_one(options.p) && is_one(options.q);
        Ok(Self { arcs, directed: graph.is_directed(), options, aliases, row_weights, arc_set, biases, is_first_order })
    }

    /// Fills `output` with walks from `start(0)`, `start(1)`, ..., which are numbered from `first_walk`. A
    /// walk depends only on its number and its start. After a dead end it holds `NO_NODE`.
    pub fn fill(
        &self,
        task: &Task,
        first_walk: usize,
        start: impl Fn(usize) -> u32 + Sync,
        output: &mut [u32],
    ) -> Result<()> {
        let length = self.options.length;
        task.for_each(output.chunks_mut(WALKERS * length).enumerate(), |(chunk, output)| {
            output.fill(NO_NODE);
            let new_walker = |row: usize| {
                let (walk, slot) = (chunk * WALKERS + row, row * length);
                let (here, random) = (start(walk), SplitMix::new(self.options.seed, (first_walk + walk) as u64));
                let (previous, layer) = (NO_NODE, Layer::Base);
                Walker {
                    random,
                    slot: slot + 1,
                    end: slot + length,
                    previous,
                    here,
                    return_weight: 0.0,
                    rejections: 0,
                    layer,
                    arc: 0,
                    candidate: 0,
                }
            };
            let mut walkers: Vec<Walker> = (0..output.len() / length).map(new_walker).collect();
            walkers.iter().for_each(|walker| output[walker.slot - 1] = walker.here);
            task.advance(walkers.len());
            dispatch!(task.simd, simd => self.advance_all(simd, task, &mut walkers, output))
        })
    }

    #[inline(always)]
    fn advance_all<S: Simd>(&self, simd: S, task: &Task, mut walkers: &mut [Walker], output: &mut [u32]) -> Result<()> {
        while !walkers.is_empty() {
            task.check()?;
            let mut index = 0;
            while let Some(walker) = walkers.get_mut(index) {
                if walker.slot == walker.end || self.arcs.degree(walker.here as usize) == 0 {
                    walkers.swap(index, walkers.len() - 1);
                    walkers.split_off_last_mut();
                } else {
                    self.propose(walker);
                    index += 1;
                }
            }
            for walker in &mut *walkers {
                self.read_candidate(walker);
            }
            for walker in &mut *walkers {
                let is_accepted = self.is_first_order || walker.previous == NO_NODE || self.accepts(simd, walker);
                if !is_accepted {
                    walker.rejections += 1;
                    if walker.rejections < 4 + self.arcs.degree(walker.here as usize) {
                        continue;
                    }
                    self.draw_directly(simd, walker);
                }
                output[walker.slot] = walker.candidate;
                if !self.is_first_order {
                    self.remember(walker);
                }
                (walker.here, walker.slot, walker.rejections) = (walker.candidate, walker.slot + 1, 0);
            }
        }
        Ok(())
    }

    /// Picks a layer and a slot in a row.
    #[inline(always)]
    fn propose(&self, walker: &mut Walker) {
        let ([back, common, far], here) = (self.biases, walker.here as usize);
        walker.layer = Layer::Base;
        if walker.previous != NO_NODE && (back > far || common > far) {
            let [total, largest] = self.row_weights.get(here).copied().unwrap_or([self.arcs.degree(here) as f64, 1.0]);
            let from_previous = self.arcs.degree(walker.previous as usize) as f64 * largest;
            let (base, returning) = (far * total, (back - far).max(0.0) * walker.return_weight);
            let shared = (common - far).max(0.0) * total.min(from_previous);
            let drawn = walker.random.unit() * (base + returning + shared);
            walker.layer = match drawn {
                _ if drawn < returning => Layer::Return,
                _ if drawn >= returning + shared => Layer::Base,
                _ if from_previous < total => Layer::CommonFromPrevious,
                _ => Layer::CommonFromHere,
            };
        }
        let row =
            self.arcs.arcs(if walker.layer == Layer::CommonFromPrevious { walker.previous as usize } else { here });
        walker.arc = row.start + walker.random.below(row.len());
        prefetch(&self.arcs.neighbors, walker.arc);
        if !self.aliases.is_empty() {
            prefetch(&self.aliases, walker.arc);
        }
    }

    #[inline(always)]
    fn read_candidate(&self, walker: &mut Walker) {
        if !self.aliases.is_empty() && walker.layer != Layer::CommonFromPrevious {
            let first = self.arcs.offsets[walker.here as usize];
            walker.arc = first + self.aliases[walker.arc].choose(walker.arc - first, walker.random.unit());
        }
        walker.candidate =
            if walker.layer == Layer::Return { walker.previous } else { self.arcs.neighbors[walker.arc] };
        prefetch(&self.arcs.offsets, walker.candidate as usize);
        if let Some(arc_set) = self.arc_set.as_ref().filter(|_| walker.previous != NO_NODE) {
            let source = if walker.layer == Layer::CommonFromPrevious { walker.here } else { walker.previous };
            arc_set.prefetch(source as usize, walker.candidate);
        }
    }

    #[inline(always)]
    fn has_arc<S: Simd>(&self, simd: S, source: u32, target: u32) -> bool {
        let Some(arc_set) = &self.arc_set else { return false };
        arc_set.contains(simd, source as usize, target)
    }

    #[inline(always)]
    fn bias<S: Simd>(&self, simd: S, previous: u32, candidate: u32) -> f64 {
        self.biases[if candidate == previous { 0 } else { 2 - usize::from(self.has_arc(simd, previous, candidate)) }]
    }

    fn find_arc(&self, source: u32, target: u32) -> Option<usize> {
        Some(self.arcs.offsets[source as usize] + self.arcs.row(source as usize).binary_search(&target).ok()?)
    }

    #[inline(always)]
    fn accepts<S: Simd>(&self, simd: S, walker: &mut Walker) -> bool {
        let Walker { previous, here, candidate, .. } = *walker;
        match walker.layer {
            Layer::Base => walker.random.unit() * self.biases[2] < self.bias(simd, previous, candidate),
            Layer::Return => true,
            Layer::CommonFromHere => self.has_arc(simd, previous, candidate),
            Layer::CommonFromPrevious if self.aliases.is_empty() => self.has_arc(simd, here, candidate),
            Layer::CommonFromPrevious => self.find_arc(here, candidate).is_some_and(|arc| {
                walker.arc = arc;
                walker.random.unit() * self.row_weights[here as usize][1] < self.arcs.weight(arc)
            }),
        }
    }

    #[inline(always)]
    fn draw_directly<S: Simd>(&self, simd: S, walker: &mut Walker) {
        let mut total = 0.0;
        for arc in self.arcs.arcs(walker.here as usize) {
            let mass = self.arcs.weight(arc) * self.bias(simd, walker.previous, self.arcs.neighbors[arc]);
            total += mass;
            // Each arc takes over with its share of the mass so far.
            if walker.random.unit() * total <= mass {
                walker.arc = arc;
            }
        }
        (walker.layer, walker.candidate) = (Layer::Base, self.arcs.neighbors[walker.arc]);
    }

    /// Notes where the walker is leaving, and the weight of the way back if the return layer needs it.
    #[inline(always)]
    fn remember(&self, walker: &mut Walker) {
        walker.previous = walker.here;
        if self.biases[0] <= self.biases[2] {
            return;
        }
        if self.directed {
            walker.return_weight =
                self.find_arc(walker.candidate, walker.here).map_or(0.0, |arc| self.arcs.weight(arc));
        } else if walker.layer != Layer::Return {
            walker.return_weight = self.arcs.weight(walker.arc);
        }
    }
}

/// A row of `length` nodes for each of the walks with these `numbers`, which start from each of `starts` in turn.
pub fn random_walks(
    task: &Task,
    graph: &Graph,
    starts: &[u32],
    numbers: Range<usize>,
    options: WalkOptions,
) -> Result<Vec<u32>> {
    let (first, num_walks) = (numbers.start, numbers.len());
    let mut walks = buffer::zeroed(num_walks.saturating_mul(options.length))
        .map_err(|error| error.or_instead("pass fewer starts at a time"))?;
    task.stage("walks", num_walks);
    Stepper::new(task, graph, options)?.fill(task, first, |walk| starts[walk % starts.len()], &mut walks)?;
    Ok(walks)
}

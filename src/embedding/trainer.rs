//! Skip-gram training that is parallel and yet gives the same bits at any thread count.
//!
//! Training goes in rounds. Each walk of a round trains against the model as the round found it, and
//! their changes are then added in the order of the walks. Changes that were made blind to each other
//! overshoot where many touch one row, so rounds are sized by the graph, and such a row's sum is damped.
//! Walks are made a few thousand at a time, and no corpus is kept.

use fearless_simd::dispatch;

use super::alias::{Alias, fill_aliases};
use super::shard::Shard;
use super::walks::{Stepper, WalkOptions};
use super::window::{LINE, Line, add_multiple};
use crate::graph::Graph;
use crate::runtime::random::SplitMix;
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

/// The learning rate falls linearly between these, as in word2vec.
const RATES: [f32; 2] = [0.025, 0.0001];
/// A round has one walk for each of this many nodes per node of a walk, and at most `MAX_ROUND`.
const ROUND_SPARSITY: usize = 4;
const MAX_ROUND: usize = 128;
/// About how much of the way to its optimum one pair moves a row, per unit of learning rate.
const CURVATURE: f32 = 0.1;
const NODES_OF_WALKS_AT_A_TIME: usize = 1 << 18;

#[derive(Debug, Clone, Copy)]
pub struct Training {
    pub dimensions: usize,
    /// The walks from each node, over all epochs.
    pub passes: usize,
    pub window: usize,
    pub negatives: usize,
}

/// Every node's input and output vector. Nodes are dealt into parts, so that threads can merge side by side.
pub struct Model {
    /// The lines in a row.
    pub width: usize,
    part_bits: u32,
    parts: Vec<Part>,
}

struct Part {
    rows: Vec<Line>,
    /// For each row, how far the round's walks moved it together, as a share of the way to its optimum.
    loads: Vec<f32>,
}

/// The part and the place within it of the row with this key.
#[inline(always)]
fn locate(key: u32, part_bits: u32) -> (usize, usize) {
    let node = key as usize >> 1;
    (node & ((1 << part_bits) - 1), (node >> part_bits) << 1 | key as usize & 1)
}

impl Model {
    pub fn input_key(node: u32) -> u32 {
        2 * node
    }

    pub fn output_key(node: u32) -> u32 {
        2 * node + 1
    }

    /// Output vectors start at zero, and input vectors small and random, unless `initial` has one.
    fn new(
        task: &Task,
        num_nodes: usize,
        dimensions: usize,
        seed: u64,
        (known, vectors): (&[u32], &[f32]),
    ) -> Result<Self> {
        let (width, part_bits) = (dimensions.div_ceil(LINE), task.threads().next_power_of_two().ilog2());
        buffer::require::<[Line; 3]>(num_nodes * width).map_err(|error| error.or_instead("use fewer dimensions"))?;
        let parts = task.map(0..1_usize << part_bits, |part| {
            let nodes = (part..num_nodes).step_by(1 << part_bits);
            let (mut rows, loads) =
                (buffer::zeroed::<Line>(2 * nodes.len() * width)?, buffer::zeroed(2 * nodes.len())?);
            for (node, both) in nodes.zip(rows.chunks_mut(2 * width)) {
                task.check()?;
                let mut random = SplitMix::new(seed, node as u64);
                bytemuck::cast_slice_mut(both)[..dimensions]
                    .fill_with(|| (2.0 * random.unit() - 1.0) as f32 / dimensions as f32);
            }
            Ok(Part { rows, loads })
        })?;
        let mut model = Self { width, part_bits, parts };
        for (&node, vector) in known.iter().zip(vectors.chunks_exact(dimensions)) {
            let (part, place) = locate(Self::input_key(node), part_bits);
            bytemuck::cast_slice_mut(&mut model.parts[part].rows[place * width..])[..dimensions]
                .copy_from_slice(vector);
        }
        Ok(model)
    }

    #[inline(always)]
    pub fn row(&self, key: u32) -> &[Line] {
        let (part, place) = locate(key, self.part_bits);
        &self.parts[part].rows[place * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u32) {
        let row = self.row(key);
        (0..row.len()).for_each(|line| prefetch(row, line));
    }

    fn merge(&mut self, task: &Task, shards: &[Shard], rate: f32) -> Result<()> {
        let (width, part_bits) = (self.width, self.part_bits);
        task.for_each(self.parts.iter_mut().enumerate(), |(own_part, Part { rows, loads })| {
            let mut changes =
                buffer::filled(shards.iter().map(|shard| shard.keys.len()).sum::<usize>() + 1, (0, 0.0, &[][..]))?;
            let mut len = 0;
            for shard in shards {
                for ((&key, &pairs), change) in shard.keys.iter().zip(&shard.pairs).zip(shard.rows.chunks_exact(width))
                {
                    let (part, place) = locate(key, part_bits);
                    changes[len] = (place, (CURVATURE * rate * pairs as f32).min(1.0), change);
                    len += usize::from(part == own_part);
                }
            }
            let changes = &changes[..len];
            changes.iter().for_each(|&(place, load, _)| loads[place] += load);
            dispatch!(task.simd, simd => for (index, &(place, _, change)) in changes.iter().enumerate() {
                if let Some(&(ahead, _, change)) = changes.get(index + 4) {
                    for line in 0..width {
                        prefetch(rows, ahead * width + line);
                        prefetch(change, line);
                    }
                }
                add_multiple(simd, &mut rows[place * width..], loads[place].max(1.0).recip(), change);
            });
            changes.iter().for_each(|&(place, ..)| loads[place] = 0.0);
            Ok(())
        })
    }
}

/// Negatives are drawn by the 3/4 power of how often a node occurs: as a start, and by its incoming weight.
fn noise_table(task: &Task, graph: &Graph, length: usize) -> Result<Vec<Alias>> {
    let incoming = graph.incoming(task)?;
    let mut weights = incoming.per_node(task, |node| incoming.strength(node))?;
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let steps = (graph.num_nodes() * (length - 1)) as f64;
    // Square roots are the same on every machine, which `powf` is not.
    weights.iter_mut().for_each(|weight| *weight = (1.0 + steps * (*weight / total)).sqrt().sqrt().powi(3));
    let mut table = buffer::zeroed(weights.len())?;
    fill_aliases(&weights, &mut table)?;
    Ok(table)
}

/// A row of `dimensions` for each node. `initial` holds some nodes, and the vectors that they start from.
pub fn node2vec(
    task: &Task,
    graph: &Graph,
    walking: WalkOptions,
    training: Training,
    initial: (&[u32], &[f32]),
) -> Result<Vec<f32>> {
    let (num_nodes, length) = (graph.num_nodes(), walking.length);
    let [vector_seed, order_seed, shard_seed] = [1, 2, 3].map(|purpose| SplitMix::new(!walking.seed, purpose).bits());
    let mut model = Model::new(task, num_nodes, training.dimensions, vector_seed, initial)?;
    let (stepper, noise) = (Stepper::new(task, graph, walking)?, noise_table(task, graph, length)?);
    let round = (num_nodes / (ROUND_SPARSITY * length)).clamp(1, MAX_ROUND);
    let mut shards: Vec<Shard> = (0..round).map(|_| Shard::default()).collect();
    let walks_at_a_time = (NODES_OF_WALKS_AT_A_TIME / length + 1).next_multiple_of(round).min(num_nodes).max(1);
    let mut walks = buffer::zeroed::<u32>(walks_at_a_time * length)?;
    let mut starts = buffer::collect(0..num_nodes as u32)?;
    // One walk a round leaves nothing to share.
    let training_task = if round == 1 { task.serial() } else { *task };

    let (num_walks, mut done) = (num_nodes * training.passes, 0);
    task.stage("node2vec", num_walks);
    for pass in 0..training.passes {
        SplitMix::new(order_seed, pass as u64).shuffle(&mut starts);
        for starts in starts.chunks(walks_at_a_time) {
            let walks = &mut walks[..starts.len() * length];
            stepper.fill(&task.silent(), done, |walk| starts[walk], walks)?;
            let (mut loss, mut contexts) = (0.0, 0);
            for walks in walks.chunks(round * length) {
                let shards = &mut shards[..walks.len() / length];
                let rate = RATES[0] + (RATES[1] - RATES[0]) * (done as f64 / num_walks as f64) as f32;
                training_task.for_each(shards.iter_mut().zip(walks.chunks(length)).enumerate(), |(index, (shard, walk))| {
                    let random = SplitMix::new(shard_seed, (done + index) as u64);
                    dispatch!(task.simd, simd => shard.train(simd, task, (&model, &noise, &training), walk, rate, random))
                })?;
                model.merge(&training_task, shards, rate)?;
                (loss, contexts) =
                    shards.iter().fold((loss, contexts), |sums, shard| (sums.0 + shard.loss.0, sums.1 + shard.loss.1));
                done += shards.len();
                task.advance(shards.len());
            }
            task.report_loss(loss / contexts as f32);
        }
    }

    let mut vectors = buffer::with_capacity(num_nodes * training.dimensions)?;
    for node in 0..num_nodes as u32 {
        vectors.extend_from_slice(
            &bytemuck::cast_slice::<Line, f32>(model.row(Model::input_key(node)))[..training.dimensions],
        );
    }
    if vectors.iter().all(|entry| entry.is_finite()) {
        Ok(vectors)
    } else {
        Err(Error::NoConvergence("training diverged; use a smaller window or fewer negatives".into()))
    }
}

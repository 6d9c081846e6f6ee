//! Trains on one walk, in private copies of the rows that it touches, and keeps what changed.

use bytemuck::Zeroable;
use fearless_simd::Simd;

use super::alias::Alias;
use super::trainer::{Model, Training};
use super::window::{Line, TARGETS, Target, WindowScratch, add_multiple};
use crate::Result;
use crate::graph::NO_NODE;
use crate::runtime::random::SplitMix;
use crate::runtime::{Task, buffer};

const PREFETCHED_ROWS: usize = 6;
/// The loss is only shown, so it is taken in one window of this many.
const LOSS_INTERVAL: usize = 64;

#[derive(Default)]
pub struct Shard {
    /// The row of the model in each slot, and the pairs that it took part in.
    pub keys: Vec<u32>,
    pub pairs: Vec<u32>,
    /// The rows while training, and then their changes.
    pub rows: Vec<Line>,
    /// The summed loss of some contexts, and their number.
    pub loss: (f32, usize),
    /// Finds a key's slot, plus one, by linear probing.
    slots: Vec<u32>,
    inputs: Vec<u32>,
    outputs: Vec<u32>,
    negatives: Vec<u32>,
    contexts: Vec<u32>,
    window: WindowScratch,
}

impl Shard {
    #[inline(always)]
    fn slot_of(&mut self, key: u32) -> u32 {
        let mask = self.slots.len() - 1;
        let mut index = (u64::from(key).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
        while self.slots[index] != 0 && self.keys[self.slots[index] as usize - 1] != key {
            index = (index + 1) & mask;
        }
        if self.slots[index] == 0 {
            self.keys.push(key);
            self.slots[index] = self.keys.len() as u32;
        }
        self.slots[index] - 1
    }

    /// Copies the rows of the walk's nodes, and of a pool of negatives that its windows take in turn.
    #[inline(always)]
    fn gather(
        &mut self,
        model: &Model,
        noise: &[Alias],
        walk: &[u32],
        num_negatives: usize,
        random: &mut SplitMix,
    ) -> Result<()> {
        let pool = walk.len().max(2 * num_negatives);
        for list in
            [&mut self.keys, &mut self.pairs, &mut self.inputs, &mut self.outputs, &mut self.negatives, &mut self.slots]
        {
            list.clear();
            buffer::reserve(list, 2 * walk.len() + pool)?;
        }
        self.slots.resize((4 * walk.len() + 2 * pool).next_power_of_two(), 0);
        for &node in walk {
            let slots = (self.slot_of(Model::input_key(node)), self.slot_of(Model::output_key(node)));
            self.inputs.push(slots.0);
            self.outputs.push(slots.1);
        }
        self.negatives.extend((0..pool).map(|_| {
            let drawn = random.below(noise.len());
            noise[drawn].choose(drawn, random.unit()) as u32
        }));
        for index in 0..pool {
            self.negatives[index] = self.slot_of(Model::output_key(self.negatives[index]));
        }
        self.pairs.resize(self.keys.len(), 0);
        buffer::grow(&mut self.rows, self.keys.len() * model.width)?;
        for (slot, copy) in self.rows.chunks_exact_mut(model.width).take(self.keys.len()).enumerate() {
            if let Some(&key) = self.keys.get(slot + PREFETCHED_ROWS) {
                model.prefetch(key);
            }
            copy.iter_mut().zip(model.row(self.keys[slot])).for_each(|(copy, line)| *copy = *line);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn train<S: Simd>(
        &mut self,
        simd: S,
        task: &Task,
        (model, noise, training): (&Model, &[Alias], &Training),
        walk: &[u32],
        rate: f32,
        mut random: SplitMix,
    ) -> Result<()> {
        let walk = &walk[..walk.partition_point(|&node| node != NO_NODE)];
        self.loss = Zeroable::zeroed();
        if walk.len() < 2 {
            self.keys.clear();
            return Ok(());
        }
        self.gather(model, noise, walk, training.negatives, &mut random)?;
        let mut next_negative = 0;
        for (center, &positive) in self.outputs.iter().enumerate() {
            task.check()?;
            // Near nodes count more, since the window shrinks at random.
            let reach = 1 + random.below(training.window);
            self.contexts.clear();
            self.contexts.extend_from_slice(&self.inputs[center.saturating_sub(reach)..center]);
            self.contexts.extend_from_slice(&self.inputs[center + 1..walk.len().min(center + 1 + reach)]);
            let wants_loss = center % LOSS_INTERVAL == 1;
            for first in (0..=training.negatives).step_by(TARGETS) {
                let mut targets = [Target { slot: positive as usize, label: 0.0, rate: 0.0 }; TARGETS];
                for (index, target) in (first..=training.negatives).zip(&mut targets) {
                    if index == 0 {
                        (target.label, target.rate) = (1.0, rate);
                    } else {
                        let slot = self.negatives[next_negative];
                        next_negative = if next_negative + 1 == self.negatives.len() { 0 } else { next_negative + 1 };
                        (target.slot, target.rate) = (slot as usize, if slot == positive { 0.0 } else { rate });
                    }
                    self.pairs[target.slot] += self.contexts.len() as u32;
                }
                self.loss.0 +=
                    self.window.train(simd, &mut self.rows, model.width, &self.contexts, &targets, wants_loss);
            }
            self.loss.1 += if wants_loss { self.contexts.len() } else { 0 };
            self.contexts.iter().for_each(|&slot| self.pairs[slot as usize] += 1 + training.negatives as u32);
        }
        for (&key, copy) in self.keys.iter().zip(self.rows.chunks_exact_mut(model.width)) {
            add_multiple(simd, copy, -1.0, model.row(key));
        }
        Ok(())
    }
}

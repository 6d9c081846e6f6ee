//! The shortest paths from a batch of sources, as one list of steps that all lanes share.
//!
//! A *visit* is a node with the lanes in which all its shortest paths are known. Its *links* lead to its
//! successors in those lanes. In each lane a node's visit comes after those of its predecessors, so one
//! pass forward counts paths and one pass backward sums dependencies.
//!
//! Only so many links are stored. Each pass finds the others again, so that memory does not grow with the arcs.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::link_rules::LinkRule;
use crate::Result;
use crate::primitives::lanes::LaneMask;
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer};

/// Few in tests, so that small graphs go both ways.
const STORED_LINKS: usize = if cfg!(test) { 200 } else { 1 << 22 };
/// Past those, links are followed and dropped this many at a time.
const PASSING_LINKS: usize = STORED_LINKS >> 10;
const CHUNK_VISITS: usize = 32;
const CACHE_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Zeroable)]
pub struct Link {
    pub node: u32,
    pub lanes: LaneMask,
}

#[derive(Clone, Copy)]
pub struct Visit {
    pub node: u32,
    pub lanes: LaneMask,
    /// If its links are stored, they end here, and start where those of the visit before it end.
    links_end: u32,
}

pub struct PathDag {
    visits: Vec<Visit>,
    /// Where the visits of each round start, and then their number. The first round is the sources.
    rounds: Vec<usize>,
    /// Each visited node, once.
    pub reached: Vec<u32>,
    links: Vec<Link>,
    /// The visits whose links are stored, and the number of those links, unless all are.
    stored: Option<(usize, usize)>,
    visited: Vec<LaneMask>,
    ready: Vec<LaneMask>,
    ready_nodes: Vec<u32>,
    num_ready: usize,
}

impl PathDag {
    pub fn new(num_nodes: usize) -> Result<Self> {
        Ok(Self {
            visits: Vec::new(),
            rounds: Vec::new(),
            reached: buffer::with_capacity(num_nodes)?,
            links: Vec::new(),
            stored: None,
            visited: buffer::zeroed(num_nodes)?,
            ready: buffer::zeroed(num_nodes)?,
            ready_nodes: buffer::zeroed(num_nodes + 1)?,
            num_ready: 0,
        })
    }

    /// Records the shortest paths from distinct sources, one for each lane.
    #[inline(always)]
    pub fn build<S: Simd>(&mut self, simd: S, task: &Task, rule: &mut impl LinkRule, sources: &[u32]) -> Result<()> {
        rule.start(simd, task, sources)?;
        self.reached.drain(..).for_each(|node| self.visited[node as usize] = 0);
        self.visits.clear();
        self.rounds.splice(.., [0]);
        for (lane, &source) in sources.iter().enumerate() {
            (self.ready_nodes[lane], self.ready[source as usize]) = (source, 1 << lane);
        }
        (self.num_ready, self.stored) = (sources.len(), None);
        let (mut num_links, mut limit) = (0, STORED_LINKS);
        while self.num_ready > 0 {
            let (round, mut followed) = (self.begin_round()?, num_links);
            for index in round.clone() {
                task.check()?;
                let visit = self.visits[index];
                buffer::grow(&mut self.links, num_links + rule.max_links(visit.node as usize))?;
                num_links += rule.write_links(visit, &self.visited, &mut self.links[num_links..]);
                self.visits[index].links_end = num_links as u32;
                if num_links > limit {
                    self.follow(simd, rule, followed..num_links);
                    let (_, kept) = *self.stored.get_or_insert((index + 1, num_links));
                    (followed, num_links, limit) = (kept, kept, kept + PASSING_LINKS);
                }
            }
            self.follow(simd, rule, followed..num_links);
        }
        Ok(())
    }

    /// Turns the ready nodes into visits.
    #[inline(always)]
    fn begin_round(&mut self) -> Result<Range<usize>> {
        let first = self.visits.len();
        buffer::reserve(&mut self.visits, self.num_ready)?;
        if self.ready.len() > 1 << 16 && 32 * self.num_ready > self.ready.len() {
            // In order, a large round reads its rows as a stream.
            let mut len = 0;
            for (node, &lanes) in (0..).zip(&self.ready) {
                self.ready_nodes[len] = node;
                len += usize::from(lanes != 0);
            }
        }
        for &node in &self.ready_nodes[..std::mem::take(&mut self.num_ready)] {
            let (lanes, visited) = (std::mem::take(&mut self.ready[node as usize]), &mut self.visited[node as usize]);
            if *visited == 0 {
                self.reached.push(node);
            }
            *visited |= lanes;
            self.visits.push(Visit { node, lanes, links_end: 0 });
        }
        buffer::push(&mut self.rounds, self.visits.len())?;
        Ok(first..self.visits.len())
    }

    #[inline(always)]
    fn follow<S: Simd>(&mut self, simd: S, rule: &mut impl LinkRule, links: Range<usize>) {
        let (ready, ready_nodes, mut len) = (&mut self.ready[..], &mut self.ready_nodes[..], self.num_ready);
        for &link in &self.links[links] {
            let (lanes, ready) = (rule.arrive(simd, link), &mut ready[link.node as usize]);
            ready_nodes[len] = link.node;
            len += usize::from(*ready == 0) & usize::from(lanes != 0);
            *ready |= lanes;
        }
        self.num_ready = len;
    }

    /// Makes the links of some visits present, and returns where they start. For those that are not stored,
    /// `visited` must be as it was in their round.
    #[inline(always)]
    fn load(&mut self, rule: &impl LinkRule, visits: Range<usize>) -> Result<usize> {
        let end_before = |index: usize| index.checked_sub(1).map_or(0, |last| self.visits[last].links_end as usize);
        let Some((stored_visits, mut len)) = self.stored else { return Ok(end_before(visits.start)) };
        let start = end_before(visits.start.min(stored_visits));
        for visit in self.visits.get_mut(visits.start.max(stored_visits)..visits.end).unwrap_or_default() {
            buffer::grow(&mut self.links, len + rule.max_links(visit.node as usize))?;
            len += rule.write_links(*visit, &self.visited, &mut self.links[len..]);
            visit.links_end = len as u32;
        }
        Ok(start)
    }

    /// In a graph too large for the cache, starts loading the `values` that some visits will touch.
    #[inline(always)]
    fn warm<T>(&self, values: &[T], visits: Range<usize>, first_link: usize) {
        if size_of::<T>() <= 64 && size_of_val(values) > CACHE_BYTES {
            let links = &self.links[first_link..self.visits[visits.end - 1].links_end as usize];
            self.visits[visits].iter().for_each(|visit| prefetch(values, visit.node as usize));
            links.iter().for_each(|link| prefetch(values, link.node as usize));
        }
    }

    /// Adds the lanes of a round's visits to `visited`, or takes them out again.
    #[inline(always)]
    fn toggle(&mut self, round: Range<usize>) {
        if self.stored.is_some() {
            self.visits[round].iter().for_each(|visit| self.visited[visit.node as usize] ^= visit.lanes);
        }
    }

    /// Calls `step` on every visit with its links, in order. `values` has one for each node.
    #[inline(always)]
    pub fn forward<T>(
        &mut self,
        task: &Task,
        rule: &impl LinkRule,
        values: &mut [T],
        mut step: impl FnMut(&mut [T], Visit, &[Link]),
    ) -> Result<()> {
        if self.stored.is_some() {
            self.visited.fill(0);
        }
        for round in 1..self.rounds.len() {
            let round = self.rounds[round - 1]..self.rounds[round];
            self.toggle(round.clone());
            self.run_round(task, rule, round, values, &mut step)?;
        }
        Ok(())
    }

    /// After [`Self::forward`], the rounds in reverse, but for the sources: none is between itself and anything.
    #[inline(always)]
    pub fn backward<T>(
        &mut self,
        task: &Task,
        rule: &impl LinkRule,
        values: &mut [T],
        mut step: impl FnMut(&mut [T], Visit, &[Link]),
    ) -> Result<()> {
        for round in (2..self.rounds.len()).rev() {
            let round = self.rounds[round - 1]..self.rounds[round];
            self.run_round(task, rule, round.clone(), values, &mut step)?;
            self.toggle(round);
        }
        Ok(())
    }

    /// No visit of a round depends on another.
    #[inline(always)]
    fn run_round<T>(
        &mut self,
        task: &Task,
        rule: &impl LinkRule,
        round: Range<usize>,
        values: &mut [T],
        step: &mut impl FnMut(&mut [T], Visit, &[Link]),
    ) -> Result<()> {
        for first in round.clone().step_by(CHUNK_VISITS) {
            task.check()?;
            let chunk = first..round.end.min(first + CHUNK_VISITS);
            let mut start = self.load(rule, chunk.clone())?;
            self.warm(values, chunk.clone(), start);
            for &visit in &self.visits[chunk] {
                let end = visit.links_end as usize;
                step(values, visit, &self.links[std::mem::replace(&mut start, end)..end]);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;

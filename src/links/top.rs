//! Each source's exact best k non-neighbours by a local score.
//!
//! Most wedges pass through a few hubs, so a source never walks through its largest neighbour. Sources
//! that share that hub are served together: its neighbours are marked once, and of those that no other
//! wedge reaches, only the first k in the hub's own order of merit can be among the best.
//!
//! Other busy neighbours are left for last, as search engines leave common words (Turtle and Flood 1995).
//! Those that together cannot lift an unseen node among the best are only searched for the few candidates.

use super::best::Best;
use super::local::{LocalScore, Scorer};
use crate::Result;
use crate::graph::{Adjacency, NO_NODE};
use crate::primitives::accumulator::Accumulator;
use crate::primitives::row_builder::build_rows;
use crate::runtime::{Task, buffer, ranges};

/// A neighbour is busy if walking its row takes longer than searching it for a few times k candidates.
const BUSY_DEGREE_PER_TARGET: usize = 32;
/// Skipping all that may be skipped would leave too many candidates, so shares count this many times over.
const CAUTION: f64 = 1.5;

struct Searcher {
    sums: Accumulator,
    best: Best,
    /// The source, its neighbours and, while filling up, the targets already taken.
    is_barred: Vec<bool>,
    hub: u32,
    is_by_hub: Vec<bool>,
    by_hub: Vec<u32>,
    /// The source's busy neighbours but the hub, by ascending degree.
    busy: Vec<u32>,
    candidates: Vec<(u32, f64)>,
}

impl Searcher {
    fn adopt_hub(&mut self, scorer: &Scorer, hub: u32) {
        if std::mem::replace(&mut self.hub, hub) != hub {
            self.by_hub.drain(..).for_each(|node| self.is_by_hub[node as usize] = false);
            self.by_hub.extend_from_slice(scorer.edges.row(hub as usize));
            self.by_hub.iter().for_each(|&node| self.is_by_hub[node as usize] = true);
            if scorer.method.is_normalized() {
                self.by_hub.sort_unstable_by_key(|&node| (scorer.edges.degree(node as usize), node));
            }
        }
    }

    /// Spreads the shares of the source's neighbours but the hub, and leaves in `busy` those that it skipped.
    fn spread_or_skip(&mut self, scorer: &Scorer, source: usize, k: usize) -> Result<()> {
        let Self { sums, best, is_barred, hub, is_by_hub, busy, .. } = self;
        let degree = |node: u32| scorer.edges.degree(node as usize);
        let (mut quiet_wedges, mut busy_wedges) = (0, 0);
        busy.clear();
        for &middle in scorer.edges.row(source).iter().filter(|&middle| middle != hub) {
            if degree(middle) > BUSY_DEGREE_PER_TARGET * k {
                buffer::push(busy, middle)?;
                busy_wedges += degree(middle);
            } else {
                scorer.spread([middle].into_iter(), sums);
                quiet_wedges += degree(middle);
            }
        }
        let mut walked = busy.len();
        if busy_wedges > quiet_wedges {
            let mut unseen = scorer.shares[*hub as usize];
            for (target, sum) in sums.entries().filter(|&(target, _)| !is_barred[target as usize]) {
                let sum = sum + unseen * f64::from(is_by_hub[target as usize]);
                best.offer(target, scorer.score(source, target as usize, sum));
            }
            best.keep_only_floor();
            busy.sort_unstable_by_key(|&middle| (degree(middle), middle));
            let can_be_skipped = |middle: &&u32| {
                unseen += CAUTION * scorer.shares[**middle as usize];
                scorer.ceiling(source, None, unseen) < best.floor
            };
            walked -= busy.iter().rev().take_while(can_be_skipped).count();
        }
        scorer.spread(busy.drain(..walked), sums);
        Ok(())
    }

    /// Completes the sums of the targets that can still reach the floor, from the rows that were skipped.
    fn offer_candidates(&mut self, scorer: &Scorer, source: usize) -> Result<()> {
        let Self { sums, best, is_barred, hub, is_by_hub, busy, candidates, .. } = self;
        let mut to_come: f64 = busy.iter().map(|&middle| scorer.shares[middle as usize]).sum();
        let (floor, hub_share) = (best.floor, scorer.shares[*hub as usize]);
        let can_reach = |target: u32, sum: f64| scorer.ceiling(source, Some(target), sum) >= floor;
        for (target, sum) in sums.drain() {
            let sum = sum + hub_share * f64::from(is_by_hub[target as usize]);
            if can_reach(target, sum + to_come) && !is_barred[target as usize] {
                buffer::push(candidates, (target, sum))?;
            }
        }
        candidates.sort_unstable_by_key(|&(target, _)| target);
        for &middle in &*busy {
            let (row, share) = (scorer.edges.row(middle as usize), scorer.shares[middle as usize]);
            if candidates.len() < row.len() {
                for (target, sum) in &mut *candidates {
                    *sum += share * f64::from(row.binary_search(target).is_ok());
                }
            } else {
                for target in row {
                    if let Ok(place) = candidates.binary_search_by_key(target, |candidate| candidate.0) {
                        candidates[place].1 += share;
                    }
                }
            }
            to_come -= share;
            if candidates.len() < 8 * row.len() {
                candidates.retain(|&(target, sum)| can_reach(target, sum + to_come.max(0.0)));
            }
        }
        candidates.drain(..).for_each(|(target, sum)| best.offer(target, scorer.score(source, target as usize, sum)));
        Ok(())
    }

    fn offer_two_hops(&mut self, scorer: &Scorer, source: usize, hub: u32, k: usize) -> Result<()> {
        self.adopt_hub(scorer, hub);
        self.spread_or_skip(scorer, source, k)?;
        if !self.busy.is_empty() {
            return self.offer_candidates(scorer, source);
        }
        let (Self { sums, best, is_barred, is_by_hub, by_hub, .. }, share) = (self, scorer.shares[hub as usize]);
        for &target in by_hub.iter().filter(|&&target| !is_barred[target as usize] && !sums.has(target)).take(k) {
            best.offer(target, scorer.score(source, target as usize, share));
        }
        for (target, sum) in sums.drain() {
            let score = scorer.score(source, target as usize, sum + share * f64::from(is_by_hub[target as usize]));
            if score >= best.floor && !is_barred[target as usize] {
                best.offer(target, score);
            }
        }
        Ok(())
    }
}

/// A row for each of `sources`, best first. Targets of score zero fill a row up, in node order.
pub fn best_links(task: &Task, edges: &Adjacency, method: LocalScore, sources: &[u32], k: usize) -> Result<Adjacency> {
    let (num_nodes, scorer) = (edges.num_nodes(), Scorer::new(task, edges, method)?);
    let k = k.min(num_nodes);
    buffer::require::<[f64; 6]>(sources.len() * k)
        .map_err(|error| error.or_instead("use a smaller k or fewer sources"))?;
    let hub_of =
        |source: u32| edges.row(source as usize).iter().copied().max_by_key(|&node| edges.degree(node as usize));
    let mut order = buffer::zeroed::<(u32, u32)>(sources.len())?;
    task.fill(&mut order, |row| (hub_of(sources[row]).unwrap_or(NO_NODE), row as u32))?;
    task.sort(&mut order)?;
    let mut by_degree = buffer::collect(0..if method.uses_common_neighbors() { 0 } else { num_nodes as u32 })?;
    by_degree.sort_unstable_by_key(|&node| (usize::MAX - edges.degree(node as usize), node));

    task.stage("best links", sources.len());
    let make_searcher = || {
        let (is_barred, is_by_hub, by_hub) =
            (buffer::zeroed(num_nodes)?, buffer::zeroed(num_nodes)?, buffer::with_capacity(num_nodes)?);
        Ok(Searcher {
            sums: Accumulator::new(num_nodes)?,
            best: Best::new(k)?,
            is_barred,
            hub: NO_NODE,
            is_by_hub,
            by_hub,
            busy: Vec::new(),
            candidates: Vec::new(),
        })
    };
    let found =
        build_rows(task, ranges(sources.len(), 64), sources.len() * k, make_searcher, |searcher, place, writer| {
            let (hub, source) = (order[place].0, sources[order[place].1 as usize]);
            let barred = || edges.row(source as usize).iter().copied().chain([source]);
            barred().for_each(|node| searcher.is_barred[node as usize] = true);
            if hub != NO_NODE && method.uses_common_neighbors() {
                searcher.offer_two_hops(&scorer, source as usize, hub, k)?;
            } else if hub != NO_NODE {
                for &target in by_degree.iter().filter(|&&target| !searcher.is_barred[target as usize]).take(k) {
                    searcher.best.offer(target, scorer.score(source as usize, target as usize, 0.0));
                }
            }
            let Searcher { best, is_barred, .. } = searcher;
            if let room @ 1.. = best.room() {
                best.targets().for_each(|target| is_barred[target as usize] = true);
                (0..num_nodes as u32)
                    .filter(|&target| !is_barred[target as usize])
                    .take(room)
                    .for_each(|target| best.offer(target, 0.0));
                best.targets().for_each(|target| is_barred[target as usize] = false);
            }
            barred().for_each(|node| is_barred[node as usize] = false);
            best.write(writer)
        })?;

    let mut places = buffer::zeroed::<usize>(sources.len())?;
    order.iter().enumerate().for_each(|(place, &(_, row))| places[row as usize] = place);
    let mut links = Adjacency::with_degrees(places.iter().map(|&place| found.degree(place)), true)?;
    links.fill_rows(task, |row, targets, scores| {
        targets.copy_from_slice(found.row(places[row]));
        scores.iter_mut().zip(found.arcs(places[row])).for_each(|(score, arc)| *score = found.weight(arc));
    })?;
    Ok(links)
}

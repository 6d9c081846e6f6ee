//! Local scores of given pairs. Pairs are grouped by their end of higher degree, whose neighbours are
//! marked once, so a pair costs the shorter of its two rows.

use super::local::{LocalScore, Scorer};
use crate::Result;
use crate::graph::Adjacency;
use crate::primitives::labels::members;
use crate::runtime::{Task, buffer};

const CHUNK_PAIRS: usize = 1 << 12;

pub fn pair_scores(task: &Task, edges: &Adjacency, method: LocalScore, pairs: &[[u32; 2]]) -> Result<Vec<f64>> {
    let scorer = Scorer::new(task, edges, method)?;
    let mut results = buffer::zeroed::<f64>(pairs.len())?;
    if !method.uses_common_neighbors() {
        task.fill(&mut results, |pair| scorer.score(pairs[pair][0] as usize, pairs[pair][1] as usize, 0.0))?;
        return Ok(results);
    }
    task.stage("link scores", pairs.len());
    // Enough pairs at a time for many to share an end, and few enough to sort in the cache.
    let round = (8 * edges.num_nodes()).clamp(CHUNK_PAIRS, (pairs.len() / task.threads()).max(CHUNK_PAIRS) + 1);
    let make_marks = || buffer::zeroed::<f64>(edges.num_nodes());
    task.for_each_with(pairs.chunks(round).zip(results.chunks_mut(round)), make_marks, |marks, (pairs, scores)| {
        let longer = |&[u, v]: &[u32; 2]| if edges.degree(u as usize) >= edges.degree(v as usize) { u } else { v };
        let groups = members(&buffer::collect(pairs.iter().map(longer))?)?;
        let shorter = buffer::collect(
            groups
                .neighbors
                .iter()
                .map(|&pair| pairs[pair as usize][0] ^ pairs[pair as usize][1] ^ longer(&pairs[pair as usize])),
        )?;
        for hub in (0..groups.num_nodes()).filter(|&hub| groups.degree(hub) > 0) {
            task.check()?;
            edges.row(hub).iter().for_each(|&middle| marks[middle as usize] = scorer.shares[middle as usize]);
            for place in groups.arcs(hub) {
                edges.prefetch_rows(&shorter, place);
                let other = shorter[place] as usize;
                let sum = edges.row(other).iter().fold(0.0, |sum, &middle| sum + marks[middle as usize]);
                scores[groups.neighbors[place] as usize] = scorer.score(hub, other, sum);
            }
            edges.row(hub).iter().for_each(|&middle| marks[middle as usize] = 0.0);
        }
        task.advance(pairs.len());
        Ok(())
    })?;
    Ok(results)
}

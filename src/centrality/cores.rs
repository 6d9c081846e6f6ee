//! Core numbers, by peeling level after level on every thread (Kabir and Madduri 2017). O(m) time.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer};

const CHUNK: usize = 256;

/// Takes one off a degree that is above `level`, and returns what it was. A thread alone needs no costly exchange.
#[inline(always)]
fn lower(degree: &AtomicU32, level: u32, is_alone: bool) -> u32 {
    if is_alone {
        let old = degree.load(Relaxed);
        degree.store(old - u32::from(old > level), Relaxed);
        old
    } else {
        degree.fetch_update(Relaxed, Relaxed, |old| (old > level).then(|| old - 1)).unwrap_or_else(|old| old)
    }
}

pub fn core_numbers(task: &Task, edges: &Adjacency) -> Result<Vec<i64>> {
    task.stage("cores", edges.num_nodes());
    // A degree stops falling at the level being peeled, and is then the core number.
    let degrees = buffer::collect((0..edges.num_nodes()).map(|node| AtomicU32::new(edges.degree(node) as u32)))?;
    let degree = |node: u32| degrees[node as usize].load(Relaxed);
    let mut remaining = buffer::collect(0..edges.num_nodes() as u32)?;
    while let Some(level) = remaining.iter().map(|&node| degree(node)).min() {
        let first_to_go = buffer::collect(remaining.iter().copied().filter(|&node| degree(node) == level))?;
        let is_alone = task.threads() == 1 || first_to_go.len() <= CHUNK;
        task.for_each(first_to_go.chunks(CHUNK), |nodes| {
            let mut stack = nodes.to_vec();
            while let Some(node) = stack.pop() {
                task.check()?;
                for &neighbor in edges.row(node as usize) {
                    if lower(&degrees[neighbor as usize], level, is_alone) == level + 1 {
                        buffer::push(&mut stack, neighbor)?;
                    }
                }
            }
            Ok(())
        })?;
        let before = remaining.len();
        remaining.retain(|&node| degree(node) > level);
        task.advance(before - remaining.len());
    }
    buffer::collect(degrees.into_iter().map(|core| i64::from(core.into_inner())))
}

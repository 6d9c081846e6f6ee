//! Core numbers, by peeling level after level on every thread (Kabir and Madduri 2017). O(m) time.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer};

pub fn core_numbers(task: &Task, edges: &Adjacency) -> Result<Vec<i64>> {
    task.stage("cores", edges.num_nodes());
    // A degree stops falling at the level being peeled, and is then the core number.
    let degrees = buffer::collect((0..edges.num_nodes()).map(|node| AtomicU32::new(edges.degree(node) as u32)))?;
    let degree = |node: u32| degrees[node as usize].load(Relaxed);
    let mut remaining = buffer::collect(0..edges.num_nodes() as u32)?;
    while let Some(level) = remaining.iter().map(|&node| degree(node)).min() {
        let first_to_go = buffer::collect(remaining.iter().copied().filter(|&node| degree(node) == level))?;
        task.for_each(first_to_go.chunks(256), |nodes| {
            let mut stack = nodes.to_vec();
            while let Some(node) = stack.pop() {
                task.check()?;
                for &neighbor in edges.row(node as usize) {
                    let lowered =
                        degrees[neighbor as usize].fetch_update(Relaxed, Relaxed, |old| (old > level).then(|| old - 1));
                    if lowered == Ok(level + 1) {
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

//! Renames nodes so that each batch of consecutive ones lies close together.
//!
//! Searches from nearby sources reach a node at nearly the same time, so a batch of them shares most of
//! its work, and the nodes that are active at one time share cache lines.

use crate::Result;
use crate::graph::Graph;
use crate::runtime::{Task, buffer};

/// The nodes that are not `skipped`, as consecutive balls of `batch` nodes. O(m) time.
pub fn batch_order(task: &Task, graph: &Graph, batch: usize, mut skipped: Vec<bool>) -> Result<Vec<u32>> {
    let (outgoing, incoming) = (graph.outgoing(), graph.incoming(task)?);
    let neighbors =
        |node: u32| [outgoing.row(node as usize), if graph.is_directed() { incoming.row(node as usize) } else { &[] }];
    let num_nodes = graph.num_nodes();
    let mut queue: Vec<u32> = buffer::with_capacity(num_nodes)?;

    // Balls start in breadth-first order from the top hub, so that they pack with few gaps.
    let mut seen = buffer::copy(&skipped)?;
    let hub = (0..num_nodes).max_by_key(|&node| outgoing.degree(node));
    for root in hub.into_iter().chain(0..num_nodes) {
        let mut next = queue.len();
        if !std::mem::replace(&mut seen[root], true) {
            queue.push(root as u32);
        }
        while let Some(&node) = queue.get(next) {
            task.check()?;
            next += 1;
            for row in neighbors(node) {
                queue.extend(row.iter().filter(|&&neighbor| !std::mem::replace(&mut seen[neighbor as usize], true)));
            }
        }
    }
    if queue.len() <= batch {
        return Ok(queue);
    }

    // A ball also grows through nodes that earlier balls took. The budget stops each from rereading a hub.
    let arcs_a_ball = 4 * batch * (outgoing.num_arcs() / num_nodes + 2);
    let mut order = buffer::with_capacity(queue.len())?;
    let mut visited_by = buffer::zeroed::<u32>(num_nodes)?;
    let (mut ball, mut ball_number, mut budget) = (Vec::new(), 0, 0);
    for seed in queue {
        if std::mem::replace(&mut skipped[seed as usize], true) {
            continue;
        }
        if order.len() % batch == 0 {
            task.check()?;
            (ball_number, budget) = (ball_number + 1, arcs_a_ball);
        }
        order.push(seed);
        ball.clear();
        ball.push(seed);
        let mut next = 0;
        while next < ball.len() && order.len() % batch != 0 && budget > 0 {
            for &node in neighbors(ball[next]).into_iter().flatten().take(budget) {
                budget -= 1;
                if std::mem::replace(&mut visited_by[node as usize], ball_number) != ball_number {
                    buffer::push(&mut ball, node)?;
                    if !std::mem::replace(&mut skipped[node as usize], true) {
                        order.push(node);
                        if order.len() % batch == 0 {
                            break;
                        }
                    }
                }
            }
            next += 1;
        }
    }
    Ok(order)
}

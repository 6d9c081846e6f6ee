//! Triangles on each edge and squares at each node, in one walk of O(m x degeneracy) wedges.
//!
//! A square is anchored at its top node, and is a pair of wedges from there to the same far end, all
//! below it (Chiba and Nishizeki 1985).

use super::ranked::{Ranked, Touched};
use crate::Result;
use crate::graph::mirror_values;
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer};

/// Set in a far end's count of wedges if it is also a neighbour of the anchor.
const ADJACENT: u32 = 1 << 31;

struct Scratch {
    wedges: Vec<u32>,
    far_ends: Touched,
    squares: Vec<i64>,
}

/// The triangles on each arc, and the squares (N8) at each node.
pub fn triangles_and_squares(task: &Task, ranked: &Ranked) -> Result<(Vec<u32>, Vec<i64>)> {
    let (edges, num_nodes) = (&ranked.edges, ranked.num_nodes());
    ranked.stage(task, "orbits: squares");
    let mut triangles = buffer::zeroed::<u32>(edges.num_arcs())?;
    let mut rest = &mut triangles[..];
    let blocks = ranked.anchor_blocks().into_iter().map(move |tops| {
        let share = rest.split_off_mut(edges.offsets[tops.start]..).expect("blocks descend");
        (tops, share)
    });
    let make_scratch = || {
        Ok(Scratch {
            wedges: buffer::zeroed(num_nodes)?,
            far_ends: Touched::new(num_nodes)?,
            squares: buffer::zeroed(num_nodes)?,
        })
    };
    let scratch = task.for_each_with(blocks, make_scratch, |scratch, (tops, triangles)| {
        for top in tops.clone() {
            count_from(ranked, top, scratch, &mut triangles[edges.offsets[top] - edges.offsets[tops.start]..]);
        }
        ranked.advance(task, &tops);
        Ok(())
    })?;
    let mut squares = buffer::zeroed(num_nodes)?;
    task.fill(&mut squares, |node| scratch.iter().map(|scratch| scratch.squares[node]).sum())?;
    drop(scratch);
    mirror_values(task, edges, &ranked.higher_start, &mut triangles)?;
    Ok((triangles, squares))
}

/// `triangles` starts at the arcs of `top`, and gets those to lower nodes.
fn count_from(ranked: &Ranked, top: usize, scratch: &mut Scratch, triangles: &mut [u32]) {
    let (edges, middles) = (&ranked.edges, ranked.lower(top));
    let (wedges, squares) = (&mut scratch.wedges[..], &mut scratch.squares[..]);
    if middles.is_empty() {
        return;
    }
    for &middle in middles.iter().take(64) {
        prefetch(&edges.neighbors, edges.offsets[middle as usize]);
    }
    for (&middle, below_top) in middles.iter().zip(&mut *triangles) {
        let row = edges.row(middle as usize);
        // The slot holds this length until the second walk needs it.
        *below_top = row.partition_point(|&far| (far as usize) < top) as u32;
        scratch.far_ends.extend(&row[..*below_top as usize], |_, far| {
            wedges[far] += 1;
            wedges[far] == 1
        });
    }
    edges.row(top).iter().for_each(|&neighbor| wedges[neighbor as usize] |= ADJACENT);
    for (&middle, slot) in middles.iter().zip(triangles) {
        let (mut sum, mut closed) = (0, 0);
        for &far in edges.row(middle as usize) {
            let count = wedges[far as usize];
            sum += u64::from(count);
            closed += count >> 31;
        }
        squares[middle as usize] += (sum - (u64::from(closed) << 31) - u64::from(*slot)) as i64;
        *slot = closed;
    }
    let mut own = 0;
    for far in scratch.far_ends.drain() {
        let count = i64::from(std::mem::take(&mut wedges[far]) & !ADJACENT);
        if count > 1 {
            squares[far] += count * (count - 1) / 2;
            own += count * (count - 1) / 2;
        }
    }
    squares[top] += own;
    edges.row(top).iter().for_each(|&neighbor| wedges[neighbor as usize] = 0);
}

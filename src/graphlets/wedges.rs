//! Triangles on each edge and squares at each node, in one walk of O(m x degeneracy) wedges.
//!
//! A square is anchored at its top node, and is a pair of wedges from there to the same far end, all
//! below it (Chiba and Nishizeki 1985).

use fearless_simd::dispatch;

use super::ranked::{Ranked, SharedRows, Touched};
use crate::Result;
use crate::graph::{Adjacency, mirror_values};
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer};

/// Set in a far end's count of wedges if it is also a neighbour of the anchor.
const ADJACENT: u32 = 1 << 31;
/// How many rows ahead the loading starts, and how many far ends are counted at a time.
const AHEAD: usize = 8;
const GATHERED: usize = 1 << 11;

struct Scratch {
    wedges: Vec<u32>,
    gathered: Vec<u32>,
    far_ends: Touched,
    squares: Vec<i64>,
}

/// The triangles on each arc, and the squares (N8) at each node. `arc_squares` gets the squares on each edge,
/// split between its two arcs.
pub fn triangles_and_squares(
    task: &Task,
    ranked: &Ranked,
    arc_squares: Option<&SharedRows<u32>>,
) -> Result<(Vec<u32>, Vec<i64>)> {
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
            gathered: Vec::new(),
            far_ends: Touched::new(num_nodes)?,
            squares: buffer::zeroed(num_nodes)?,
        })
    };
    let scratch = task.for_each_with(blocks, make_scratch, |scratch, (tops, triangles)| {
        for top in tops.clone() {
            let triangles = &mut triangles[edges.offsets[top] - edges.offsets[tops.start]..];
            dispatch!(task.simd, _ => count_from(ranked, top, scratch, triangles, arc_squares));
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

#[inline(always)]
fn prefetch_row(edges: &Adjacency, node: u32) {
    let arcs = edges.arcs(node as usize);
    (0..4).for_each(|line| prefetch(&edges.neighbors, (arcs.start + 16 * line).min(arcs.end)));
}

#[inline(always)]
fn look_ahead(edges: &Adjacency, middles: &[u32], place: usize) {
    if let Some(&soon) = middles.get(place + AHEAD) {
        prefetch(&edges.offsets, middles[(place + 2 * AHEAD).min(middles.len() - 1)] as usize);
        prefetch_row(edges, soon);
    }
}

/// `triangles` starts at the arcs of `top`, and gets those to lower nodes.
#[inline(always)]
fn count_from(
    ranked: &Ranked,
    top: usize,
    scratch: &mut Scratch,
    triangles: &mut [u32],
    arc_squares: Option<&SharedRows<u32>>,
) {
    let (edges, middles) = (&ranked.edges, ranked.lower(top));
    let (wedges, squares) = (&mut scratch.wedges[..], &mut scratch.squares[..]);
    if middles.is_empty() {
        return;
    }
    for &middle in middles.iter().take(AHEAD) {
        prefetch_row(edges, middle);
    }
    // Far ends are gathered before they are counted, so that the cache misses of many short rows overlap.
    for (place, (&middle, below_top)) in middles.iter().zip(&mut *triangles).enumerate() {
        look_ahead(edges, middles, place);
        let row = edges.row(middle as usize);
        // The slot holds this length until the second walk needs it.
        *below_top = row.iter().map(|&far| u32::from(far < top as u32)).sum();
        scratch.gathered.extend_from_slice(&row[..*below_top as usize]);
        if scratch.gathered.len() >= GATHERED || place + 1 == middles.len() {
            let gathered = &scratch.gathered[..];
            scratch.far_ends.extend(gathered, |index, far| {
                prefetch(wedges, gathered[(index + 4 * AHEAD).min(gathered.len() - 1)] as usize);
                wedges[far] += 1;
                wedges[far] == 1
            });
            scratch.gathered.clear();
        }
    }
    edges.row(top).iter().for_each(|&neighbor| wedges[neighbor as usize] |= ADJACENT);
    for (place, (&middle, slot)) in middles.iter().zip(triangles).enumerate() {
        look_ahead(edges, middles, place);
        prefetch(squares, middles[(place + AHEAD).min(middles.len() - 1)] as usize);
        let (mut sum, mut closed) = (0, 0);
        for &far in edges.row(middle as usize) {
            let count = wedges[far as usize];
            sum += u64::from(count);
            closed += count >> 31;
        }
        let through_middle = sum - (u64::from(closed) << 31) - u64::from(*slot);
        squares[middle as usize] += through_middle as i64;
        if let Some(rows) = arc_squares.filter(|_| through_middle > 0) {
            // The middle's arcs to the far ends are followed by its arc to the top.
            let (mut row, below_top) = (rows.lock(middle as usize), *slot as usize);
            for (on_arc, &far) in row[..below_top].iter_mut().zip(edges.row(middle as usize)) {
                *on_arc += (wedges[far as usize] & !ADJACENT) - 1;
            }
            row[below_top] += through_middle as u32;
        }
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

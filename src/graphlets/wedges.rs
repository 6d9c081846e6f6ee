//! Triangles on each edge and squares at each node, in one walk of O(m x degeneracy) wedges.
//!
//! A square is anchored at its top node, and is a pair of wedges from there to the same far end, all
//! below it (Chiba and Nishizeki 1985).
//!
//! In a large graph most far ends are met once, and their counts would not stay in the cache. A sieve of two bits a
//! node then takes each first wedge, and only the later ones are counted.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;
use fearless_simd::dispatch;

use super::ranked::{Ranked, SharedRows};
use super::touched::Touched;
use crate::Result;
use crate::graph::{Adjacency, mirror_values};
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer};

/// Set in a far end's count of wedges if it is also a neighbour of the anchor.
const ADJACENT: u32 = 1 << 31;
/// How many rows ahead the loading starts, and how many far ends are counted at a time.
const AHEAD: usize = 8;
const GATHERED: usize = 1 << 11;

const SIEVED_NODES: usize = 1 << 20;

/// For 32 nodes: whether a wedge has ended there, and whether its count is in use.
#[derive(Clone, Copy, Zeroable)]
struct Sieve {
    is_met: u32,
    is_counted: u32,
}

struct Scratch {
    sieve: Vec<Sieve>,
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
            sieve: buffer::zeroed(num_nodes.div_ceil(32))?,
            wedges: buffer::zeroed(num_nodes + 1)?,
            gathered: Vec::new(),
            far_ends: Touched::new(num_nodes)?,
            squares: buffer::zeroed(num_nodes)?,
        })
    };
    let scratch = task.for_each_with(blocks, make_scratch, |scratch, (tops, triangles)| {
        for top in tops.clone() {
            let triangles = &mut triangles[edges.offsets[top] - edges.offsets[tops.start]..];
            if num_nodes > SIEVED_NODES {
                dispatch!(task.simd, _ => count_from::<true>(ranked, top, scratch, triangles, arc_squares));
            } else {
                dispatch!(task.simd, _ => count_from::<false>(ranked, top, scratch, triangles, arc_squares));
            }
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

/// Keeps the far ends that have been met before.
#[inline(always)]
fn sift<'a>(sieve: &mut [Sieve], far_ends: &'a mut [u32]) -> &'a [u32] {
    let mut len = 0;
    for index in 0..far_ends.len() {
        prefetch(sieve, far_ends[(index + 4 * AHEAD).min(far_ends.len() - 1)] as usize / 32);
        let far = far_ends[index];
        let is_met = &mut sieve[far as usize / 32].is_met;
        far_ends[len] = far;
        len += (*is_met >> (far % 32) & 1) as usize;
        *is_met |= 1 << (far % 32);
    }
    &far_ends[..len]
}

/// `triangles` starts at the arcs of `top`, and gets those to lower nodes.
#[inline(always)]
fn count_from<const SIEVED: bool>(
    ranked: &Ranked,
    top: usize,
    scratch: &mut Scratch,
    triangles: &mut [u32],
    arc_squares: Option<&SharedRows<u32>>,
) {
    let (edges, middles) = (&ranked.edges, ranked.lower(top));
    let (sieve, wedges, squares) = (&mut scratch.sieve[..], &mut scratch.wedges[..], &mut scratch.squares[..]);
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
            let gathered = if SIEVED { sift(sieve, &mut scratch.gathered) } else { &scratch.gathered[..] };
            scratch.far_ends.extend(gathered, |index, far| {
                prefetch(wedges, gathered[(index + 4 * AHEAD).min(gathered.len() - 1)] as usize);
                wedges[far] += 1;
                wedges[far] == 1
            });
            scratch.gathered.clear();
        }
    }
    edges.row(top).iter().for_each(|&neighbor| wedges[neighbor as usize] |= ADJACENT);
    let counted =
        || edges.row(top).iter().chain(scratch.far_ends.nodes()).filter(|_| SIEVED).map(|&node| node as usize);
    counted().for_each(|node| sieve[node / 32].is_counted |= 1 << (node % 32));
    let first_wedges = u32::from(!SIEVED);
    for (place, (&middle, slot)) in middles.iter().zip(triangles).enumerate() {
        look_ahead(edges, middles, place);
        prefetch(squares, middles[(place + AHEAD).min(middles.len() - 1)] as usize);
        let (mut sum, mut closed) = (0, 0);
        for &far in edges.row(middle as usize) {
            let mut place = far as usize;
            if SIEVED {
                // The spare last count is zero.
                let word = &mut sieve[place / 32];
                place = select_unpredictable(word.is_counted >> (far % 32) & 1 == 1, place, wedges.len() - 1);
                word.is_met = 0;
            }
            let count = wedges[place];
            sum += u64::from(count);
            closed += count >> 31;
        }
        let through_middle = sum - (u64::from(closed) << 31) - u64::from(first_wedges * *slot);
        squares[middle as usize] += through_middle as i64;
        if let Some(rows) = arc_squares.filter(|_| through_middle > 0) {
            // The middle's arcs to the far ends are followed by its arc to the top.
            let (mut row, below_top) = (rows.lock(middle as usize), *slot as usize);
            for (on_arc, &far) in row[..below_top].iter_mut().zip(edges.row(middle as usize)) {
                *on_arc += (wedges[far as usize] & !ADJACENT) - first_wedges;
            }
            row[below_top] += through_middle as u32;
        }
        *slot = closed;
    }
    counted().for_each(|node| sieve[node / 32].is_counted = 0);
    let mut own = 0;
    for far in scratch.far_ends.drain() {
        let count = i64::from(std::mem::take(&mut wedges[far]) & !ADJACENT) + i64::from(SIEVED);
        if count > 1 {
            squares[far] += count * (count - 1) / 2;
            own += count * (count - 1) / 2;
        }
    }
    squares[top] += own;
    edges.row(top).iter().for_each(|&neighbor| wedges[neighbor as usize] = 0);
}

//! Graphlet orbits: how often each node touches each position in each induced subgraph of up to 5 nodes.
//!
//! Copies that need not be induced are counted first, since their parts are nearly independent: most
//! follow by formula from degrees and triangles, and the rest from passes that never list a 5-node
//! subgraph. A triangular system then makes them induced. The identities are those of Pashanasangi and
//! Seshadhri (2020) and Li and Yu (2024).
//!
//! Counts are exact: formulas run in 128 bits. Comments write `Nk` for the non-induced count of orbit k.

mod catalog;
mod census;
mod cliques;
mod cycles;
mod edges;
mod formulas;
mod neighborhood;
mod pairs;
mod ranked;
mod tally;
mod touched;
mod wedges;

pub use census::{estimate_graphlets, graphlet_counts, graphlet_names};
pub use edges::edge_orbit_counts;

use bytemuck::Zeroable;

use crate::graph::Adjacency;
use crate::primitives::triangles::triangles;
use crate::runtime::{Task, buffer};
use crate::{Error, Result};
use formulas::{Counts, SmallOrbits};
use ranked::Ranked;
use tally::Tally;

/// Every sum over the arcs then fits 32 bits, and every count on four nodes but the star's fits 64.
const MAX_EDGES: usize = (1 << 31) - 1;

/// A type that counts are returned in.
pub trait Cell: Zeroable + Copy + Send {
    fn from_count(count: i128) -> Option<Self>;
}

impl Cell for i64 {
    fn from_count(count: i128) -> Option<Self> {
        count.try_into().ok()
    }
}

impl Cell for f64 {
    fn from_count(count: i128) -> Option<Self> {
        Some(i64::try_from(count).map_or_else(|_| count as f64, |small| small as f64))
    }
}

/// Derives the tables now, so that no `fork` can catch another thread in the middle of that.
pub fn prepare() {
    catalog::prepare();
    census::prepare();
}

/// Takes the induced counts of every node.
trait Sink {
    fn take<const ORBITS: usize>(
        self,
        task: &Task,
        edges: &Adjacency,
        counts: impl Fn(usize) -> [i128; ORBITS] + Sync,
    ) -> Result<()>;
}

/// The number of orbits, if `size` is one that is counted.
pub fn check_size(size: usize) -> Result<usize> {
    catalog::num_orbits(size).ok_or_else(|| Error::Invalid(format!("size is {size}; it must be 3, 4 or 5")))
}

/// The 4, 15 or 73 orbits of the graphlets of up to `size` nodes, one orbit after another.
pub fn orbit_counts<T: Cell>(task: &Task, edges: &Adjacency, size: usize) -> Result<Vec<T>> {
    let mut output = buffer::zeroed(edges.num_nodes() * check_size(size)?)
        .map_err(|error| error.or_instead("count smaller graphlets"))?;
    count_orbits(task, edges, size, &mut output[..])?;
    Ok(output)
}

fn check_edge_count(edges: &Adjacency) -> Result<()> {
    if edges.num_arcs() / 2 > MAX_EDGES {
        return Err(Error::Invalid(format!("orbits are counted in graphs of at most {MAX_EDGES} edges")));
    }
    Ok(())
}

fn count_orbits(task: &Task, edges: &Adjacency, size: usize, sink: impl Sink) -> Result<()> {
    check_size(size)?;
    check_edge_count(edges)?;
    if size == 3 {
        let triangles = triangles(task, edges)?;
        return finish(task, edges, sink, |node| formulas::up_to_three(edges, node, triangles[node]));
    }

    let ranked = Ranked::new(task, edges)?;
    let (edge_triangles, squares) = wedges::triangles_and_squares(task, &ranked, None)?;
    let counts = Counts { ranked: &ranked, triangles: &edge_triangles };
    let small = SmallOrbits::new(task, counts, squares, cliques::diamonds_and_cliques(task, counts)?)?;
    if size == 4 {
        return finish(task, edges, sink, |node| {
            small.look_ahead(node);
            small.of(ranked.rank(node))
        });
    }

    let tally = Tally::new(edges.num_nodes())?;
    let arc_squares = cycles::count(task, counts, &tally)?;
    cliques::count_in_neighborhoods(task, counts, &arc_squares, &tally)?;
    drop(arc_squares);
    let table = small.table(task)?;
    finish(task, edges, sink, |node| formulas::up_to_five(&small, &table, &tally, ranked.rank(node)))
}

fn finish<const ORBITS: usize>(
    task: &Task,
    edges: &Adjacency,
    sink: impl Sink,
    non_induced: impl Fn(usize) -> [i128; ORBITS] + Sync,
) -> Result<()> {
    task.stage("orbits: formulas", edges.num_nodes());
    sink.take(task, edges, |node| {
        let mut counts = non_induced(node);
        catalog::make_induced(&mut counts);
        counts
    })
}

impl<T: Cell> Sink for &mut [T] {
    fn take<const ORBITS: usize>(
        self,
        task: &Task,
        edges: &Adjacency,
        counts: impl Fn(usize) -> [i128; ORBITS] + Sync,
    ) -> Result<()> {
        let mut columns: Vec<&mut [T]> = self.chunks_mut(edges.num_nodes().max(1)).collect();
        let blocks = edges.blocks(1 << 13).map(move |nodes| {
            let shares: [_; ORBITS] =
                std::array::from_fn(|orbit| columns[orbit].split_off_mut(..nodes.len()).expect("one for each node"));
            (nodes, shares)
        });
        task.for_each(blocks, |(nodes, mut shares)| {
            task.advance(nodes.len());
            for (row, node) in nodes.enumerate() {
                for (orbit, (share, count)) in shares.iter_mut().zip(counts(node)).enumerate() {
                    share[row] = T::from_count(count).ok_or_else(|| {
                        Error::Overflow(format!(
                            "a count of orbit {orbit} is {count}, too large for int64; use dtype=\"float64\""
                        ))
                    })?;
                }
            }
            Ok(())
        })
    }
}

/// The binomial coefficient for `K` up to 4; zero if `n < K`.
#[inline(always)]
fn choose<const K: u32>(n: i64) -> i128 {
    let n = n.max(0) as u64;
    let pairs = n * n.saturating_sub(1) / 2;
    let triples = || u128::from(pairs) * u128::from(n.saturating_sub(2)) / 3;
    match K {
        2 => i128::from(pairs),
        3 => triples() as i128,
        _ => (triples() * u128::from(n.saturating_sub(3)) / 4) as i128,
    }
}

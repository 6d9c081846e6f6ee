//! The 30 connected graphlets of 2 to 5 nodes, and the conversion to induced counts derived from them.

use std::ops::{Mul, SubAssign};
use std::sync::LazyLock;

/// Each graphlet's edges, and the orbit of each of its nodes `a`, `b`, ..., numbered as Pržulj (2007).
pub const GRAPHLETS: [(&str, &[usize]); 30] = [
    ("ab", &[0, 0]),
    ("ab bc", &[1, 2, 1]),
    ("ab bc ac", &[3, 3, 3]),
    ("ab bc cd", &[4, 5, 5, 4]),                           // path
    ("ad bd cd", &[6, 6, 6, 7]),                           // star
    ("ab bc cd ad", &[8, 8, 8, 8]),                        // square
    ("ad bc bd cd", &[9, 10, 10, 11]),                     // tailed triangle
    ("ac ad bc bd cd", &[12, 12, 13, 13]),                 // diamond
    ("ab ac ad bc bd cd", &[14, 14, 14, 14]),              // clique
    ("ab bc cd de", &[15, 16, 17, 16, 15]),                // path
    ("ad de be ce", &[18, 19, 19, 20, 21]),                // fork
    ("ae be ce de", &[22, 22, 22, 22, 23]),                // star
    ("ad be cd ce de", &[24, 24, 25, 26, 26]),             // bull
    ("ab be cd ce de", &[27, 28, 29, 29, 30]),             // long-tailed triangle
    ("ae be cd ce de", &[31, 31, 32, 32, 33]),             // two-tailed triangle
    ("ab bc cd de ae", &[34, 34, 34, 34, 34]),             // pentagon
    ("ae bc bd ce de", &[35, 36, 37, 37, 38]),             // tailed square
    ("ae bd be cd ce de", &[39, 40, 40, 41, 42]),          // diamond with a tail at the chord
    ("ab ae be cd ce de", &[43, 43, 43, 43, 44]),          // bow tie
    ("ac bd be cd ce de", &[45, 46, 47, 48, 48]),          // diamond with a tail at the rim
    ("ad ae bd be cd ce", &[49, 49, 49, 50, 50]),          // K(2,3)
    ("ab ad be cd ce de", &[51, 51, 52, 53, 53]),          // house
    ("ad ae bd be cd ce de", &[54, 54, 54, 55, 55]),       // book
    ("ae bc bd be cd ce de", &[56, 57, 57, 57, 58]),       // tailed clique
    ("ac cd bd ae be ce de", &[59, 59, 60, 60, 61]),       // fan
    ("ab ac bd be cd ce de", &[62, 63, 63, 64, 64]),       // K(2,3) with an edge among the three
    ("ad ae bc bd be cd ce de", &[65, 66, 66, 67, 67]),    // clique with a triangle on one edge
    ("ab bc cd ad ae be ce de", &[68, 68, 68, 68, 69]),    // wheel
    ("ac ad ae bc bd be cd ce de", &[70, 70, 71, 71, 71]), // clique less one edge
    ("ab ac ad ae bc bd be cd ce de", &[72, 72, 72, 72, 72]),
];

const NUM_ORBITS: usize = 73;

pub const NUM_EDGE_ORBITS: usize = 12;
/// The orbits of edges, numbered as by ORCA. Up to four nodes, the orbits of an edge's ends tell which it is.
const EDGE_ORBITS: [[usize; 2]; NUM_EDGE_ORBITS] =
    [[1, 2], [3, 3], [4, 5], [5, 5], [6, 7], [8, 8], [9, 11], [10, 10], [10, 11], [12, 13], [13, 13], [14, 14]];

pub fn num_orbits(size: usize) -> Option<usize> {
    let orbits =
        GRAPHLETS.iter().filter(|(_, orbits)| orbits.len() == size && size >= 3).flat_map(|(_, orbits)| *orbits);
    orbits.max().map(|last| last + 1)
}

/// The bit that stands for the edge between two distinct nodes.
pub fn pair_bit(u: usize, v: usize) -> usize {
    1 << (u.max(v) * (u.max(v) - 1) / 2 + u.min(v))
}

/// A graph on up to five nodes, as one bit for each pair, after renaming node `i` to `names[i]`.
pub fn edge_bits(edges: &str, names: &[usize]) -> usize {
    let bit = |edge: &str| {
        let [u, v] = [0, 1].map(|end| names[usize::from(edge.as_bytes()[end] - b'a')]);
        pair_bit(u, v)
    };
    edges.split(' ').map(bit).sum()
}

pub fn permutations(len: usize) -> Vec<Vec<usize>> {
    (0..len).fold(vec![vec![]], |shorter, new| {
        let insert_anywhere =
            |order: Vec<usize>| (0..=new).map(move |at| [&order[..at], &[new], &order[at..]].concat());
        shorter.into_iter().flat_map(insert_anywhere).collect()
    })
}

/// For each orbit j, the pairs (i, copies): an induced instance of j holds that many copies of the lower
/// orbit i on the same nodes.
type Containment = Vec<Vec<(usize, i8)>>;

/// Classifies every subset of every graphlet's edges. `marked_orbit` takes the edges of a renamed graphlet and the
/// orbits of its nodes 0 and 1, and gives the orbit of the marked node or edge, if it has one.
fn derive_containment(num_orbits: usize, marked_orbit: impl Fn(usize, [usize; 2]) -> Option<usize>) -> Containment {
    let mut contained = vec![Vec::new(); num_orbits];
    for size in 3..=5 {
        let mut orbit_of_edges = [None; 1 << 10];
        let mut instances = vec![0; num_orbits];
        for names in permutations(size) {
            let marked = [0, 1].map(|new| names.iter().position(|&name| name == new).expect("a permutation"));
            for (edges, orbits) in GRAPHLETS.iter().filter(|(_, orbits)| orbits.len() == size) {
                let edges = edge_bits(edges, &names);
                if let Some(orbit) = marked_orbit(edges, marked.map(|node| orbits[node])) {
                    (instances[orbit], orbit_of_edges[edges]) = (edges, Some(orbit));
                }
            }
        }
        for (orbit, &whole) in instances.iter().enumerate().filter(|(_, whole)| **whole != 0) {
            let mut copies = vec![0; num_orbits];
            let subsets = (0..whole).filter(|subset| subset & !whole == 0);
            subsets.filter_map(|subset| orbit_of_edges[subset]).for_each(|lower| copies[lower] += 1);
            contained[orbit] = copies.into_iter().enumerate().filter(|&(_, copies)| copies > 0).collect();
        }
    }
    contained
}

static NODES_CONTAINED: LazyLock<Containment> =
    LazyLock::new(|| derive_containment(NUM_ORBITS, |_, [first, _]| Some(first)));

static EDGES_CONTAINED: LazyLock<Containment> = LazyLock::new(|| {
    derive_containment(NUM_EDGE_ORBITS, |edges, [a, b]| {
        EDGE_ORBITS.iter().position(|&ends| ends == [a.min(b), a.max(b)]).filter(|_| edges & pair_bit(0, 1) != 0)
    })
});

/// Derives the conversions now; see [`super::prepare`].
pub fn prepare() {
    LazyLock::force(&NODES_CONTAINED);
    LazyLock::force(&EDGES_CONTAINED);
}

/// Turns non-induced counts into induced ones.
#[inline(always)]
pub fn make_induced<const ORBITS: usize>(counts: &mut [i128; ORBITS]) {
    // No intermediate value exceeds the count that it is taken from, so 64 bits nearly always do.
    if counts.iter().all(|&count| count >> 63 == 0) {
        let mut narrow = counts.map(|count| count as i64);
        back_substitute(&NODES_CONTAINED, &mut narrow);
        *counts = narrow.map(i128::from);
    } else {
        back_substitute(&NODES_CONTAINED, counts);
    }
}

/// The same for the counts of an edge.
#[inline(always)]
pub fn make_edges_induced(counts: &mut [i64; NUM_EDGE_ORBITS]) {
    back_substitute(&EDGES_CONTAINED, counts);
}

#[inline(always)]
fn back_substitute<N: Copy + PartialEq + From<i8> + Mul<Output = N> + SubAssign>(
    containment: &Containment,
    counts: &mut [N],
) {
    for (orbit, contained) in containment[..counts.len()].iter().enumerate().rev() {
        let induced = counts[orbit];
        if induced != N::from(0) {
            for &(lower, copies) in contained {
                counts[lower] -= N::from(copies) * induced;
            }
        }
    }
}

//! Each orbit's non-induced count, from degrees, triangles and the sums that the passes collected.
//!
//! A formula cuts its pattern at a node, an edge or a triangle, multiplies the ways to attach the parts,
//! and subtracts the smaller patterns that appear where two parts share a node. In this file `n[k]` is
//! Nk of the node, `d` its degree, `du` a neighbour's degree, and `t` the triangles on the edge between them.

use super::choose;
use super::ranked::Ranked;
use super::tally::{FiveNodeTally, orbit};
use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::Task;
use crate::runtime::simd::prefetch;

/// The graph with the triangles on each of its arcs.
#[derive(Clone, Copy)]
pub struct Counts<'a> {
    pub ranked: &'a Ranked,
    pub triangles: &'a [u32],
}

fn wedge_ends(edges: &Adjacency, node: usize) -> i64 {
    edges.row(node).iter().map(|&neighbor| edges.degree(neighbor as usize) as i64 - 1).sum()
}

pub fn up_to_three(edges: &Adjacency, node: usize, triangles: i64) -> [i128; 4] {
    let d = edges.degree(node) as i64;
    [d.into(), wedge_ends(edges, node).into(), choose::<2>(d), triangles.into()]
}

/// The degree, N1 and N3 of each node, side by side for its neighbours to read.
pub fn node_basics(task: &Task, counts: Counts) -> Result<Vec<[u32; 3]>> {
    let edges = &counts.ranked.edges;
    edges.per_node(task, |node| {
        let triangles = counts.triangles[edges.arcs(node)].iter().sum::<u32>() / 2;
        [edges.degree(node) as u32, wedge_ends(edges, node) as u32, triangles]
    })
}

/// Gives the orbits of up to four nodes.
pub struct SmallOrbits<'a> {
    counts: Counts<'a>,
    basics: Vec<[u32; 3]>,
    squares: Vec<i64>,
    diamonds_and_cliques: Vec<[i64; 2]>,
}

impl<'a> SmallOrbits<'a> {
    pub fn new(
        task: &Task,
        counts: Counts<'a>,
        squares: Vec<i64>,
        diamonds_and_cliques: Vec<[i64; 2]>,
    ) -> Result<Self> {
        Ok(Self { counts, basics: node_basics(task, counts)?, squares, diamonds_and_cliques })
    }

    /// Each neighbour with the triangles on the edge to it.
    fn arcs(&self, node: usize) -> impl Iterator<Item = (usize, i64)> {
        let edges = &self.counts.ranked.edges;
        edges.row(node).iter().zip(&self.counts.triangles[edges.arcs(node)]).map(|(&u, &t)| (u as usize, i64::from(t)))
    }

    /// For a loop in the original order that is at `node`: starts loading what the next few need.
    pub fn look_ahead(&self, node: usize) {
        let Counts { ranked, triangles } = self.counts;
        if node + 12 < ranked.num_nodes() {
            let [next, soon, far] = [2, 6, 12].map(|ahead| ranked.rank(node + ahead));
            prefetch(&ranked.edges.offsets, far);
            prefetch(&self.basics, far);
            prefetch(&self.squares, far);
            prefetch(&self.diamonds_and_cliques, far);
            prefetch(&ranked.edges.neighbors, ranked.edges.offsets[soon]);
            prefetch(triangles, ranked.edges.offsets[soon]);
            ranked.edges.row(next).iter().take(16).for_each(|&neighbor| prefetch(&self.basics, neighbor as usize));
        }
    }

    pub fn of(&self, node: usize) -> [i128; 15] {
        let [d, n1, n3] = self.basics[node].map(i64::from);
        let [mut around_n1, mut around_n3, mut n6, mut n10, mut n13] = [0; 5];
        for (u, t) in self.arcs(node) {
            let [du, n1_u, n3_u] = self.basics[u].map(i64::from);
            around_n1 += n1_u;
            around_n3 += n3_u;
            n6 += (du - 1) * (du - 2) / 2;
            n10 += t * (du - 2);
            n13 += t * (t - 1) / 2;
        }
        let (n2, [n12, n14]) = (d * (d - 1) / 2, self.diamonds_and_cliques[node]);
        let (n4, n5) = (around_n1 - 2 * n2 - 2 * n3, (d - 1) * n1 - 2 * n3);
        let (n8, n9, n11) = (self.squares[node], around_n3 - 2 * n3, (d - 2) * n3);
        let mut n = [d, n1, n2, n3, n4, n5, n6, 0, n8, n9, n10, n11, n12, n13, n14].map(i128::from);
        n[7] = choose::<3>(d);
        n
    }

    /// Every node's counts, for its neighbours to read. N7 alone may not fit, and no neighbour reads it.
    pub fn table(&self, task: &Task) -> Result<Vec<[i64; 15]>> {
        self.counts.ranked.edges.per_node(task, |node| self.of(node).map(|count| count as i64))
    }
}

pub fn up_to_five(small: &SmallOrbits, table: &[[i64; 15]], tally: &FiveNodeTally, node: usize) -> [i128; 73] {
    let mut n = [0; 73];
    n[..15].copy_from_slice(&table[node].map(i128::from));
    let degree = table[node][0];
    n[7] = choose::<3>(degree);

    // The sums over neighbours: `around[k]` of their Nk, and the first terms of some orbits.
    let mut around = [0_i128; 15];
    for (u, t) in small.arcs(node) {
        around.iter_mut().zip(table[u]).for_each(|(sum, count)| *sum += i128::from(count));
        let [du, n1_u, _, n3_u, ..] = table[u];
        n[22] += choose::<3>(du - 1);
        n[29] += i128::from(t * n1_u);
        n[31] += i128::from((n3_u - t) * (du - 3));
        n[32] += i128::from(t) * choose::<2>(du - 2);
        n[41] += choose::<2>(t) * i128::from(du - 3);
        n[43] += i128::from(t * (n3_u - 1));
        n[55] += choose::<3>(t);
    }
    let (d, listed) = (n[0], tally.totals(node));

    n[15] = around[4] - n[5] - 2 * n[8] - 2 * n[11];
    n[16] = (d - 1) * n[4] - 2 * n[8] - n[10];
    n[17] = choose::<2>(n[1] as i64) - n[3] - n[6] - n[8] - n[10];
    n[18] = around[6] - 3 * n[7] - n[10];
    n[19] = around[5] - n[4] - n[5] - n[10];
    n[20] = (d - 1) * n[6] - n[10];
    n[21] = choose::<2>(degree - 1) * n[1] - 2 * n[11];
    n[23] = choose::<4>(degree);
    n[24] = around[10] - n[10] - 2 * n[11] - 2 * n[12];
    n[25] = listed[orbit::<25>()] - n[12];
    n[26] = (d - 2) * n[10] - 2 * n[13];
    n[27] = around[9] - n[11] - 2 * n[13];
    n[28] = (d - 1) * n[9] - 2 * n[12];
    n[29] -= 4 * n[3] + n[10] + 2 * n[11] + 2 * n[12] + 2 * n[13];
    n[30] = n[1] * n[3] - 2 * n[3] - n[10] - 2 * n[13];
    n[33] = n[3] * choose::<2>(degree - 2);
    n[34] = listed[orbit::<34>()] - 5 * n[3] - n[9] - n[10] - 2 * n[11];
    n[35] = around[8] - 2 * n[8] - n[13];
    n[36] = listed[orbit::<36>()] - n[13];
    n[37] = listed[orbit::<37>()] - 2 * n[12];
    n[38] = (d - 2) * n[8] - n[13];
    n[39] = around[13] - 2 * n[12] - n[13];
    n[40] = listed[orbit::<40>()];
    n[42] = (d - 3) * n[13];
    n[43] -= 2 * n[12] + 2 * n[13];
    n[44] = choose::<2>(n[3] as i64) - n[13];
    n[45] = around[12] - 2 * n[13] - 3 * n[14];
    n[46] = listed[orbit::<46>()] / 2 - n[11] - 3 * n[14]; // an edge credits its apexes from both ends
    n[47] = (d - 2) * n[12] - 3 * n[14];
    n[48] = listed[orbit::<48>()] - 6 * n[14];
    n[49] = listed[orbit::<49>()];
    n[50] = listed[orbit::<50>()];
    n[51] = listed[orbit::<51>()] - 2 * n[12] - 2 * n[13];
    n[52] = listed[orbit::<52>()] - 2 * n[13];
    n[53] = listed[orbit::<53>()] - 2 * n[12] - 2 * n[13];
    n[54] = listed[orbit::<54>()];
    n[56] = around[14] - 3 * n[14];
    n[57] = listed[orbit::<57>()];
    n[58] = (d - 3) * n[14];
    n[59] = listed[orbit::<59>()] - 2 * n[13] - 6 * n[14];
    n[60] = listed[orbit::<60>()] - 6 * n[14];
    n[61] = listed[orbit::<61>()] - 3 * n[14];
    n[62] = listed[orbit::<62>()];
    n[63] = listed[orbit::<63>()];
    n[64] = listed[orbit::<64>()];
    n[65] = listed[orbit::<65>()] / 4 - 3 * n[14]; // twice the cliques, from both ends
    n[66] = listed[orbit::<66>()];
    n[67] = listed[orbit::<67>()];
    n[68] = listed[orbit::<68>()];
    n[69] = listed[orbit::<69>()] / 2; // the rim has two opposite pairs
    n[70] = listed[orbit::<70>()];
    n[71] = listed[orbit::<71>()];
    n[72] = listed[orbit::<72>()] / 4; // a node lies in four of a 5-clique's 4-cliques
    n
}

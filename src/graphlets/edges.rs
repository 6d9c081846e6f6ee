//! The 12 orbits that an edge can hold in the graphlets of 3 and 4 nodes. O(m x degeneracy) time, plus the cliques.
//!
//! The passes are those of the node orbits, crediting edges. With fewer than 2^31 edges, every count fits 63 bits.

use bytemuck::Zeroable;
use fearless_simd::Simd;

use super::catalog::{self, NUM_EDGE_ORBITS};
use super::cliques::{TriangleSink, for_each_lowest};
use super::formulas::{Counts, node_basics};
use super::neighborhood::{Neighborhood, Width};
use super::ranked::{Ranked, SharedRows};
use super::{check_edge_count, wedges};
use crate::Result;
use crate::graph::Graph;
use crate::runtime::{Task, buffer, split_at_ends};

/// Sums over the triangles on one edge. They are kept on its arc to the higher end.
#[derive(Clone, Copy, Zeroable)]
struct TriangleSums {
    /// The further triangles on their other two sides.
    diamonds: u64,
    /// Over the apexes, their degree less 2.
    apex_tails: u32,
    cliques: u32,
}

impl TriangleSums {
    #[inline(always)]
    fn add(&mut self, diamonds: u64, apex_tails: u32, cliques: u32) {
        self.diamonds += diamonds;
        self.apex_tails += apex_tails;
        self.cliques += cliques;
    }
}

struct EdgeCredits<'a, 'rows> {
    rows: &'a SharedRows<'rows, TriangleSums>,
    /// For the arcs from the anchor to the members, with each clique counted twice.
    own: Vec<TriangleSums>,
    member_tails: Vec<u32>,
}

impl TriangleSink for EdgeCredits<'_, '_> {
    #[inline(always)]
    fn take<S: Simd, const WORDS: usize>(
        &mut self,
        simd: S,
        width: Width<WORDS>,
        Counts { ranked, triangles }: Counts,
        lowest: usize,
        around: &Neighborhood,
    ) -> Result<()> {
        let (members, on_arc) = (ranked.higher(lowest), &triangles[ranked.higher_arcs(lowest)]);
        let tails = |node: usize| ranked.degree(node) as u32 - 2;
        buffer::grow(&mut self.own, members.len())?;
        self.member_tails.clear();
        buffer::reserve(&mut self.member_tails, members.len())?;
        self.member_tails.extend(members.iter().map(|&member| tails(member as usize)));

        for edges in around.edges().chunk_by(|a, b| a.low == b.low) {
            let low = edges[0].low as usize;
            let node = members[low] as usize;
            let mut row = self.rows.lock(node);
            // Both lists ascend, so one scan finds every edge's arc.
            let mut onward = ranked.higher(node).iter().zip(&mut row[ranked.lower_arcs(node).len()..]);
            for &edge in edges {
                let (high, cliques) = (edge.high as usize, around.common(simd, width, edge));
                let [to_low, to_high, across] = [on_arc[low], on_arc[high], edge.triangles].map(|t| u64::from(t - 1));
                let (_, sums) = onward.find(|(end, _)| **end == members[high]).expect("the members are adjacent");
                sums.add(to_low + to_high, tails(lowest), cliques);
                self.own[low].add(to_high + across, self.member_tails[high], cliques);
                self.own[high].add(to_low + across, self.member_tails[low], cliques);
            }
        }
        for (sums, own) in self.rows.lock(lowest)[ranked.lower_arcs(lowest).len()..].iter_mut().zip(&mut self.own) {
            let own = std::mem::replace(own, TriangleSums::zeroed());
            sums.add(own.diamonds, own.apex_tails, own.cliques / 2);
        }
        Ok(())
    }
}

/// The induced counts of each edge of an undirected graph in turn, numbered as by ORCA (Hočevar and Demšar 2016).
pub fn edge_orbit_counts(task: &Task, graph: &Graph) -> Result<Vec<i64>> {
    let edges = graph.outgoing();
    check_edge_count(edges)?;
    let mut output = buffer::zeroed::<[i64; NUM_EDGE_ORBITS]>(graph.num_edges())?;

    let ranked = Ranked::new(task, edges)?;
    let mut squares = buffer::zeroed(edges.num_arcs())?;
    let (triangles, _) = wedges::triangles_and_squares(task, &ranked, Some(&ranked.share_rows(&mut squares)?))?;
    let counts = Counts { ranked: &ranked, triangles: &triangles };
    let mut sums = buffer::zeroed(edges.num_arcs())?;
    let rows = ranked.share_rows(&mut sums)?;
    for_each_lowest(task, counts, || Ok(EdgeCredits { rows: &rows, own: Vec::new(), member_tails: Vec::new() }))?;
    drop(rows);
    let basics = node_basics(task, counts)?;

    let non_induced = |u: usize, v: usize| {
        let (up, down) = (ranked.arc(u.min(v), u.max(v)), ranked.arc(u.max(v), u.min(v)));
        let ([du, n1_u, n3_u], [dv, n1_v, n3_v]) = (basics[u].map(i64::from), basics[v].map(i64::from));
        let (t, sums) = (i64::from(triangles[up]), sums[up]);
        [
            du + dv - 2,                                       // 3-node path
            t,                                                 // triangle
            n1_u + n1_v - (du + dv - 2) - 2 * t,               // 4-node path: an end
            (du - 1) * (dv - 1) - t,                           // its middle
            (du - 1) * (du - 2) / 2 + (dv - 1) * (dv - 2) / 2, // star
            i64::from(squares[up] + squares[down]),            // square
            n3_u + n3_v - 2 * t,                               // tailed triangle: the tail
            sums.apex_tails.into(),                            // the side opposite the tail
            t * (du + dv - 4),                                 // a side beside it
            sums.diamonds as i64,                              // diamond: the rim
            t * (t - 1) / 2,                                   // its chord
            sums.cliques.into(),                               // clique
        ]
    };
    task.stage("orbits: formulas", graph.num_edges());
    let blocks = edges.blocks(1 << 13);
    let block_edges = task.map(blocks.clone(), |nodes| Ok(nodes.map(|node| graph.edge_arcs(node).len()).sum()))?;
    let block_ends = block_edges.into_iter().scan(0, |end, len: usize| {
        *end += len;
        Some(*end)
    });
    task.for_each(blocks.zip(split_at_ends(&mut output, block_ends)), |(nodes, rows)| {
        task.advance(rows.len());
        let pairs = nodes.flat_map(|u| edges.neighbors[graph.edge_arcs(u)].iter().map(move |&v| (u, v as usize)));
        for (row, (u, v)) in rows.iter_mut().zip(pairs) {
            *row = non_induced(ranked.rank(u), ranked.rank(v));
            catalog::make_edges_induced(row);
        }
        Ok(())
    })?;
    Ok(output.into_flattened())
}

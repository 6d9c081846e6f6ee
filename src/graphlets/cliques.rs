//! The patterns that a triangle or a clique holds together, counted in each anchor's neighbourhood.
//!
//! An edge between two neighbours is a triangle at the anchor, and each common neighbour of its ends
//! there makes a 4-clique.

use bytemuck::Zeroable;
use fearless_simd::{Simd, dispatch};

use super::choose;
use super::formulas::Counts;
use super::neighborhood::{Neighborhood, Width, with_width};
use super::pairs::PairScratch;
use super::tally::{FiveNodeTally, FiveNodeWriter, orbit};
use crate::Result;
use crate::runtime::simd::set_bits;
use crate::runtime::{Task, buffer};

/// One thread's share of [`for_each_lowest`].
pub trait TriangleSink: Send {
    /// Takes the triangles whose lowest node is `lowest`: the edges `around` it, among its higher neighbours.
    fn take<S: Simd, const WORDS: usize>(
        &mut self,
        simd: S,
        width: Width<WORDS>,
        counts: Counts,
        lowest: usize,
        around: &Neighborhood,
    ) -> Result<()>;
}

/// Meets each triangle once, from its lowest node. Returns the sinks that were made.
pub fn for_each_lowest<T: TriangleSink>(
    task: &Task,
    counts: Counts,
    make_sink: impl Fn() -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let ranked = counts.ranked;
    ranked.stage(task, "orbits: cliques");
    let make_scratch = || Ok((Neighborhood::new(ranked.num_nodes())?, make_sink()?));
    let scratch = task.for_each_with(ranked.anchor_blocks().into_iter(), make_scratch, |(around, sink), anchors| {
        for lowest in anchors.clone() {
            let on_arcs = &counts.triangles[ranked.higher_arcs(lowest)];
            if on_arcs.len() > 1 && on_arcs.iter().any(|&triangles| triangles > 0) {
                dispatch!(task.simd, simd => with_width!(on_arcs.len(), width => {
                    around.load(width, counts, lowest, ranked.higher_arcs(lowest))?;
                    if around.edges().is_empty() { Ok(()) } else { sink.take(simd, width, counts, lowest, around) }
                }))?;
            }
        }
        ranked.advance(task, &anchors);
        Ok(())
    })?;
    Ok(scratch.into_iter().map(|(_, sink)| sink).collect())
}

/// Diamonds and cliques, for the members of one neighbourhood and for every node.
struct NodeCredits {
    members: Vec<[i64; 2]>,
    totals: Vec<[i64; 2]>,
}

impl TriangleSink for NodeCredits {
    #[inline(always)]
    fn take<S: Simd, const WORDS: usize>(
        &mut self,
        simd: S,
        width: Width<WORDS>,
        counts: Counts,
        lowest: usize,
        around: &Neighborhood,
    ) -> Result<()> {
        let arcs = counts.ranked.higher_arcs(lowest);
        buffer::grow(&mut self.members, arcs.len())?;
        let (on_arc, credits, totals) = (&counts.triangles[arcs], &mut self.members[..], &mut self.totals[..]);
        let mut own = [0, 0];
        for &edge in around.edges() {
            let (low, high, cliques) =
                (edge.low as usize, edge.high as usize, i64::from(around.common(simd, width, edge)));
            for (credit, opposite) in [(low, high), (high, low)] {
                credits[credit][0] += i64::from(on_arc[opposite] - 1);
                credits[credit][1] += cliques;
            }
            own = [own[0] + i64::from(edge.triangles - 1), own[1] + cliques];
        }
        // A clique has three edges among the members, and two of them at each member.
        let mut add = |node: usize, diamonds: i64, cliques: i64| {
            totals[node] = [totals[node][0] + diamonds, totals[node][1] + cliques];
        };
        add(lowest, own[0], own[1] / 3);
        for (&node, credit) in counts.ranked.higher(lowest).iter().zip(credits) {
            let [diamonds, cliques] = std::mem::take(credit);
            add(node as usize, diamonds, cliques / 2);
        }
        Ok(())
    }
}

/// For each node, the diamonds with it on the rim (N12) and its 4-cliques (N14).
pub fn diamonds_and_cliques(task: &Task, counts: Counts) -> Result<Vec<[i64; 2]>> {
    let num_nodes = counts.ranked.num_nodes();
    let sinks =
        for_each_lowest(task, counts, || Ok(NodeCredits { members: Vec::new(), totals: buffer::zeroed(num_nodes)? }))?;
    let mut totals = buffer::zeroed(num_nodes)?;
    task.fill(&mut totals, |node| [0, 1].map(|column| sinks.iter().map(|sink| sink.totals[node][column]).sum()))?;
    Ok(totals)
}

/// Sums over the triangles on the arc from the anchor to one member.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
struct ArcSums {
    /// Over the apexes, their degree less 2.
    apex_tails: u64,
    /// Over the apexes, the other triangles on their edge to the anchor.
    diamonds: u64,
    twice_cliques: u64,
    /// This arc's part of the squares on its edge.
    squares: u64,
}

impl ArcSums {
    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.apex_tails += other.apex_tails;
        self.diamonds += other.diamonds;
        self.twice_cliques += other.twice_cliques;
        self.squares += other.squares;
    }
}

#[derive(Clone, Copy, Zeroable)]
struct Member {
    arc: ArcSums,
    /// The sums of the arcs that lie opposite this member in a triangle.
    opposite: ArcSums,
    tails: u64,
    other_triangles: u64,
    /// N70, and four times N72.
    near_cliques: u64,
    five_cliques: u64,
}

struct Scratch<'a> {
    around: Neighborhood,
    members: Vec<Member>,
    apexes: Vec<u64>,
    pairs: PairScratch,
    writer: FiveNodeWriter<'a>,
}

/// Tallies every listed orbit but 34, 36 and 51. `arc_squares` comes from [`super::cycles::count`].
pub fn count_in_neighborhoods(task: &Task, counts: Counts, arc_squares: &[u32], tally: &FiveNodeTally) -> Result<()> {
    let (ranked, num_nodes) = (counts.ranked, counts.ranked.num_nodes());
    ranked.stage(task, "orbits: neighbourhoods");
    let make_scratch = || {
        let (around, pairs) = (Neighborhood::new(num_nodes)?, PairScratch::new(num_nodes)?);
        Ok(Scratch { around, members: Vec::new(), apexes: Vec::new(), pairs, writer: tally.writer()? })
    };
    task.for_each_with(ranked.anchor_blocks().into_iter(), make_scratch, |scratch, anchors| {
        for anchor in anchors.clone().filter(|&anchor| ranked.degree(anchor) > 1) {
            let Scratch { around, pairs, writer, .. } = scratch;
            with_width!(ranked.edges.degree(anchor), width => {
                around.load(width, counts, anchor, ranked.edges.arcs(anchor))?;
                dispatch!(task.simd, simd => pairs.count_from(simd, width, task, (ranked, anchor), around, writer))?;
                dispatch!(task.simd, simd => scratch.sum_over_triangles(simd, width, counts, anchor, arc_squares))?;
                dispatch!(task.simd, simd => scratch.count_five_cliques(simd, width, task, counts, anchor))?;
            });
            scratch.credit_members(counts, anchor);
        }
        ranked.advance(task, &anchors);
        Ok(())
    })?;
    Ok(())
}

impl Scratch<'_> {
    #[inline(always)]
    fn sum_over_triangles<S: Simd, const WORDS: usize>(
        &mut self,
        simd: S,
        width: Width<WORDS>,
        Counts { ranked, triangles }: Counts,
        anchor: usize,
        arc_squares: &[u32],
    ) -> Result<()> {
        self.members.clear();
        buffer::reserve(&mut self.members, ranked.edges.degree(anchor))?;
        self.members.extend(ranked.edges.arcs(anchor).map(|arc| Member {
            arc: ArcSums { squares: arc_squares[arc].into(), ..ArcSums::zeroed() },
            tails: (ranked.edges.degree(ranked.edges.neighbors[arc] as usize) as u64).saturating_sub(2),
            other_triangles: triangles[arc].saturating_sub(1).into(),
            ..Member::zeroed()
        }));
        let members = &mut self.members[..];
        let [mut bulls, mut books, mut fans, mut roofed_cliques, mut near_cliques] = [0_i128; 5];
        for &edge in self.around.edges() {
            let (low, high, cliques) = (edge.low as usize, edge.high as usize, self.around.common(simd, width, edge));
            for (member, apex) in [(low, high), (high, low)] {
                let (apex_tails, diamonds) = (members[apex].tails, members[apex].other_triangles);
                members[member].arc.add(ArcSums { apex_tails, diamonds, twice_cliques: cliques.into(), squares: 0 });
            }
            bulls += i128::from(members[low].tails * members[high].tails);
            books += choose::<2>(i64::from(edge.triangles) - 1);
            fans += i128::from(members[low].other_triangles * members[high].other_triangles);
            roofed_cliques += i128::from(i64::from(cliques) * (i64::from(edge.triangles) - 2));
            near_cliques += choose::<2>(cliques.into());
        }
        for edge in self.around.edges() {
            let (low, high) = (members[edge.low as usize].arc, members[edge.high as usize].arc);
            members[edge.low as usize].opposite.add(high);
            members[edge.high as usize].opposite.add(low);
        }
        self.writer.add(
            anchor,
            [
                (orbit::<25>(), bulls),
                (orbit::<54>(), books),
                (orbit::<61>(), fans),
                (orbit::<66>(), roofed_cliques),
                (orbit::<71>(), near_cliques),
            ],
        );
        Ok(())
    }

    /// For each triangle whose lowest node is the anchor, takes the nodes that make it a 4-clique. Two of
    /// them make a 5-clique less at most one edge (70); two adjacent ones make a 5-clique (72).
    #[inline(always)]
    fn count_five_cliques<S: Simd, const WORDS: usize>(
        &mut self,
        simd: S,
        width: Width<WORDS>,
        task: &Task,
        counts: Counts,
        anchor: usize,
    ) -> Result<()> {
        let (around, members, num_lower) = (&self.around, &mut self.members[..], counts.ranked.lower(anchor).len());
        buffer::grow(&mut self.apexes, width.words())?;
        let apexes = &mut self.apexes[..width.words()];
        let mut own = 0;
        for edge in &around.edges()[around.edges().partition_point(|edge| (edge.low as usize) < num_lower)..] {
            task.check()?;
            let (low, high) = (edge.low as usize, edge.high as usize);
            let (low_row, high_row) = (around.higher_row(width, low), around.higher_row(width, high));
            let num_apexes = width.shared(simd, low_row, high_row);
            if num_apexes < 2 {
                continue;
            }
            apexes.iter_mut().zip(low_row.iter().zip(high_row)).for_each(|(word, (a, b))| *word = a & b);
            for (index, &word) in apexes.iter().enumerate() {
                set_bits(word).for_each(|bit| members[64 * index + bit].near_cliques += u64::from(num_apexes - 1));
            }
            // Each 4-clique is met once, and credits its four nodes with the 5-cliques that hold it.
            let mut extensions = 0;
            for (index, &word) in apexes.iter().enumerate().skip(high / 64) {
                for bit in set_bits(if index == high / 64 { word >> (high % 64) << (high % 64) } else { word }) {
                    let fifths = u64::from(width.shared(simd, apexes, around.higher_row(width, 64 * index + bit)));
                    members[64 * index + bit].five_cliques += fifths;
                    extensions += fifths;
                }
            }
            members[low].five_cliques += extensions;
            members[high].five_cliques += extensions;
            own += i128::from(extensions);
        }
        self.writer.add(anchor, [(orbit::<72>(), own)]);
        Ok(())
    }

    fn credit_members(&mut self, Counts { ranked, triangles }: Counts, anchor: usize) {
        let degree = i128::from(ranked.degree(anchor));
        let [mut tailed_squares, mut houses, mut tailed_diamonds, mut tailed_cliques, mut roofed_cliques] = [0; 5];
        for (arc, member) in ranked.edges.arcs(anchor).zip(&self.members) {
            let (node, on_arc) = (ranked.edges.neighbors[arc] as usize, i128::from(triangles[arc]));
            let (squares, diamonds) = (i128::from(member.arc.squares), i128::from(member.arc.diamonds));
            if on_arc == 0 && squares == 0 {
                continue;
            }
            let (tails, cliques) = (i128::from(member.tails), i128::from(member.arc.twice_cliques / 2));
            tailed_squares += squares * tails;
            houses += squares * on_arc;
            tailed_diamonds += (on_arc - 1) * i128::from(member.arc.apex_tails);
            tailed_cliques += cliques * (tails - 1);
            roofed_cliques += cliques * (on_arc - 2);
            self.writer.add(
                node,
                [
                    (orbit::<37>(), squares * (degree - 2)),
                    (orbit::<53>(), squares * on_arc),
                    (orbit::<40>(), diamonds * (degree - 3)),
                    (orbit::<60>(), diamonds * (on_arc - 1)),
                    (orbit::<46>(), member.opposite.apex_tails.into()),
                    (orbit::<59>(), member.opposite.diamonds.into()),
                    (orbit::<65>(), member.opposite.twice_cliques.into()),
                    (orbit::<52>(), member.opposite.squares.into()),
                    (orbit::<70>(), member.near_cliques.into()),
                    (orbit::<72>(), member.five_cliques.into()),
                ],
            );
        }
        self.writer.add(
            anchor,
            [
                (orbit::<37>(), tailed_squares),
                (orbit::<53>(), houses),
                (orbit::<48>(), tailed_diamonds),
                (orbit::<57>(), tailed_cliques),
                (orbit::<67>(), roofed_cliques),
            ],
        );
    }
}

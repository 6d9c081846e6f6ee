//! The patterns held together by two nodes with three or more common neighbours: K(2,3) (orbits 49 and
//! 50), K(2,3) with an edge among the three (62 to 64), and the wheel (68 and 69).
//!
//! The lower node of the pair is the anchor, so the common neighbours are a short row of bits. The
//! cost is at most one AND and population count for each wedge of the graph.

use fearless_simd::Simd;

use super::choose;
use super::neighborhood::{Neighborhood, Width, set_bit};
use super::ranked::Ranked;
use super::tally::{FiveNodeWriter, orbit};
use crate::Result;
use crate::runtime::simd::set_bits;
use crate::runtime::{Task, buffer};

/// About what a binary search costs, in steps of a scan.
const SEARCH_COST: usize = 12;

pub struct PairScratch {
    /// Each partner's slot, from 1 up. Slot 0 takes the bits of nodes that are not partners.
    slots: Vec<u32>,
    partners: Vec<u32>,
    /// For each slot, the members that the partner shares with the anchor. Zero between anchors.
    common: Vec<u64>,
    /// For each member: N49, N62, N64 and twice N69.
    credits: Vec<[u64; 4]>,
    /// The common members of one pair, each with its neighbours among them.
    inner_degrees: Vec<[u32; 2]>,
}

impl PairScratch {
    pub fn new(num_nodes: usize) -> Result<Self> {
        let (slots, partners) = (buffer::zeroed(num_nodes)?, buffer::zeroed(num_nodes + 2)?);
        Ok(Self { slots, partners, common: Vec::new(), credits: Vec::new(), inner_degrees: Vec::new() })
    }

    /// Fills `common` for the higher nodes that may share three members, and returns the slots used.
    #[inline(always)]
    fn find_partners<const WORDS: usize>(
        &mut self,
        width: Width<WORDS>,
        ranked: &Ranked,
        anchor: usize,
    ) -> Result<usize> {
        let (edges, words) = (&ranked.edges, width.words());
        let above_anchor = |member: u32| &edges.row(member as usize)[edges.count_below(member as usize, anchor + 1)..];
        let members = edges.row(anchor);
        let (slots, partners, mut next) = (&mut self.slots[..], &mut self.partners[..], 1);
        // Such a node is a neighbour of some member besides the two of highest degree.
        let (others, hubs) = members.split_at(members.len() - 2);
        for (place, &member) in others.iter().enumerate() {
            let nodes = above_anchor(member);
            buffer::grow(&mut self.common, (next + nodes.len()).min(ranked.num_nodes() - anchor) * words)?;
            let (common, bit) = (&mut self.common[place / 64..], 1 << (place % 64));
            for &node in nodes {
                let known = slots[node as usize];
                let slot = if known == 0 { next as u32 } else { known };
                (slots[node as usize], partners[next]) = (slot, node);
                next += usize::from(known == 0);
                common[slot as usize * words] |= bit;
            }
        }
        buffer::grow(&mut self.common, words)?;
        for (place, &hub) in (others.len()..).zip(hubs) {
            let nodes = above_anchor(hub);
            if nodes.len() < SEARCH_COST * next {
                nodes
                    .iter()
                    .for_each(|&node| set_bit(&mut self.common[slots[node as usize] as usize * words..], place));
            } else {
                for slot in (1..next).filter(|&slot| edges.row(partners[slot] as usize).binary_search(&hub).is_ok()) {
                    set_bit(&mut self.common[slot * words..], place);
                }
            }
        }
        Ok(next)
    }

    #[inline(always)]
    pub fn count_from<S: Simd, const WORDS: usize>(
        &mut self,
        simd: S,
        width: Width<WORDS>,
        task: &Task,
        (ranked, anchor): (&Ranked, usize),
        around: &Neighborhood,
        writer: &mut FiveNodeWriter,
    ) -> Result<()> {
        let members = ranked.edges.row(anchor);
        if members.len() < 3 {
            return Ok(());
        }
        let num_slots = self.find_partners(width, ranked, anchor)?;
        buffer::grow(&mut self.credits, members.len())?;
        buffer::grow(&mut self.inner_degrees, members.len())?;
        let (credits, inner_degrees, mut own) = (&mut self.credits[..], &mut self.inner_degrees[..], [0; 3]);
        for (slot, &partner) in self.partners[..num_slots].iter().enumerate().skip(1) {
            self.slots[partner as usize] = 0;
            let common = width.row(&self.common, slot);
            let size = u64::from(width.shared(simd, common, common));
            if size < 3 {
                continue;
            }
            task.check()?;
            let (mut len, mut inner_arcs) = (0, 0);
            for (index, &word) in common.iter().enumerate() {
                for bit in set_bits(word) {
                    let degree = around.neighbors_in(simd, width, common, 64 * index + bit);
                    inner_degrees[len] = [(64 * index + bit) as u32, degree];
                    (len, inner_arcs) = (len + 1, inner_arcs + u64::from(degree));
                }
            }
            let (other_pairs, inner_edges, mut wheels) = ((size - 1) * (size - 2) / 2, inner_arcs / 2, 0);
            for &[member, degree] in &inner_degrees[..len] {
                let degree = u64::from(degree);
                let spokes = degree * degree.wrapping_sub(1) / 2;
                let gains = [other_pairs, inner_edges - degree, degree * (size - 2), spokes];
                credits[member as usize].iter_mut().zip(gains).for_each(|(credit, gain)| *credit += gain);
                wheels += spokes;
            }
            let gains = [choose::<3>(size as i64), (inner_edges * (size - 2)).into(), wheels.into()];
            writer.add(
                partner as usize,
                [(orbit::<50>(), gains[0]), (orbit::<63>(), gains[1]), (orbit::<68>(), gains[2])],
            );
            own.iter_mut().zip(gains).for_each(|(own, gain)| *own += gain);
        }
        self.common[..num_slots * width.words()].fill(0);
        if own[0] > 0 {
            writer.add(anchor, [(orbit::<50>(), own[0]), (orbit::<63>(), own[1]), (orbit::<68>(), own[2])]);
            for (&member, credit) in members.iter().zip(credits).filter(|(_, credit)| credit[0] > 0) {
                let [n49, n62, n64, n69] = std::mem::take(credit).map(i128::from);
                writer.add(
                    member as usize,
                    [(orbit::<49>(), n49), (orbit::<62>(), n62), (orbit::<64>(), n64), (orbit::<69>(), n69)],
                );
            }
        }
        Ok(())
    }
}

//! The 5-node patterns built on a square or a pentagon, which no node, edge or triangle cuts apart.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::choose;
use super::formulas::Counts;
use super::ranked::Ranked;
use super::tally::{FiveNodeTally, FiveNodeWriter, orbit};
use super::touched::Touched;
use crate::Result;
use crate::runtime::{Task, buffer};

/// Sums over the wedges from the anchor to one far end. None exceeds the number of arcs.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(16))]
struct FarEnd {
    wedges: u32,
    /// Over the middles, their degree less 2.
    middle_tails: u32,
    /// The triangles on the edges at the anchor, and on those at the far end.
    near_roofs: u32,
    far_roofs: u32,
}

/// What the pentagon count keeps for one node.
#[derive(Clone, Copy, Zeroable)]
struct WalkEnd {
    /// The wedges from the anchor that end here, and the 3-paths that do.
    wedges: u32,
    paths: u32,
}

/// A node reached from the anchor by a step down and a step up.
#[derive(Clone, Copy, Zeroable)]
struct Peak {
    ways: u32,
    /// The wedges from the anchor that end at its higher neighbours.
    closings: u32,
}

struct Scratch<'a> {
    far_ends: Vec<FarEnd>,
    walk_ends: Vec<WalkEnd>,
    peaks: Vec<Peak>,
    touched: Touched,
    touched_peaks: Touched,
    writer: FiveNodeWriter<'a>,
}

/// Tallies the sums for orbits 34, 36 and 51. Returns the squares on each edge, split between its two arcs.
pub fn count(task: &Task, counts: Counts, tally: &FiveNodeTally) -> Result<Vec<u32>> {
    let (ranked, num_nodes) = (counts.ranked, counts.ranked.num_nodes());
    ranked.stage(task, "orbits: cycles");
    let arc_squares = buffer::zeroed::<AtomicU32>(ranked.edges.num_arcs())?;
    let make_scratch = || {
        Ok(Scratch {
            far_ends: buffer::zeroed(num_nodes)?,
            walk_ends: buffer::zeroed(num_nodes)?,
            peaks: buffer::zeroed(num_nodes)?,
            touched: Touched::new(num_nodes)?,
            touched_peaks: Touched::new(num_nodes)?,
            writer: tally.writer()?,
        })
    };
    task.for_each_with(ranked.anchor_blocks().into_iter(), make_scratch, |scratch, anchors| {
        for anchor in anchors.clone().filter(|&anchor| !ranked.lower(anchor).is_empty()) {
            scratch.squares_from(counts, anchor, &arc_squares);
            scratch.pentagons_from(task, ranked, anchor)?;
        }
        ranked.advance(task, &anchors);
        Ok(())
    })?;
    Ok(arc_squares.into_iter().map(AtomicU32::into_inner).collect())
}

impl Scratch<'_> {
    /// The squares whose top node is `top`, each with a tail opposite a node (36) or a roof (51).
    fn squares_from(&mut self, Counts { ranked, triangles }: Counts, top: usize, arc_squares: &[AtomicU32]) {
        let (edges, far_ends) = (&ranked.edges, &mut self.far_ends[..]);
        let wedges = || {
            ranked.lower_arcs(top).map(|arc| {
                let middle = edges.neighbors[arc] as usize;
                let first = edges.offsets[middle];
                (
                    arc,
                    middle,
                    (edges.degree(middle) as u32).saturating_sub(2),
                    first..first + edges.count_below(middle, top),
                )
            })
        };
        for (arc, _, tails, onward) in wedges() {
            let (near_roofs, far_roofs) = (triangles[arc], &triangles[onward.clone()]);
            self.touched.extend(&edges.neighbors[onward], |index, far| {
                let end = &mut far_ends[far];
                end.wedges += 1;
                end.middle_tails += tails;
                end.near_roofs += near_roofs;
                end.far_roofs += far_roofs[index];
                end.wedges == 1
            });
        }
        for (arc, middle, tails, onward) in wedges() {
            let (mut squares, mut opposite_tails, mut opposite_roofs) = (0, 0, 0);
            let arcs = edges.neighbors[onward.clone()].iter().zip(&triangles[onward.clone()]).zip(&arc_squares[onward]);
            for ((&far, &far_roofs), far_squares) in arcs {
                let end = far_ends[far as usize];
                if end.wedges > 1 {
                    far_squares.fetch_add(end.wedges - 1, Relaxed);
                    squares += end.wedges - 1;
                    opposite_tails += u64::from(end.middle_tails - tails);
                    opposite_roofs += u64::from(end.near_roofs - triangles[arc]) + u64::from(end.far_roofs - far_roofs);
                }
            }
            if squares > 0 {
                arc_squares[arc].fetch_add(squares, Relaxed);
                self.writer
                    .add(middle, [(orbit::<36>(), opposite_tails.into()), (orbit::<51>(), opposite_roofs.into())]);
            }
        }
        let (mut tails, mut roofs) = (0, 0);
        for far in self.touched.drain() {
            let end = std::mem::replace(&mut far_ends[far], FarEnd::zeroed());
            if end.wedges > 1 {
                let (squares, others) = (choose::<2>(end.wedges.into()), i128::from(end.wedges - 1));
                tails += squares * i128::from(ranked.degree(far) - 2);
                roofs += others * i128::from(end.far_roofs);
                let far_tails = squares * i128::from(ranked.degree(top) - 2);
                self.writer
                    .add(far, [(orbit::<36>(), far_tails), (orbit::<51>(), others * i128::from(end.near_roofs))]);
            }
        }
        self.writer.add(top, [(orbit::<36>(), tails), (orbit::<51>(), roofs)]);
    }

    /// Closed 5-walks, of which the formula for orbit 34 keeps the pentagons. However its edges point,
    /// a pentagon splits in one way into a path that goes down, up and up from the anchor, and a wedge
    /// from the anchor that does not go up and then down.
    fn pentagons_from(&mut self, task: &Task, ranked: &Ranked, anchor: usize) -> Result<()> {
        let (walk_ends, peaks) = (&mut self.walk_ends[..], &mut self.peaks[..]);
        let wedges = || {
            let onward = |middle: usize| if middle < anchor { ranked.edges.row(middle) } else { ranked.higher(middle) };
            ranked.edges.row(anchor).iter().map(move |&middle| (middle as usize, onward(middle as usize)))
        };
        for (_, ends) in wedges() {
            self.touched.extend(ends, |_, end| {
                // Paths that earlier anchors left here are cleared now.
                walk_ends[end] = WalkEnd { wedges: walk_ends[end].wedges + 1, paths: 0 };
                walk_ends[end].wedges == 1
            });
        }
        for &valley in ranked.lower(anchor) {
            self.touched_peaks.extend(ranked.higher(valley as usize), |_, peak| {
                peaks[peak].ways += 1;
                peaks[peak].ways == 1
            });
        }
        let mut own = 0;
        for &node in self.touched_peaks.nodes() {
            task.check()?;
            let (peak, mut closings) = (&mut peaks[node as usize], 0);
            let ways = peak.ways;
            for &end in ranked.higher(node as usize) {
                let end = &mut walk_ends[end as usize];
                closings += end.wedges;
                end.paths = end.paths.wrapping_add(ways);
            }
            peak.closings = closings;
            let walks = i128::from(u64::from(ways) * u64::from(closings));
            self.writer.add(node as usize, [(orbit::<34>(), walks)]);
            own += walks;
        }
        self.writer.add(anchor, [(orbit::<34>(), own)]);
        for (middle, ends) in wedges() {
            let mut walks: u64 = ends.iter().map(|&end| u64::from(walk_ends[end as usize].paths)).sum();
            if middle < anchor {
                walks +=
                    ranked.higher(middle).iter().map(|&peak| u64::from(peaks[peak as usize].closings)).sum::<u64>();
            }
            self.writer.add(middle, [(orbit::<34>(), walks.into())]);
        }
        for node in self.touched.drain() {
            let end = std::mem::replace(&mut walk_ends[node], WalkEnd::zeroed());
            if end.paths > 0 {
                self.writer.add(node, [(orbit::<34>(), (u64::from(end.wedges) * u64::from(end.paths)).into())]);
            }
        }
        self.touched_peaks.drain().for_each(|peak| peaks[peak].ways = 0);
        Ok(())
    }
}

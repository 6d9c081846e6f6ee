//! Whole-graph counts of every induced subgraph of 3, 4 or 5 nodes, connected or not.
//!
//! Connected totals are sums of orbit counts. A disconnected shape is a component H and a rest R, and
//! `count(H) count(R)` counts it once for each way to split it so, plus every other shape that a copy of H
//! and a copy of R can cover together. Those are smaller or have more edges, so they are known already.

use std::sync::{LazyLock, Mutex};

use rand::RngExt;

use super::catalog::{GRAPHLETS, edge_bits, pair_bit, permutations};
use super::{Sink, count_orbits};
use crate::graph::Adjacency;
use crate::runtime::Task;
use crate::runtime::random::stream;
use crate::runtime::simd::set_bits;
use crate::{Error, Result};

/// A graph on up to five nodes.
struct Shape {
    size: usize,
    edges: usize,
    rule: Rule,
}

enum Rule {
    Nodes,
    /// The total of this orbit, over the number of its nodes in the shape.
    Orbit {
        orbit: usize,
        nodes: i128,
    },
    /// The product of two shapes' counts, less those of the `covered` shapes, over the `splits`.
    Product {
        factors: [usize; 2],
        covered: Vec<(usize, i128)>,
        splits: i128,
    },
}

/// The 52 shapes by size: the connected ones in Pržulj's order, and then the others by falling edges.
struct Census {
    shapes: Vec<Shape>,
    /// The shape of each set of edges, for each size.
    classes: [Vec<usize>; 6],
}

static CENSUS: LazyLock<Census> = LazyLock::new(Census::derive);

/// The edges among `nodes`, renumbered from 0 in that order.
fn induced(edges: usize, nodes: &[usize]) -> usize {
    let pairs = (0..nodes.len()).flat_map(|v| (0..v).map(move |u| (u, v)));
    pairs.filter(|&(u, v)| edges & pair_bit(nodes[u], nodes[v]) != 0).map(|(u, v)| pair_bit(u, v)).sum()
}

impl Census {
    fn derive() -> Self {
        let mut census = Self {
            shapes: Vec::new(),
            classes: [0, 1, 2, 3, 4, 5].map(|size: usize| vec![usize::MAX; 1 << (size * size.saturating_sub(1) / 2)]),
        };
        census.add(1, 0, Rule::Nodes);
        for size in 2..=5 {
            for (edges, orbits) in GRAPHLETS.iter().filter(|(_, orbits)| orbits.len() == size) {
                let nodes = orbits.iter().filter(|&&orbit| orbit == orbits[0]).count() as i128;
                census.add(size, edge_bits(edges, &[0, 1, 2, 3, 4]), Rule::Orbit { orbit: orbits[0], nodes });
            }
            let mut candidates: Vec<usize> = (0..census.classes[size].len()).collect();
            candidates.sort_by_key(|edges| std::cmp::Reverse(edges.count_ones()));
            for edges in candidates {
                if census.classes[size][edges] == usize::MAX {
                    let rule = census.product_rule(size, edges);
                    census.add(size, edges, rule);
                }
            }
        }
        census
    }

    fn add(&mut self, size: usize, edges: usize, rule: Rule) {
        permutations(size).iter().for_each(|names| self.classes[size][induced(edges, names)] = self.shapes.len());
        self.shapes.push(Shape { size, edges, rule });
    }

    fn product_rule(&self, size: usize, edges: usize) -> Rule {
        // The shape on each proper subset of a graph's nodes.
        let parts = |size: usize, edges: usize| -> Vec<usize> {
            let shape_on = |subset: u64| {
                let nodes: Vec<usize> = set_bits(subset).collect();
                self.classes[nodes.len()][induced(edges, &nodes)]
            };
            (0..1 << size).map(shape_on).collect()
        };
        let all = (1 << size) - 1;
        let is_cut_off = |&subset: &usize| {
            set_bits(subset as u64).all(|u| set_bits((all ^ subset) as u64).all(|v| edges & pair_bit(u, v) == 0))
        };
        let component = (1..all).find(is_cut_off).expect("the shape is disconnected");
        let own_parts = parts(size, edges);
        let factors = [own_parts[component], own_parts[all ^ component]];
        let coverings = |parts: &[usize]| {
            let subsets = |factor: usize| (0..parts.len()).filter(move |&subset| parts[subset] == factor);
            subsets(factors[0])
                .map(|a| subsets(factors[1]).filter(|b| a | b == parts.len() - 1).count() as i128)
                .sum::<i128>()
        };
        let covered = self
            .shapes
            .iter()
            .map(|shape| coverings(&parts(shape.size, shape.edges)))
            .enumerate()
            .filter(|&(_, ways)| ways > 0);
        Rule::Product { factors, covered: covered.collect(), splits: coverings(&own_parts) }
    }

    fn reported(&self, size: usize, connected: bool) -> impl Iterator<Item = usize> {
        let is_reported =
            move |shape: &Shape| shape.size == size && (!connected || matches!(shape.rule, Rule::Orbit { .. }));
        (0..self.shapes.len()).filter(move |&index| is_reported(&self.shapes[index]))
    }
}

/// Derives the shapes now; see [`super::prepare`].
pub fn prepare() {
    LazyLock::force(&CENSUS);
}

/// The edges of each counted shape, as in `a-b b-c`.
pub fn graphlet_names(size: usize, connected: bool) -> Vec<String> {
    let name = |shape: usize| {
        let pairs = (0..size)
            .flat_map(|u| (u + 1..size).map(move |v| (u, v)))
            .filter(|&(u, v)| CENSUS.shapes[shape].edges & pair_bit(u, v) != 0);
        pairs.map(|(u, v)| format!("{}-{}", &"abcde"[u..=u], &"abcde"[v..=v])).collect::<Vec<_>>().join(" ")
    };
    CENSUS.reported(size, connected).map(name).collect()
}

struct Totals(Mutex<[i128; 73]>);

impl Sink for &Totals {
    fn take<const ORBITS: usize>(
        self,
        task: &Task,
        edges: &Adjacency,
        counts: impl Fn(usize) -> [i128; ORBITS] + Sync,
    ) -> Result<()> {
        task.for_each(edges.blocks(1 << 13), |nodes| {
            task.advance(nodes.len());
            let mut sums = [0; ORBITS];
            nodes.for_each(|node| sums.iter_mut().zip(counts(node)).for_each(|(sum, count)| *sum += count));
            self.0.lock().unwrap().iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            Ok(())
        })
    }
}

/// The exact number of induced copies of each shape of `size` nodes.
pub fn graphlet_counts(task: &Task, edges: &Adjacency, size: usize, connected: bool) -> Result<Vec<i128>> {
    let totals = Totals(Mutex::new([0; 73]));
    count_orbits(task, edges, size, &totals)?;
    let (totals, mut counts) = (totals.0.into_inner().unwrap(), Vec::<i128>::new());
    for shape in CENSUS.shapes.iter().take_while(|shape| shape.size <= size) {
        counts.push(match &shape.rule {
            Rule::Nodes => edges.num_nodes() as i128,
            Rule::Orbit { orbit, nodes } => totals[*orbit] / nodes,
            Rule::Product { .. } if connected => 0,
            Rule::Product { factors, covered, splits } => {
                let too_many = || {
                    Error::Overflow("the graph has too many nodes to count its disconnected graphlets exactly".into())
                };
                let product = counts[factors[0]].checked_mul(counts[factors[1]]).ok_or_else(too_many)?;
                (product - covered.iter().map(|&(shape, ways)| ways * counts[shape]).sum::<i128>()) / splits
            }
        });
    }
    Ok(CENSUS.reported(size, connected).map(|shape| counts[shape]).collect())
}

/// Unbiased estimates of [`graphlet_counts`] from uniformly drawn node sets (Shervashidze et al. 2009), or
/// the counts themselves if there is no `sample` (a size and a seed) or it would cover every set.
pub fn estimate_graphlets(
    task: &Task,
    edges: &Adjacency,
    size: usize,
    connected: bool,
    sample: Option<(usize, u64)>,
) -> Result<Vec<f64>> {
    let num_nodes = edges.num_nodes();
    let num_sets = (0..size).map(|taken| num_nodes.saturating_sub(taken) as f64 / (taken + 1) as f64).product::<f64>();
    let Some((samples, seed)) = sample.filter(|&(samples, _)| (samples as f64) < num_sets && size <= 5) else {
        return Ok(graphlet_counts(task, edges, size, connected)?.into_iter().map(|count| count as f64).collect());
    };
    let (mut generator, mut hits) = (stream(seed, edges.num_arcs() as u64), vec![0_u64; CENSUS.shapes.len()]);
    for _ in 0..samples {
        task.check()?;
        let (mut nodes, mut len, mut found) = ([0; 5], 0, 0);
        while len < size {
            let node = generator.random_range(0..num_nodes as u32);
            if !nodes[..len].contains(&node) {
                let row = edges.row(node as usize);
                found |= (0..len)
                    .filter(|&other| row.binary_search(&nodes[other]).is_ok())
                    .map(|other| pair_bit(other, len))
                    .sum::<usize>();
                (nodes[len], len) = (node, len + 1);
            }
        }
        hits[CENSUS.classes[size][found]] += 1;
    }
    Ok(CENSUS.reported(size, connected).map(|shape| hits[shape] as f64 * num_sets / samples as f64).collect())
}

//! Betweenness centrality by Brandes' method, from batches of nearby sources that share their steps.
//!
//! In an undirected graph, trees are first folded into the nodes that they hang from (Sarıyüce et al.
//! 2013): their scores have a closed form, and the rest is smaller. O(nm) time at worst. A thread holds
//! about 350 bytes a node, or 150 for a sample of a large graph; by lengths, twice that and 8 bytes an arc.

use std::ops::Range;

use fearless_simd::dispatch;

use super::link_rules::{ByHops, ByLength, LinkRule};
use super::path_counts::{HugeLanes, score_batch};
use super::path_dag::PathDag;
use super::{Cuts, Sample, SourceSum, source_places};
use crate::Result;
use crate::graph::{Adjacency, Graph};
use crate::primitives::components::weak_components;
use crate::primitives::labels::members;
use crate::primitives::lanes::{Lanes, WIDE, lanes_for, with_lanes};
use crate::primitives::locality::batch_order;
use crate::primitives::metric::Metric;
use crate::runtime::fixed::Fixed;
use crate::runtime::{Task, buffer};

/// For each node, the share of shortest paths through it, summed over pairs of other nodes: over ordered
/// pairs in a directed graph. If `normalized`, that is divided by the number of such pairs.
pub struct Betweenness {
    order: Vec<u32>,
    /// These three are by place in `order`.
    arcs: Adjacency,
    sizes: Vec<f64>,
    sources: Vec<u32>,
    metric: Metric,
    lanes: usize,
    tree_scores: Vec<f64>,
    per_source: f64,
    divisor: f64,
}

impl Betweenness {
    pub fn new(task: &Task, graph: &Graph, metric: Metric, sample: Option<Sample>, normalized: bool) -> Result<Self> {
        let num_nodes = graph.num_nodes();
        let sample = sample.filter(|sample| sample.size < num_nodes);
        let mut folded = Folded::nothing(num_nodes)?;
        if sample.is_none() && !graph.is_directed() {
            folded.fold_trees(task, graph)?;
        }
        let Folded { scores: tree_scores, sizes, removed } = folded;
        let order = batch_order(task, graph, WIDE, removed)?;
        let arcs = metric.lengths(task, graph.outgoing(), &order)?;
        let sizes = buffer::collect(order.iter().map(|&node| sizes[node as usize]))?;
        let mut sources = source_places(&order, sample)?;
        sources.retain(|&source| arcs.degree(source as usize) > 0);
        let lanes = sample.map_or(WIDE, |sample| lanes_for(&arcs, sample.size));
        let per_source = sample.map_or(1.0, |sample| num_nodes as f64 / sample.size as f64);
        let divisor = match normalized {
            true => ((num_nodes as f64 - 1.0) * (num_nodes as f64 - 2.0)).max(1.0),
            false if graph.is_directed() => 1.0,
            false => 2.0,
        };
        Ok(Self { order, arcs, sizes, sources, metric, lanes, tree_scores, per_source, divisor })
    }
}

impl SourceSum for Betweenness {
    type Total = Fixed;

    fn cuts(&self) -> Cuts {
        Cuts { num_sources: self.sources.len(), batch: self.lanes, most: usize::MAX }
    }

    fn sum(&self, task: &Task, sources: Range<usize>) -> Result<Vec<Fixed>> {
        let sources = &self.sources[sources];
        task.stage("betweenness", sources.len());
        with_lanes!(self.lanes, LANES => match self.metric {
            Metric::Hops => sum_over_sources::<_, LANES>(task, sources, &self.sizes, || Ok(ByHops(&self.arcs))),
            _ => sum_over_sources::<_, LANES>(task, sources, &self.sizes, || ByLength::<LANES>::new(&self.arcs)),
        })
    }

    fn scores(&self, totals: &[Fixed]) -> Result<Vec<f64>> {
        let mut scores = buffer::copy(&self.tree_scores)?;
        for (&node, total) in self.order.iter().zip(totals) {
            scores[node as usize] += self.per_source * total.to_f64();
        }
        scores.iter_mut().for_each(|score| *score /= self.divisor);
        Ok(scores)
    }
}

struct Folded {
    /// Over the ordered pairs that a node separates with one end in its folded trees.
    scores: Vec<f64>,
    /// The nodes that each stands for, itself included.
    sizes: Vec<f64>,
    removed: Vec<bool>,
}

impl Folded {
    fn nothing(num_nodes: usize) -> Result<Self> {
        Ok(Self {
            scores: buffer::zeroed(num_nodes)?,
            sizes: buffer::filled(num_nodes, 1.0)?,
            removed: buffer::zeroed(num_nodes)?,
        })
    }

    fn fold_trees(&mut self, task: &Task, graph: &Graph) -> Result<()> {
        let edges = graph.outgoing();
        let labels = weak_components(task, graph)?;
        let components = members(&labels)?;
        let mut degrees = edges.per_node(task, |node| edges.degree(node) as u32)?;
        for start in 0..graph.num_nodes() {
            task.check()?;
            let mut leaf = start;
            while degrees[leaf] == 1 {
                let parent = *edges.row(leaf).iter().find(|&&node| !self.removed[node as usize]).expect("one neighbour")
                    as usize;
                let beyond = components.degree(labels[leaf] as usize) as f64 - self.sizes[leaf] - self.sizes[parent];
                self.scores[parent] += 2.0 * self.sizes[leaf] * beyond;
                self.sizes[parent] += self.sizes[leaf];
                (self.removed[leaf], degrees[leaf]) = (true, 0);
                degrees[parent] -= 1;
                leaf = parent;
            }
        }
        Ok(())
    }
}

struct Worker<M, const LANES: usize> {
    rule: M,
    dag: PathDag,
    numbers: Vec<Lanes<LANES>>,
    /// Empty until a count overflows.
    huge_numbers: Vec<HugeLanes<LANES>>,
    batch_scores: Vec<f64>,
    totals: Vec<Fixed>,
}

fn sum_over_sources<M: LinkRule + Send, const LANES: usize>(
    task: &Task,
    sources: &[u32],
    sizes: &[f64],
    make_rule: impl Fn() -> Result<M> + Sync,
) -> Result<Vec<Fixed>> {
    let num_nodes = sizes.len();
    let make_worker = || {
        Ok(Worker::<M, LANES> {
            rule: make_rule()?,
            dag: PathDag::new(num_nodes)?,
            numbers: buffer::zeroed(num_nodes)?,
            huge_numbers: Vec::new(),
            batch_scores: buffer::zeroed(num_nodes)?,
            totals: buffer::zeroed(num_nodes)?,
        })
    };
    let workers = task.for_each_with(sources.chunks(LANES), make_worker, |worker, sources| {
        let Worker { rule, dag, numbers, huge_numbers, batch_scores, totals } = worker;
        dispatch!(task.simd, simd => dag.build(simd, task, rule, sources))?;
        if !dispatch!(task.simd, simd => score_batch(simd, task, (dag, rule, sources), sizes, numbers, batch_scores))? {
            buffer::grow(huge_numbers, num_nodes)?;
            dispatch!(task.simd, simd => score_batch(simd, task, (dag, rule, sources), sizes, huge_numbers, batch_scores))?;
        }
        for &node in &dag.reached {
            totals[node as usize] += Fixed::from_f64(batch_scores[node as usize]);
        }
        task.advance(sources.len());
        Ok(())
    })?;
    let mut totals = buffer::zeroed::<Fixed>(num_nodes)?;
    for worker in workers {
        totals.iter_mut().zip(worker.totals).for_each(|(total, part)| *total += part);
    }
    Ok(totals)
}

//! The local scores: each is a formula in two degrees and a sum over the common neighbours.

use crate::graph::Adjacency;
use crate::primitives::accumulator::Accumulator;
use crate::primitives::row_builder::build_rows;
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LocalScore {
    CommonNeighbors,
    Jaccard,
    Sorensen,
    Salton,
    ResourceAllocation,
    AdamicAdar,
    PreferentialAttachment,
    ExpectedEdges,
}

impl LocalScore {
    pub fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "common_neighbors" => Self::CommonNeighbors,
            "jaccard" => Self::Jaccard,
            "sorensen" => Self::Sorensen,
            "salton" => Self::Salton,
            "resource_allocation" => Self::ResourceAllocation,
            "adamic_adar" => Self::AdamicAdar,
            "preferential_attachment" => Self::PreferentialAttachment,
            "expected_edges" => Self::ExpectedEdges,
            _ => return Err(Error::Invalid(format!("there is no local score called {name:?}"))),
        })
    }

    pub(super) fn uses_common_neighbors(self) -> bool {
        !matches!(self, Self::PreferentialAttachment | Self::ExpectedEdges)
    }

    /// Whether, for a given sum, the score falls as the target's degree grows. Otherwise it is the sum.
    pub(super) fn is_normalized(self) -> bool {
        matches!(self, Self::Jaccard | Self::Sorensen | Self::Salton)
    }
}

pub(super) struct Scorer<'a> {
    pub edges: &'a Adjacency,
    pub method: LocalScore,
    /// What each node adds to the sum as a common neighbour.
    pub shares: Vec<f64>,
    degrees: Vec<u32>,
}

impl<'a> Scorer<'a> {
    pub fn new(task: &Task, edges: &'a Adjacency, method: LocalScore) -> Result<Self> {
        let shares = edges.per_node(task, |node| match (method, edges.degree(node).max(2) as f64) {
            (LocalScore::ResourceAllocation, degree) => degree.recip(),
            (LocalScore::AdamicAdar, degree) => degree.ln().recip(),
            _ => 1.0,
        })?;
        Ok(Self { edges, method, shares, degrees: edges.per_node(task, |node| edges.degree(node) as u32)? })
    }

    #[inline(always)]
    pub fn score(&self, source: usize, target: usize, sum: f64) -> f64 {
        self.formula(|| (f64::from(self.degrees[source]), f64::from(self.degrees[target])), sum)
    }

    /// The most that `target`, or without one any node, can score with a sum of up to `sum`.
    #[inline(always)]
    pub fn ceiling(&self, source: usize, target: Option<u32>, sum: f64) -> f64 {
        if !self.method.is_normalized() {
            return sum;
        }
        let own = f64::from(self.degrees[source]);
        let other = target.map_or(sum.min(own), |target| f64::from(self.degrees[target as usize]));
        self.formula(|| (own, other), sum.min(own).min(other))
    }

    #[inline(always)]
    fn formula(&self, degrees: impl Fn() -> (f64, f64), sum: f64) -> f64 {
        match self.method {
            LocalScore::PreferentialAttachment => degrees().0 * degrees().1,
            LocalScore::ExpectedEdges => degrees().0 * degrees().1 / self.edges.num_arcs().max(1) as f64,
            _ if sum == 0.0 => 0.0,
            LocalScore::Jaccard => sum / (degrees().0 + degrees().1 - sum),
            LocalScore::Sorensen => 2.0 * sum / (degrees().0 + degrees().1),
            LocalScore::Salton => sum / (degrees().0 * degrees().1).sqrt(),
            _ => sum,
        }
    }

    /// Adds each of `middles`' shares to its neighbours' sums.
    #[inline(always)]
    pub fn spread(&self, middles: impl Iterator<Item = u32>, sums: &mut Accumulator) {
        for middle in middles {
            let share = self.shares[middle as usize];
            sums.extend(self.edges.row(middle as usize).iter().map(|&target| (target, share)));
        }
    }
}

/// Every score that is not zero, with an empty diagonal. O(wedges) time, or O(n^2) for products of degrees.
pub fn similarity_matrix(task: &Task, edges: &Adjacency, method: LocalScore) -> Result<Adjacency> {
    let (num_nodes, scorer) = (edges.num_nodes(), Scorer::new(task, edges, method)?);
    let linked = buffer::collect((0..num_nodes as u32).filter(|&node| edges.degree(node as usize) > 0))?;
    let most_entries = edges.per_node(task, |node| {
        let reach =
            |&middle: &u32| if method.uses_common_neighbors() { edges.degree(middle as usize) } else { linked.len() };
        edges.row(node).iter().map(reach).sum::<usize>().min(linked.len())
    })?;
    let most_entries = most_entries.iter().sum();
    buffer::require::<[u32; 3]>(most_entries).map_err(|error| error.or_instead("use link_scores or predict_links"))?;
    task.stage("link scores", num_nodes);
    build_rows(
        task,
        edges.blocks(1 << 9),
        most_entries,
        || Accumulator::new(num_nodes),
        |sums, source, writer| {
            if method.uses_common_neighbors() {
                scorer.spread(edges.row(source).iter().copied(), sums);
                sums.sort();
            } else if edges.degree(source) > 0 {
                sums.extend(linked.iter().map(|&target| (target, 1.0)));
            }
            sums.take(source as u32);
            writer.extend(sums.drain().map(|(target, sum)| (target, scorer.score(source, target as usize, sum))))
        },
    )
}

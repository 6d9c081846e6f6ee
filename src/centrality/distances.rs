//! Shortest-path lengths from given sources.

use fearless_simd::dispatch;

use crate::Result;
use crate::graph::{Adjacency, Graph};
use crate::primitives::bit_bfs::{BitSearch, Observer, SourceSet, batch_size};
use crate::primitives::lane_distances::LaneDistances;
use crate::primitives::lanes::{lanes_for, with_lanes};
use crate::primitives::metric::Metric;
use crate::runtime::simd::set_bits;
use crate::runtime::{Task, buffer, ranges};

struct RowWriter<'a> {
    rows: &'a mut [f64],
    num_nodes: usize,
    hops: f64,
}

impl Observer<u64> for RowWriter<'_> {
    fn begin_level(&mut self, hops: u32) {
        self.hops = f64::from(hops);
    }

    #[inline(always)]
    fn reach(&mut self, node: usize, sources: u64, _: u32) {
        set_bits(sources).for_each(|source| self.rows[source * self.num_nodes + node] = self.hops);
    }
}

/// One row for each source, with infinity where there is no path.
pub fn distances(task: &Task, graph: &Graph, sources: &[u32], metric: Metric) -> Result<Vec<f64>> {
    let num_nodes = graph.num_nodes();
    let mut rows = buffer::zeroed::<f64>(num_nodes.saturating_mul(sources.len()))
        .map_err(|error| error.or_instead("pass fewer sources at a time"))?;
    task.stage("distances", sources.len());
    if metric == Metric::Hops {
        by_hops(task, graph, sources, &mut rows)?;
    } else {
        let arcs = metric.lengths(task, graph.outgoing(), &buffer::collect(0..num_nodes as u32)?)?;
        with_lanes!(lanes_for(&arcs, sources.len()), LANES => by_length::<LANES>(task, &arcs, sources, &mut rows))?;
    }
    Ok(rows)
}

fn by_hops(task: &Task, graph: &Graph, sources: &[u32], rows: &mut [f64]) -> Result<()> {
    let (num_nodes, batch) = (graph.num_nodes(), batch_size(task, sources.len(), u64::CAPACITY));
    let arcs = (graph.outgoing(), graph.incoming(task)?);
    let batches = sources.chunks(batch).zip(rows.chunks_mut(batch * num_nodes.max(1)));
    let make_search = || BitSearch::new(num_nodes);
    task.for_each_with(batches, make_search, |search, (sources, rows)| {
        for (&source, row) in sources.iter().zip(rows.chunks_mut(num_nodes)) {
            row.fill(f64::INFINITY);
            row[source as usize] = 0.0;
        }
        let mut writer = RowWriter { rows, num_nodes, hops: 0.0 };
        dispatch!(task.simd, simd => search.run(simd, task, arcs, sources, &mut writer))?;
        task.advance(sources.len());
        Ok(())
    })?;
    Ok(())
}

fn by_length<const LANES: usize>(task: &Task, arcs: &Adjacency, sources: &[u32], rows: &mut [f64]) -> Result<()> {
    let num_nodes = arcs.num_nodes();
    let batches = sources.chunks(LANES).zip(rows.chunks_mut(LANES * num_nodes.max(1)));
    task.for_each_with(
        batches,
        || LaneDistances::<LANES>::new(arcs),
        |search, (sources, rows)| {
            dispatch!(task.simd, simd => search.run(simd, task, sources))?;
            for nodes in ranges(num_nodes, 64) {
                for (lane, row) in rows.chunks_mut(num_nodes).enumerate() {
                    nodes.clone().for_each(|node| row[node] = search.distances[node].0[lane]);
                }
            }
            task.advance(sources.len());
            Ok(())
        },
    )?;
    Ok(())
}

/// The nodes at most `radius` hops from `center`, ascending. Reads only the arcs inside that ball.
pub fn nodes_within(task: &Task, arcs: &Adjacency, center: u32, radius: usize) -> Result<Vec<u32>> {
    let mut seen = buffer::zeroed::<bool>(arcs.num_nodes())?;
    seen[center as usize] = true;
    let (mut ball, mut expanded) = (vec![center], 0);
    for _ in 0..radius {
        let frontier = std::mem::replace(&mut expanded, ball.len())..ball.len();
        if frontier.is_empty() {
            break;
        }
        for place in frontier {
            task.check()?;
            let row = arcs.row(ball[place] as usize);
            buffer::reserve(&mut ball, row.len())?;
            ball.extend(row.iter().filter(|&&node| !std::mem::replace(&mut seen[node as usize], true)));
        }
    }
    task.sort(&mut ball)?;
    Ok(ball)
}

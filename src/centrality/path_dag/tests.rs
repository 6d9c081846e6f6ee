use rand::RngExt;

use crate::centrality::{Betweenness, Sample, SourceSum, distances};
use crate::graph::{BuildOptions, Duplicates, EdgeRows};
use crate::primitives::metric::Metric;
use crate::runtime::random::{choose, stream};
use crate::testing::on_every_runtime;

/// Tests store so few links that most are found again. Path counts come from the distances alone.
#[test]
fn links_that_are_not_stored_give_the_scores_of_the_definition() {
    const NODES: usize = 70;
    let mut generator = stream(2, 0);
    let ends: Vec<[u32; 2]> = (0..260).map(|_| [0; 2].map(|_| generator.random_range(0..NODES as u32))).collect();
    let weights: Vec<f64> = ends.iter().map(|_| f64::from(generator.random_range(1..4_u8))).collect();
    on_every_runtime(|task| {
        for (directed, metric, size) in [
            (false, Metric::Hops, NODES),
            (true, Metric::Hops, 12),
            (true, Metric::Weight, NODES),
            (false, Metric::Weight, 12),
        ] {
            let rows = EdgeRows::from_positions(
                task,
                NODES,
                ends.len(),
                |row| ends[row],
                (metric == Metric::Weight).then_some(&weights),
            )
            .unwrap();
            let graph = rows
                .build(task, BuildOptions { directed, duplicates: Some(Duplicates::Min), min_weight: 0.0 })
                .unwrap()
                .0;
            let (arcs, flat) =
                (graph.outgoing(), distances(task, &graph, &(0..NODES as u32).collect::<Vec<_>>(), metric).unwrap());
            let is_between = |s: usize, v: usize, t: usize| {
                (flat[s * NODES + v] + flat[v * NODES + t] - flat[s * NODES + t]).abs() < 0.5
            };
            let mut paths = vec![[0.0; NODES]; NODES];
            for (paths, (source, lengths)) in paths.iter_mut().zip(flat.chunks(NODES).enumerate()) {
                let mut order: Vec<usize> = (0..NODES).collect();
                order.sort_by(|&u, &v| lengths[u].total_cmp(&lengths[v]));
                paths[source] = 1.0;
                for (u, arc) in order.into_iter().flat_map(|u| arcs.arcs(u).map(move |arc| (u, arc))) {
                    let v = arcs.neighbors[arc] as usize;
                    paths[v] += paths[u] * f64::from((lengths[u] + arcs.weight(arc) - lengths[v]).abs() < 0.5);
                }
            }
            let chosen = choose(NODES, size, 5).unwrap();
            let scores = Betweenness::new(task, &graph, metric, Some(Sample { size, seed: 5 }), false)
                .unwrap()
                .compute(task)
                .unwrap();
            for (v, score) in scores.into_iter().enumerate() {
                let pairs = (0..NODES).filter(|&s| chosen[s]).flat_map(|s| (0..NODES).map(move |t| (s, t)));
                let shares = pairs
                    .filter(|&(s, t)| s != v && t != v && is_between(s, v, t))
                    .map(|(s, t)| paths[s][v] * paths[v][t] / paths[s][t]);
                let expected = shares.sum::<f64>() * NODES as f64 / size as f64 / if directed { 1.0 } else { 2.0 };
                assert!((score - expected).abs() < 1e-9, "node {v}: {score} against {expected}");
            }
        }
    });
}

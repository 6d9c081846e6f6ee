//! No text may make the tokenizer panic, and the result may not depend on where the blocks are cut or on
//! the instruction set. Run with `cargo fuzz run tokenizer --sanitizer none`.

#![no_main]

use graphmetry::Result;
use graphmetry::graph::{BuildOptions, Duplicates, Ids};
use graphmetry::runtime::{Monitor, Task, simd};
use graphmetry::text::{Comments, Layout, Separator, TableReader, split_records};

fn read(task: &Task, layout: Layout, text: &str, step: usize) -> Result<(Ids, Vec<u32>, Option<Vec<f64>>)> {
    let mut reader = TableReader::new(layout, 1)?;
    for block in text.chars().collect::<Vec<_>>().chunks(step) {
        reader.feed(task, &String::from_iter(block))?;
    }
    let (ids, rows) = reader.finish(task)?.number(task)?;
    let (graph, _) = rows.build(task, BuildOptions { duplicates: Some(Duplicates::Max), ..BuildOptions::default() })?;
    Ok((ids, graph.outgoing().neighbors.clone(), graph.outgoing().weights.clone()))
}

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str)| {
    let (choices, step, text) = (usize::from(input.0), usize::from(input.1) + 1, input.2);
    let separator =
        [Separator::Byte(b','), Separator::Byte(b';'), Separator::Byte(b'\t'), Separator::Blanks][choices % 4];
    let weighted = choices & 4 != 0;
    let layout = Layout {
        separator,
        width: 2 + usize::from(weighted),
        source: 0,
        target: 1,
        weight: weighted.then_some(2),
        decimal: [None, None, Some(b'.'), Some(b',')][choices / 8 % 4],
        comments: [Comments::Skip, Comments::Keep, Comments::KeepRows, Comments::RefuseRows][choices / 32 % 4],
        headings: (choices >= 128).then(|| ("a".into(), "b".into())),
        direction: None,
        id_range: None,
    };
    let (monitor, levels) = (Monitor::default(), simd::levels());
    let [baseline, best] = [0, levels.len() - 1].map(|level| Task::new(&monitor, None, levels[level].1));
    assert_eq!(read(&baseline, layout.clone(), text, step), read(&best, layout, text, usize::MAX));
    split_records(text, separator);
});

use proptest::prelude::*;

use super::*;
use crate::graph::Ids;
use crate::testing::{on_every_runtime, seeded_cases};

type Row = (String, String, f64);

fn layout(separator: Separator) -> Layout {
    Layout {
        separator,
        width: 4,
        source: 0,
        target: 1,
        weight: Some(2),
        decimal: Some(b'.'),
        comments: Comments::Skip,
        headings: None,
        direction: None,
        id_range: None,
    }
}

/// Reads `text` in blocks and pieces of `step` characters, so that cuts fall everywhere.
fn read(task: &Task, text: &str, separator: Separator, step: usize) -> Result<Vec<Row>> {
    let mut reader = TableReader::new(layout(separator), 1)?;
    reader.piece_bytes = step / 3;
    for block in text.chars().collect::<Vec<_>>().chunks(step) {
        reader.feed(task, &String::from_iter(block))?;
    }
    let (ids, rows) = reader.finish(task)?.number(task)?;
    let names: Vec<String> = match ids {
        Ids::Integers(ids) => {
            assert!(ids.is_sorted_by(|a, b| a < b));
            ids.iter().map(i64::to_string).collect()
        }
        Ids::Text { bytes, offsets } => {
            let names: Vec<_> =
                offsets.windows(2).map(|at| String::from_utf8(bytes[at[0]..at[1]].to_vec()).unwrap()).collect();
            assert!(names.is_sorted_by(|a, b| a < b));
            names
        }
    };
    let rows = rows.pieces.iter().flat_map(|piece| piece.ends.iter().zip(&piece.weights));
    Ok(rows.map(|(&[u, v], &weight)| (names[u as usize].clone(), names[v as usize].clone(), weight)).collect())
}

fn written(field: &str, always_quote: bool) -> String {
    let is_plain = !field.is_empty() && field.chars().all(|c| c.is_alphanumeric() || "-+.".contains(c));
    if is_plain && !always_quote { field.to_owned() } else { format!("\"{}\"", field.replace('"', "\"\"")) }
}

fn separators() -> impl Strategy<Value = (Separator, &'static str)> {
    let byte = Separator::Byte;
    prop::sample::select(vec![(byte(b','), ","), (byte(b';'), " ; "), (byte(b'\t'), "\t"), (Separator::Blanks, " \t ")])
}

fn tables() -> impl Strategy<Value = Vec<(Row, String, bool)>> {
    let integer = || prop_oneof![(0..30_i64), (0..200_000_000_i64), any::<i64>()].prop_map(|id| id.to_string());
    let any_id = || prop_oneof![integer(), "[-+]?[0-9]{1,21}", "[ab#é世 ,;\t\"]{1,40}"];
    let rows = |id: BoxedStrategy<String>| {
        prop::collection::vec(((id.clone(), id, 0.0..1e9), "[x\n\",#]{0,9}", any::<bool>()), 0..25)
    };
    prop_oneof![rows(integer().boxed()), rows(any_id().boxed())]
}

proptest! {
    #![proptest_config(seeded_cases(150))]

    #[test]
    fn written_rows_come_back_and_a_bad_one_is_located(table in tables(), (separator, gap) in separators(), step in 1..400_usize) {
        let mut text = String::new();
        for ((source, target, weight), note, quote) in &table {
            text += &[source, target, &weight.to_string(), note].map(|field| written(field, *quote)).join(gap);
            text += if *quote { "\n\n# a \"comment\n" } else { "\n" };
        }
        let expected: Vec<Row> = table.into_iter().map(|row| row.0).collect();
        let bad_line = text.lines().count() + 1;
        on_every_runtime(|task| {
            assert_eq!(read(task, &text, separator, step).unwrap(), expected);
            let outcome = read(task, &format!("{text}lonely"), separator, step);
            assert!(matches!(outcome, Err(Error::BadLine { line, .. }) if line == bad_line), "{outcome:?}");
        });
    }

    #[test]
    fn any_text_reads_the_same_however_it_is_cut(text in "([01a,,,\"\n#é \u{a0}-]|1,2,3,4\n){0,60}", step in 1..50_usize) {
        let separator = Separator::Byte(b',');
        on_every_runtime(|task| assert_eq!(read(task, &text, separator, step), read(task, &text, separator, 10_000)));
    }
}

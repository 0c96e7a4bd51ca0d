//! JSON Lines: one object on each line.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde_json::value::RawValue;
use tree_core::{Error, Result};

use super::text::{Chunk, Chunks};
use crate::limits;
use crate::record::{Batch, Cells, Declared, Heading, Place, RawTable, RowBatch, Skipped, Span, Visit};
use crate::value::name;

/// Objects that lie deeper than this stay text.
const MOST_DEPTH: usize = 16;

type Object<'a> = IndexMap<String, &'a RawValue, RandomState>;
/// The columns in the order of their first appearance, each with whether all its values are strings.
type Columns = IndexMap<String, bool, RandomState>;

/// Whether `text` starts with a line that is an object, and is not one document such as pandas' `to_json` writes.
pub(super) fn begins(text: &str) -> bool {
    let mut lines = text.lines().map(name::trim).filter(|line| is_data(line));
    match (lines.next(), lines.next()) {
        (Some(first), Some(second)) => {
            first.starts_with('{') && first.ends_with('}') && second.starts_with('{')
        }
        (Some(only), None) => serde_json::from_str::<Object<'_>>(only)
            .is_ok_and(|object| object.values().any(|value| !value.get().starts_with(['{', '[']))),
        _ => false,
    }
}

/// Any line may bring a new key, so the whole text is read before the first row.
pub(super) fn table<'a>(head: Chunk, chunks: Chunks<'_>) -> Result<RawTable<'a>> {
    let (mut columns, mut kept, mut n_rows, mut n_bytes) = (Columns::default(), Vec::new(), 0, 0);
    for chunk in std::iter::once(Ok(head)).chain(chunks) {
        let chunk = chunk?;
        n_bytes += chunk.text.len();
        limits::UNPACKED.check(n_bytes)?;
        for (line, place) in objects(&chunk) {
            flatten(line, "", 0, &mut |key, value| {
                *columns.entry(key).or_insert(true) &= value.starts_with(['"', 'n']);
                tree_core::limits::COLUMNS.check(columns.len().saturating_sub(1))
            })
            .map_err(|error| error.at(place))?;
            n_rows += 1;
        }
        kept.push(chunk);
    }
    let heading =
        |(name, &is_text)| Heading::new(name, if is_text { Declared::Text } else { Declared::Nothing });
    let (headings, columns) = (columns.iter().map(heading).collect(), Arc::new(columns));
    let width = columns.len();
    let batch = move |chunk| Ok(Batch::ByRow(Box::new(Lines { chunk, columns: Arc::clone(&columns) })));
    let batches = kept.into_iter().flat_map(move |chunk| chunk.divided(width)).map(batch);
    Ok(RawTable { n_rows: Some(n_rows), ..RawTable::new(headings, batches) })
}

/// Whether a line is neither blank, nor a comment, nor the fence of a block of code.
fn is_data(line: &str) -> bool {
    !line.is_empty() && !["#", "//", "```"].iter().any(|mark| line.starts_with(mark))
}

fn objects(chunk: &Chunk) -> impl Iterator<Item = (&str, Place)> {
    chunk
        .text
        .lines()
        .zip((chunk.first_line..).map(Place::Line))
        .map(|(line, place)| (name::trim(line), place))
        .filter(|(line, _)| is_data(line))
}

/// Visits each value with its key. The key `b` of an object under `a` is `a.b`.
fn flatten(
    object: &str,
    prefix: &str,
    depth: usize,
    visit: &mut dyn FnMut(String, &str) -> Result<()>,
) -> Result<()> {
    let members: Object<'_> = serde_json::from_str(object).map_err(invalid)?;
    for (key, value) in members {
        let key = format!("{prefix}{}", name::trim(&key));
        if value.get().starts_with('{') && depth < MOST_DEPTH {
            flatten(value.get(), &(key + "."), depth + 1, visit)?;
        } else {
            visit(key, value.get())?;
        }
    }
    Ok(())
}

fn invalid(cause: serde_json::Error) -> Error {
    let cause = cause.to_string().replace("at line 1 column", "at character");
    Error::data(format!("this line of JSON Lines is not one object: {cause}; mend or remove it"))
}

struct Lines {
    chunk: Chunk,
    columns: Arc<Columns>,
}

impl RowBatch for Lines {
    fn each(&self, visit: &mut Visit<'_>) -> Result<Vec<Skipped>> {
        let mut cells = Cells::default();
        for (line, place) in objects(&self.chunk) {
            cells.clear();
            cells.spans.resize(self.columns.len(), Span::Empty);
            flatten(line, "", 0, &mut |key, value| {
                let at = self.columns.get_index_of(&key).expect("the first reading found every key");
                cells.spans[at] = match value.as_bytes()[0] {
                    b'n' => Span::Empty,
                    b'"' => Span::Text(
                        cells.store(name::trim(&serde_json::from_str::<String>(value).map_err(invalid)?)),
                    ),
                    // Large integers stay text, which keeps them exact if they turn out to be names.
                    b'-' | b'0'..=b'9' if value.len() < 16 || value.contains('.') => {
                        Span::Number(serde_json::from_str(value).map_err(invalid)?)
                    }
                    _ => Span::Text(cells.store(value)),
                };
                Ok(())
            })
            .map_err(|error| error.at(place))?;
            visit(cells.record(place))?;
        }
        Ok(Vec::new())
    }
}

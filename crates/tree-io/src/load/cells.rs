//! Reading a small table that is no data set, such as one of scores.

use tree_core::Result;

use crate::column::infer::Sample;
use crate::format;
use crate::options::ReadOptions;
use crate::record::{Cell, Declared};
use crate::source::Source;

/// The header and the rows of a table, as text. Decimal commas become points, and an index has no heading.
pub fn read_cells(source: &Source, options: &ReadOptions) -> Result<(Vec<String>, Vec<Vec<String>>)> {
    let read = || {
        let mut table = format::open(source, options, &[])?;
        let sample = Sample::new(&mut table, options);
        let columns = table.headings.iter().zip(&sample.columns);
        let notations: Vec<_> =
            columns.map(|(heading, texts)| sample.numbers(&heading.name, texts)).collect::<Result<_>>()?;
        let mut rows = Vec::new();
        for batch in table.batches {
            batch?.each(&mut |record| {
                let cell = |at: usize| match record.cell(at) {
                    Cell::Empty => String::new(),
                    Cell::Number(number) => number.to_string(),
                    Cell::Text(text) => match notations[at].read(text) {
                        Some(number) if text.contains(',') => number.to_string(),
                        _ => text.to_owned(),
                    },
                };
                rows.push((0..notations.len()).map(cell).collect());
                Ok(())
            })?;
        }
        let names = table
            .headings
            .into_iter()
            .map(|own| if own.declared == Declared::Index { String::new() } else { own.name });
        Ok((names.collect(), rows))
    };
    read().map_err(|error: tree_core::Error| error.at(source))
}

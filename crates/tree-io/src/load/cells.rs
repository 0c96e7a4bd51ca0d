//! Reading a table as plain text, such as one of scores.

use tree_core::Result;

use crate::column::remedy::Remedies;
use crate::column::sample::Sample;
use crate::format;
use crate::options::ReadOptions;
use crate::record::{Batch, Cell, Declared};
use crate::source::Source;
use crate::value::missing;

/// The names of a table's columns.
pub fn column_names(source: &Source, options: &ReadOptions) -> Result<Vec<String>> {
    let table = format::open(source, options, &[]).map_err(|error| error.at(source))?;
    Ok(table.headings.into_iter().map(|heading| heading.name).collect())
}

/// The header and the rows of a table, as text. Decimal commas become points, an index has no heading, and empty
/// rows are left out.
pub fn read_cells(source: &Source, options: &ReadOptions) -> Result<(Vec<String>, Vec<Vec<String>>)> {
    let read = || {
        let mut table = format::open(source, options, &[])?;
        let sample = Sample::new(&mut table, options, Remedies { is_frame: false });
        let columns = table.headings.iter().zip(&sample.texts);
        let notations = columns.map(|(heading, texts)| sample.number_notation(&heading.name, texts, None));
        let (notations, width) = (notations.collect::<Result<Vec<_>>>()?, table.headings.len());
        let text = |at: usize, cell: Cell<'_>| match cell {
            Cell::Text(text) if text.contains(',') || notations[at].is_percent() => {
                notations[at].read(text).map_or_else(|| text.to_owned(), |number| number.to_string())
            }
            other => other.to_text(),
        };
        let mut rows = Vec::new();
        for batch in table.batches {
            match batch? {
                Batch::ByRow(batch) => drop(batch.each(&mut |record| {
                    rows.push((0..width).map(|at| text(at, record.cell(at))).collect());
                    Ok(())
                })?),
                Batch::ByColumn(batch) => {
                    let n_rows = batch.rows().len();
                    let columns =
                        (0..width).map(|at| batch.column(at, n_rows)).collect::<Result<Vec<_>>>()?;
                    let row = |row| {
                        columns
                            .iter()
                            .enumerate()
                            .map(|(at, own)| text(at, own.span(row).of(&own.text)))
                            .collect()
                    };
                    rows.extend((0..n_rows).map(row));
                }
            }
        }
        rows.retain(|row: &Vec<String>| !row.iter().all(|cell| missing::is_marker(cell)));
        let names = table
            .headings
            .into_iter()
            .map(|own| if own.declared == Declared::Index { String::new() } else { own.name });
        Ok((names.collect(), rows))
    };
    read().map_err(|error: tree_core::Error| error.at(source))
}

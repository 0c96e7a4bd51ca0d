//! Weka's ARFF format, dense and sparse.

mod attribute;
mod line;

use std::sync::Arc;

use tree_core::{Error, Result};

use self::attribute::Attribute;
use self::line::{Line, Separators};
use super::text::{Chunk, Chunks};
use crate::record::{Batch, Cells, Place, RawTable, RowBatch, Skipped, Visit};
use crate::wording::{counted, quoted};

/// Whether `text` is the start of an ARFF file.
pub(super) fn begins(text: &str) -> bool {
    let first = text.lines().map(Line).find(|line| !line.is_over());
    first.is_some_and(|mut line| line.word().is_ok_and(|word| word.eq_ignore_ascii_case("@relation")))
}

pub(super) fn table(head: Chunk, mut chunks: Chunks<'_>) -> Result<RawTable<'_>> {
    let (attributes, rest) = header(head, &mut chunks)?;
    let headings = attributes.iter().map(Attribute::heading).collect();
    let attributes: Arc<[Attribute]> = attributes.into();
    let batches = std::iter::once(Ok(rest)).chain(chunks).flat_map(move |chunk| {
        let batch = |chunk| Ok(Batch::ByRow(Box::new(Rows { chunk, attributes: Arc::clone(&attributes) })));
        match chunk {
            Ok(chunk) => chunk.divided(attributes.len()).into_iter().map(batch).collect(),
            Err(error) => vec![Err(error)],
        }
    });
    Ok(RawTable::new(headings, batches))
}

pub(super) fn count_rows(head: Chunk, mut chunks: Chunks<'_>) -> Result<usize> {
    let (_, rest) = header(head, &mut chunks)?;
    std::iter::once(Ok(rest)).chain(chunks).map(|chunk| Ok(lines(&chunk?).count())).sum()
}

/// The lines that are neither blank nor comments.
fn lines(chunk: &Chunk) -> impl Iterator<Item = (Line<'_>, Place)> {
    chunk
        .text
        .lines()
        .map(Line)
        .zip((chunk.first_line..).map(Place::Line))
        .filter(|(line, _)| !line.is_over())
}

/// The attributes, and what follows the word `@data` in its chunk.
fn header(mut chunk: Chunk, chunks: &mut Chunks<'_>) -> Result<(Vec<Attribute>, Chunk)> {
    let mut attributes = Vec::new();
    loop {
        for (mut line, place) in lines(&chunk) {
            let here = |error: Error| error.at(place);
            match line.word().map_err(here)?.to_lowercase().as_str() {
                "@relation" => {}
                "@attribute" => attributes.push(Attribute::parse(line).map_err(here)?),
                "@data" if !attributes.is_empty() => {
                    let below = chunk.text.split_inclusive('\n').skip(place.number() + 1 - chunk.first_line);
                    let text = [line.0, "\n"].into_iter().chain(below).collect();
                    return Ok((attributes, Chunk { text, first_line: place.number() }));
                }
                word => {
                    let fault =
                        format!("{} stands where ARFF needs @attribute, and then @data", quoted(word));
                    return Err(here(Error::data(fault)));
                }
            }
            tree_core::limits::COLUMNS.check(attributes.len().saturating_sub(1))?;
        }
        chunk = chunks.next().ok_or_else(|| Error::data("the ARFF file ends before its @data line"))??;
    }
}

struct Rows {
    chunk: Chunk,
    attributes: Arc<[Attribute]>,
}

impl Rows {
    fn row(&self, mut line: Line<'_>, separators: Separators, cells: &mut Cells) -> Result<()> {
        cells.clear();
        if line.take('{') {
            self.sparse_cells(&mut line, separators, cells)?;
        } else {
            self.dense_cells(&mut line, separators, cells)?;
        }
        line.take_separator(separators);
        if line.take('{') {
            Err(Error::data(
                "row weights in braces are not read; put them in an attribute, and pass --weight",
            ))
        } else if line.is_over() {
            Ok(())
        } else {
            Err(Error::data(format!("the row has more cells than the {} attributes", self.attributes.len())))
        }
    }

    fn dense_cells(&self, line: &mut Line<'_>, separators: Separators, cells: &mut Cells) -> Result<()> {
        for attribute in &*self.attributes {
            let follows_comma = !cells.spans.is_empty() && line.take_separator(separators);
            if line.is_over() && !(follows_comma && separators == Separators::Commas) {
                let (found, width) = (counted(cells.spans.len(), "cell"), self.attributes.len());
                return Err(Error::data(format!("the row has {found}, but there are {width} attributes")));
            }
            let span = attribute.cell(line.token(separators)?, cells)?;
            cells.spans.push(span);
        }
        Ok(())
    }

    fn sparse_cells(&self, line: &mut Line<'_>, separators: Separators, cells: &mut Cells) -> Result<()> {
        let width = self.attributes.len();
        for attribute in &*self.attributes {
            let span = attribute.omitted_cell(cells);
            cells.spans.push(span);
        }
        while !line.take('}') {
            let index = line.word()?;
            let at = index.parse().ok().filter(|&at: &usize| at < width).ok_or_else(|| {
                let index = quoted(&index);
                Error::data(format!(
                    "the sparse row has {index} where it needs an index below {width}, or }}"
                ))
            })?;
            cells.spans[at] = self.attributes[at].cell(line.token(separators)?, cells)?;
            line.take_separator(separators);
        }
        Ok(())
    }
}

impl RowBatch for Rows {
    fn each(&self, visit: &mut Visit<'_>) -> Result<Vec<Skipped>> {
        let mut cells = Cells::default();
        for (line, place) in lines(&self.chunk) {
            // Where Weka would refuse a row, other programs take spaces in bare text and empty cells between commas.
            let outcome = match self.row(line, Separators::Weka, &mut cells) {
                Err(_) if line.0.contains(',') => self.row(line, Separators::Commas, &mut cells),
                outcome => outcome,
            };
            outcome.map_err(|error| error.at(place))?;
            visit(cells.record(place))?;
        }
        Ok(Vec::new())
    }
}

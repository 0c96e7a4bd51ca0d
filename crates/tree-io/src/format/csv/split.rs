//! Splitting text into records and cells.

use std::ops::Range;

use fearless_simd::{prelude::*, u8x64};
use tree_core::{Error, Result};

use crate::format::text::{Chunk, Chunks, count_lines};
use crate::limits;
use crate::record::{Place, Record, Span};

/// Whole records, of any width.
pub(crate) struct Records {
    text: Vec<u8>,
    first_line: usize,
    delimiter: u8,
}

impl Records {
    /// A chunk as it is, for a trial of `delimiter`.
    pub fn trial(chunk: &Chunk, delimiter: u8) -> Self {
        let mut records = Self { text: chunk.text.clone().into(), first_line: chunk.first_line, delimiter };
        let _ = records.open_quote(0);
        records
    }

    /// A chunk, with as many more as it takes to close a quoted cell.
    pub fn complete(chunk: Chunk, chunks: &mut Chunks<'_>, delimiter: u8) -> Result<Self> {
        let mut records = Self { text: chunk.text.into(), first_line: chunk.first_line, delimiter };
        let mut from = 0;
        while let Some(open) = records.open_quote(from)? {
            match chunks.next_chunk()? {
                Some(more) if records.text.len() - open <= limits::CELL.most => {
                    records.text.extend(more.text.bytes())
                }
                _ => return Err(records.unclosed(open)),
            }
            from = open;
        }
        Ok(records)
    }

    /// Where a quoted cell opens and does not close. On the way, each opening quote is moved ahead of the spaces
    /// before it, since `csv` knows a quote only at the very start of a cell.
    fn open_quote(&mut self, mut at: usize) -> Result<Option<usize>> {
        let delimiter = self.delimiter;
        let is_padding = |byte: &&u8| **byte == b' ' && delimiter != b' ';
        let is_boundary = |byte: Option<&u8>| byte.is_none_or(|&byte| byte == delimiter || byte == b'\n');
        while let Some(found) = memchr::memchr(b'"', &self.text[at..]) {
            let quote = at + found;
            let start = quote - self.text[..quote].iter().rev().take_while(is_padding).count();
            at = quote + 1;
            if !is_boundary(self.text[..start].last()) {
                continue;
            }
            self.text.swap(start, quote);
            loop {
                let Some(found) = memchr::memchr(b'"', &self.text[at..]) else { return Ok(Some(start)) };
                at += found + 1;
                if self.text.get(at) != Some(&b'"') {
                    break;
                }
                at += 1;
            }
            // A stray quote that met the opening of another cell would swallow the rows between.
            let is_closed = is_boundary(self.text[at..].iter().find(|byte| !is_padding(byte)));
            if !is_closed && self.text[start..at].contains(&b'\n') {
                return Err(self.unclosed(start));
            }
        }
        Ok(None)
    }

    fn unclosed(&self, open: usize) -> Error {
        let line = Place::Line(self.first_line + count_lines(&self.text[..open]));
        let most = limits::CELL.most;
        Error::data(format!(
            "a quote opens and is not closed within its cell ({most} bytes at most); close or remove it"
        ))
        .at(line)
    }

    /// Visits each record but blank lines, with its line.
    pub fn each(&self, mut visit: impl FnMut(usize, Record<'_>) -> Result<()>) -> Result<()> {
        let mut spans = Vec::new();
        let mut emit =
            |line, text: &str, spans: &[Span]| visit(line, Record { place: Place::Line(line), text, spans });
        let as_text = |bytes| str::from_utf8(bytes).expect("decoded text is only cut at ASCII");
        if memchr::memchr(b'"', &self.text).is_none() {
            // With no quotes there is no dialect, and cells are read in place, which is much faster.
            let (text, mut start, mut line) = (as_text(&self.text), 0, self.first_line);
            for end in cell_ends(&self.text, self.delimiter) {
                spans.push(trimmed(text, start..end));
                start = end + 1;
                if self.text.get(end) != Some(&self.delimiter) {
                    if !matches!(spans[..], [Span::Empty]) {
                        emit(line, text, &spans)?;
                    }
                    spans.clear();
                    line += 1;
                }
            }
            return Ok(());
        }
        let mut dialect = csv::ReaderBuilder::new();
        let mut reader =
            dialect.delimiter(self.delimiter).has_headers(false).flexible(true).from_reader(&*self.text);
        let mut record = csv::StringRecord::new();
        while reader.read_record(&mut record).map_err(|cause| Error::data(cause.to_string()))? {
            let position = record.position().expect("the reader sets it");
            let blank_lines =
                self.text[position.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
            spans.clear();
            spans.extend(
                (0..record.len())
                    .filter_map(|at| record.range(at))
                    .map(|cell| trimmed(record.as_slice(), cell)),
            );
            emit(self.first_line + position.line() as usize - 1 + blank_lines, record.as_slice(), &spans)?;
        }
        Ok(())
    }
}

#[inline]
fn trimmed(text: &str, cell: Range<usize>) -> Span {
    if let [first, .., last] | [first @ last] = text.as_bytes()[cell.clone()]
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return Span::Text(cell);
    }
    let is_padding = |letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{1a}' | '\u{feff}');
    let rest = text[cell.clone()].trim_start_matches(is_padding);
    let start = cell.end - rest.len();
    if rest.is_empty() {
        Span::Empty
    } else {
        Span::Text(start..start + rest.trim_end_matches(is_padding).len())
    }
}

tree_core::vectorized! {
    /// Where each delimiter and line end is, and then the end of the text. Cells are too short for a search per cell.
    fn cell_ends[simd](text: &[u8], delimiter: u8) -> Vec<usize> {
        let mut ends = Vec::with_capacity(text.len() / 8);
        let (blocks, rest) = text.as_chunks::<64>();
        for (block, start) in blocks.iter().zip((0..).step_by(64)) {
            let block = u8x64::load_array_ref(simd, block);
            let mut marks = (block.simd_eq(delimiter) | block.simd_eq(b'\n')).to_bitmask();
            while marks != 0 {
                ends.push(start + marks.trailing_zeros() as usize);
                marks &= marks - 1;
            }
        }
        ends.extend(memchr::memchr2_iter(delimiter, b'\n', rest).map(|at| text.len() - rest.len() + at));
        ends.push(text.len());
        ends
    }
}

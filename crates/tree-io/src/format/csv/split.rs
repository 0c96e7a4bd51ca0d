//! Splitting text into records and cells.
//!
//! This is the one CSV parser. With the `csv` crate in its place, `predict` on 20 numeric columns took 1.5 times as long.

use std::ops::Range;

use fearless_simd::{prelude::*, u8x64};
use tree_core::{Error, Result};

use crate::format::text::{Chunk, Chunks, count_lines};
use crate::limits;
use crate::record::{Place, Record, RowBatch, Skipped, Span, Visit};
use crate::value::number;
use crate::wording::counted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Delimiter {
    Byte(u8),
    /// Any run of spaces and tabs.
    Whitespace,
}

impl Delimiter {
    fn bytes(self) -> [u8; 2] {
        if let Self::Byte(byte) = self { [byte; 2] } else { *b" \t" }
    }
}

/// A cell in quotes.
struct Quoted {
    /// Where the opening and the closing quote are.
    open: usize,
    close: usize,
    /// The text between them, once doubled quotes are made single. `None` if more text follows the closing quote,
    /// as in `"big" one`: that cell is read as it stands.
    content: Option<Range<usize>>,
}

/// Whole records, of any width.
pub(super) struct Records {
    text: Vec<u8>,
    first_line: usize,
    delimiter: Delimiter,
    quoted: Vec<Quoted>,
}

impl Records {
    fn new(text: String, first_line: usize, delimiter: Delimiter) -> Self {
        Self { text: text.into(), first_line, delimiter, quoted: Vec::new() }
    }

    /// A chunk as it is, for a trial of `delimiter`.
    pub fn trial(chunk: &Chunk, delimiter: Delimiter) -> Self {
        let mut records = Self::new(chunk.text.clone(), chunk.first_line, delimiter);
        let _ = records.find_quoted_cells(0);
        records
    }

    /// A chunk, with as many more as it takes to close a quoted cell.
    pub fn complete(chunk: Chunk, chunks: &mut Chunks<'_>, delimiter: Delimiter) -> Result<Self> {
        let (mut records, mut from) = (Self::new(chunk.text, chunk.first_line, delimiter), 0);
        while let Some(open) = records.find_quoted_cells(from)? {
            match chunks.next().transpose()? {
                Some(more) if records.text.len() - open <= limits::CELL.most => {
                    records.text.extend(more.text.bytes())
                }
                _ => return Err(records.unclosed(open)),
            }
            from = open;
        }
        Ok(records)
    }

    /// Lists the quoted cells from `at` on. Returns where one opens that the text does not close.
    fn find_quoted_cells(&mut self, mut at: usize) -> Result<Option<usize>> {
        let marks = self.delimiter.bytes();
        let is_padding = |byte: &&u8| **byte == b' ' && !marks.contains(&b' ');
        let is_boundary = |byte: Option<&u8>| byte.is_none_or(|byte| marks.contains(byte) || *byte == b'\n');
        while let Some(found) = memchr::memchr(b'"', &self.text[at..]) {
            let open = at + found;
            at = open + 1;
            if !is_boundary(self.text[..open].iter().rfind(|byte| !is_padding(byte))) {
                continue;
            }
            let Some((close, has_doubled_quotes)) = closing_quote(&self.text, at) else {
                return Ok(Some(open));
            };
            at = close + 1;
            let content = if is_boundary(self.text[at..].iter().find(|byte| !is_padding(byte))) {
                let length = if has_doubled_quotes {
                    undouble(&mut self.text[open + 1..close])
                } else {
                    close - open - 1
                };
                Some(open + 1..open + 1 + length)
            } else if self.text[open..close].contains(&b'\n') {
                // A stray quote has met the opening quote of a later cell.
                return Err(self.unclosed(open));
            } else {
                None
            };
            self.quoted.push(Quoted { open, close, content });
        }
        Ok(None)
    }

    /// Refuses two stray quotes that happen to pair up, with rows of the table's `width` between them.
    pub fn check_swallowed_rows(&self, width: usize) -> Result<()> {
        let marks = self.delimiter.bytes();
        for &Quoted { open, close, .. } in self.quoted.iter().filter(|_| width > 1) {
            if memchr::memchr(b'\n', &self.text[open..close]).is_none() {
                continue;
            }
            let start = memchr::memrchr(b'\n', &self.text[..open]).map_or(0, |end| end + 1);
            let end = memchr::memchr(b'\n', &self.text[close..]).map_or(self.text.len(), |end| close + end);
            let lines = self.text[start..end].split(|&byte| byte == b'\n');
            let rows: Vec<Vec<&[u8]>> =
                lines.map(|line| line.split(|byte| marks.contains(byte)).collect()).collect();
            let regular: Vec<_> = rows.iter().filter(|cells| cells.len() == width).collect();
            // A few lines of an address or a comment can have the right number of commas by chance.
            let is_numeric =
                |at: usize| regular.iter().all(|cells| number::plain(cells[at].trim_ascii()).is_some());
            if regular.len() * 10 >= rows.len() * 9 && (rows.len() >= 10 || (0..width).any(is_numeric)) {
                let (count, last) = (counted(rows.len() - 1, "row"), self.place(close));
                let fault = format!(
                    "a quote opens, and swallows {count} up to the next quote in {last}; close or remove it"
                );
                return Err(Error::data(fault).at(self.place(open)));
            }
        }
        Ok(())
    }

    fn place(&self, at: usize) -> Place {
        Place::Line(self.first_line + count_lines(&self.text[..at]))
    }

    fn unclosed(&self, open: usize) -> Error {
        let most = limits::CELL.most;
        Error::data(format!(
            "a quote opens and is not closed within its cell ({most} bytes at most); close or remove it"
        ))
        .at(self.place(open))
    }
}

impl RowBatch for Records {
    /// Blank lines are no records.
    fn each(&self, visit: &mut Visit<'_>) -> Result<Vec<Skipped>> {
        let text = str::from_utf8(&self.text).expect("decoded text is only cut at ASCII");
        let merges_delimiters = self.delimiter == Delimiter::Whitespace;
        let (mut spans, mut start, mut quoted) = (Vec::new(), 0, self.quoted.iter().peekable());
        let (mut line, mut record_line, mut has_quotes) = (self.first_line, self.first_line, false);
        // Cells that end before this have no quotes and are never merged, which is the common and the quick case.
        let plain_until = |next: Option<&&Quoted>| {
            if merges_delimiters { 0 } else { next.map_or(usize::MAX, |cell| cell.open) }
        };
        let mut limit = plain_until(quoted.peek());
        for end in cell_ends(&self.text, self.delimiter.bytes()) {
            let ends_line = self.text.get(end).is_none_or(|&byte| byte == b'\n');
            if end < limit && !ends_line {
                spans.push(Span::trimmed(text, start..end));
                start = end + 1;
                continue;
            }
            line += usize::from(ends_line);
            match quoted.peek().filter(|cell| cell.open < end) {
                None if merges_delimiters && start == end => {}
                None => spans.push(Span::trimmed(text, start..end)),
                Some(cell) if end < cell.close => continue,
                Some(cell) => {
                    spans.push(Span::trimmed(text, cell.content.clone().unwrap_or(start..end)));
                    has_quotes = true;
                    quoted.next();
                    limit = plain_until(quoted.peek());
                }
            }
            start = end + 1;
            if ends_line {
                if has_quotes || !matches!(spans[..], [] | [Span::Empty]) {
                    visit(Record { place: Place::Line(record_line), text, spans: &spans })?;
                }
                spans.clear();
                (record_line, has_quotes) = (line, false);
            }
        }
        Ok(Vec::new())
    }
}

/// The first quote from `at` on that is not doubled, and whether any before it was.
fn closing_quote(text: &[u8], mut at: usize) -> Option<(usize, bool)> {
    let mut has_doubled_quotes = false;
    loop {
        let quote = at + memchr::memchr(b'"', &text[at..])?;
        if text.get(quote + 1) != Some(&b'"') {
            return Some((quote, has_doubled_quotes));
        }
        (at, has_doubled_quotes) = (quote + 2, true);
    }
}

/// Makes each doubled quote single, in place, and returns the new length. What is left over is blanked.
fn undouble(cell: &mut [u8]) -> usize {
    let (mut from, mut length) = (0, 0);
    while let Some(&byte) = cell.get(from) {
        cell[length] = byte;
        (from, length) = (from + 1 + usize::from(byte == b'"'), length + 1);
    }
    cell[length..].fill(b' ');
    length
}

tree_core::vectorized! {
    /// Where each delimiter and line end is, and then the end of the text. Cells are too short for a search per cell.
    fn cell_ends[simd](text: &[u8], delimiters: [u8; 2]) -> Vec<usize> {
        let mut ends = Vec::with_capacity(text.len() / 8);
        let ([one, other], (blocks, rest)) = (delimiters, text.as_chunks::<64>());
        for (block, start) in blocks.iter().zip((0..).step_by(64)) {
            let block = u8x64::load_array_ref(simd, block);
            let mut marks = (block.simd_eq(one) | block.simd_eq(other) | block.simd_eq(b'\n')).to_bitmask();
            while marks != 0 {
                ends.push(start + marks.trailing_zeros() as usize);
                marks &= marks - 1;
            }
        }
        ends.extend(memchr::memchr3_iter(one, other, b'\n', rest).map(|at| text.len() - rest.len() + at));
        ends.push(text.len());
        ends
    }
}

//! From bytes to chunks of whole lines.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use tree_core::{Error, Result};

use crate::limits;
use crate::record::{BATCH_CELLS, Place};
use crate::source::{Reader, unreadable};

/// Small enough for a chunk and its numbers to stay in the second-level cache.
const CHUNK_BYTES: usize = 128 << 10;
/// Bytes that are held back from each chunk, so that the last chunk is large enough to hold a footer.
const LOOKAHEAD_BYTES: usize = 16 << 10;
/// The first chunk shows the layout, so it has this many lines unless they are huge.
const HEAD_LINES: usize = 30;

/// Whole lines, ended by `\n` alone.
pub(crate) struct Chunk {
    pub text: String,
    pub first_line: usize,
}

impl Chunk {
    /// Pieces of few enough lines for a table of `width` columns, however short the lines are.
    pub fn divided(self, width: usize) -> Vec<Self> {
        let (lines, step) =
            (self.text.split_inclusive('\n').collect::<Vec<_>>(), BATCH_CELLS.div_ceil(width.max(1)));
        let piece = |(lines, first_line): (&[&str], _)| Self { text: lines.concat(), first_line };
        lines.chunks(step).zip((self.first_line..).step_by(step)).map(piece).collect()
    }
}

/// A text's chunks in order. The last is never small, unless the text is.
pub(crate) struct Chunks<'a> {
    reader: Reader<'a>,
    /// Bytes that are read and not yet decoded.
    block: Vec<u8>,
    /// ASCII suits every encoding, so the guess waits for the first other byte.
    encoding_is_known: bool,
    decoder: Decoder,
    /// The start of a line whose end is yet to come.
    rest: String,
    next_line: usize,
    finished: bool,
}

impl<'a> Chunks<'a> {
    pub fn new(reader: Reader<'a>, encoding: Option<&str>) -> Result<Self> {
        let unknown = |name| {
            Error::usage(format!("no encoding is named {name:?}; try utf-8, utf-16le or windows-1252"))
        };
        let named = |name: &str| {
            Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| unknown(name.to_owned()))
        };
        Ok(Self {
            reader,
            block: Vec::new(),
            encoding_is_known: encoding.is_some(),
            decoder: encoding.map_or(Ok(UTF_8), named)?.new_decoder(),
            rest: String::new(),
            next_line: 1,
            finished: false,
        })
    }

    /// The first chunk, after `skipped` lines.
    pub fn head(&mut self, skipped: usize) -> Result<Chunk> {
        let mut text = String::new();
        while self.next_line.saturating_sub(skipped) <= HEAD_LINES && text.len() < limits::LINE.most / 4 {
            let Some(chunk) = self.next_chunk()? else { break };
            text.extend(chunk.text.split_inclusive('\n').skip(skipped.saturating_sub(chunk.first_line - 1)));
        }
        if text.lines().next().is_some_and(|line| line.contains('\0')) {
            return Err(Error::data(
                "this is a binary file of an unknown format, or UTF-16 with no byte-order mark; if the latter, pass --encoding utf-16le",
            ));
        }
        Ok(Chunk { text, first_line: skipped.saturating_add(1).min(self.next_line) })
    }

    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let mut text = std::mem::take(&mut self.rest);
        while !self.finished {
            let old = text.len();
            self.decode_block(&mut text)?;
            // A final `\r` may be half of a `\r\n`.
            let fresh = text[old..].strip_suffix('\r').unwrap_or(&text[old..]);
            if let Some(end) = memchr::memrchr2(b'\n', b'\r', fresh.as_bytes()).filter(|_| !self.finished) {
                self.rest = text.split_off(old + end + 1);
                break;
            }
            limits::LINE.check(text.len()).map_err(|error| error.at(Place::Line(self.next_line)))?;
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        let first_line = self.next_line;
        self.next_line += count_lines(text.as_bytes());
        Ok((!text.is_empty()).then_some(Chunk { text, first_line }))
    }

    fn decode_block(&mut self, text: &mut String) -> Result<()> {
        let wanted = CHUNK_BYTES + LOOKAHEAD_BYTES - self.block.len();
        self.block.reserve(wanted);
        self.finished =
            self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.block).map_err(unreadable)?
                < wanted;
        let block = &self.block[..if self.finished { self.block.len() } else { CHUNK_BYTES }];
        if !self.encoding_is_known && !block.is_ascii() {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&self.block, self.finished);
            // A byte-order mark overrules the decoder's own encoding.
            self.decoder = detector.guess(None, Utf8Detection::Allow).new_decoder();
            self.encoding_is_known = true;
        }
        let room = self.decoder.max_utf8_buffer_length_without_replacement(block.len());
        text.reserve(room.expect("a block is small"));
        let (outcome, used) = self.decoder.decode_to_string_without_replacement(block, text, self.finished);
        self.block.drain(..used);
        match outcome {
            DecoderResult::InputEmpty => Ok(()),
            _ => Err(Error::data(format!(
                "the text is not valid {}; name its encoding with --encoding",
                self.decoder.encoding().name()
            ))
            .at(Place::Line(self.next_line + count_lines(text.as_bytes())))),
        }
    }

    /// Says so if the text so far is not UTF-8.
    pub fn notice(&self) -> Option<String> {
        let encoding = self.decoder.encoding();
        (encoding != UTF_8).then(|| format!("the text is read as {}", encoding.name()))
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_chunk().inspect_err(|_| self.finished = true).transpose()
    }
}

pub(crate) fn count_lines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

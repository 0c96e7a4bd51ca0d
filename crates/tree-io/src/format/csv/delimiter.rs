//! Finding what divides the cells.

use super::split::{Delimiter, Records};
use crate::format::grid::{self, Row};
use crate::format::text::Chunk;
use crate::options::ReadOptions;
use crate::value::{name, number};

/// Of delimiters that do equally well, the later wins.
const MARKS: [u8; 4] = *b",|;\t";
const SPACES: [Delimiter; 2] = [Delimiter::Byte(b' '), Delimiter::Whitespace];

/// How well a delimiter does, in thousandths. Earlier fields count first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    /// The share of rows that have the usual width.
    regular_rows: usize,
    /// The share of cells that hold no other delimiter.
    plain_cells: usize,
}

/// The given delimiter, or else the one with the most merit. Whitespace must do better than any mark.
pub(super) fn choose(head: &Chunk, options: &ReadOptions, expected: &[&str]) -> Delimiter {
    let best = |candidates: &[Delimiter]| {
        candidates
            .iter()
            .map(|&delimiter| (delimiter, merit(head, delimiter)))
            .max_by_key(|&(_, merit)| merit)
    };
    match options.delimiter {
        Some(b' ') => return best(&SPACES).map_or(Delimiter::Whitespace, |(delimiter, _)| delimiter),
        Some(given) => return Delimiter::Byte(given),
        None => {}
    }
    let present = MARKS.into_iter().filter(|&mark| head.text.contains(char::from(mark))).map(Delimiter::Byte);
    let (mark, to_beat) =
        best(&present.collect::<Vec<_>>()).unwrap_or((Delimiter::Byte(b','), Merit::default()));
    if to_beat.regular_rows == 1000 || is_one_column(head, options, expected) {
        return mark;
    }
    let wins = |own: &Merit| own.regular_rows > to_beat.regular_rows.max(500) && own.plain_cells >= 900;
    best(&SPACES).filter(|(_, own)| wins(own)).map_or(mark, |(spaces, _)| spaces)
}

fn merit(head: &Chunk, delimiter: Delimiter) -> Merit {
    let rows = grid::first_rows(&Records::trial(head, delimiter));
    let cells = || rows.iter().flat_map(Row::filled);
    let plain =
        cells().filter(|cell| !cell.bytes().any(|byte| MARKS.contains(&byte)) || number::is_number(cell));
    Merit {
        regular_rows: 1000 * grid::usual_width(&rows).1 / rows.len().max(1),
        plain_cells: 1000 * plain.count() / cells().count().max(1),
    }
}

/// Whether the lines are single cells with spaces inside, such as names or timestamps, for a model of one feature.
fn is_one_column(head: &Chunk, options: &ReadOptions, expected: &[&str]) -> bool {
    let first = head.text.lines().map(name::trim).find(|line| !line.is_empty()).unwrap_or_default();
    let is_label = |name: &str| name == options.target.as_deref().unwrap_or("class");
    let is_numbers = || first.split_whitespace().all(number::is_number);
    expected.iter().any(|name| name.eq_ignore_ascii_case(first))
        || (options.header == Some(false) && expected.len() == 1 && !is_label(expected[0]) && !is_numbers())
}

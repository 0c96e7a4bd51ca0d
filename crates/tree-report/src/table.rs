//! A table of text, and how to fit it to a width. Each submodule writes one format.

pub mod latex;
pub mod markdown;
pub mod terminal;

use askama::Template;
use textwrap::core::display_width;

use crate::text::{letter, printable, words, wrap};

/// The space between columns.
const SPACING: usize = 2;

/// The content of one cell.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// One line, unless the table was [fitted](Table::fitted).
    pub lines: Vec<String>,
    /// The text before it was broken into lines.
    text: String,
    /// Whether it is the best of its row, or otherwise stands out.
    pub strong: bool,
}

impl Entry {
    pub fn new(text: impl AsRef<str>) -> Self {
        let text = printable(text.as_ref()).into_owned();
        Self { lines: vec![text.clone()], text, strong: false }
    }

    /// `text`, or a dash if there is none.
    pub fn or_dash(text: Option<String>) -> Self {
        Self::new(text.as_deref().unwrap_or("-"))
    }

    /// A row with its name.
    pub fn row(name: &str, entries: impl IntoIterator<Item = Self>) -> Vec<Self> {
        [Self::new(name)].into_iter().chain(entries).collect()
    }

    pub fn strong_if(self, strong: bool) -> Self {
        Self { strong, ..self }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn wrapped(&self, width: usize) -> Self {
        Self { lines: wrap(&self.text, width), ..self.clone() }
    }

    fn longest_word(&self) -> usize {
        words(&self.text).map(|word| display_width(word.trim_end())).max().unwrap_or(1)
    }

    fn width(&self) -> usize {
        self.lines.iter().map(|line| display_width(line)).max().unwrap_or(0)
    }
}

/// Rows of equal length. The first column names them. It displays as HTML.
#[derive(Clone, Debug, Default, Template)]
#[template(path = "table.html")]
pub struct Table {
    pub caption: String,
    pub header: Vec<Entry>,
    pub body: Vec<Vec<Entry>>,
    pub footer: Vec<Vec<Entry>>,
    /// How many of the columns after the first hold words, and not numbers.
    pub word_columns: usize,
    /// Whether the second column is part of a row's name, and so stands in every block of columns.
    pub has_paired_names: bool,
    /// Whether letters may stand for headings that are too long.
    pub may_use_letters: bool,
    /// Each letter that stands for a long heading, with that heading.
    pub key: Vec<(String, String)>,
}

impl Table {
    pub fn is_numeric(&self, column: usize) -> bool {
        column > self.word_columns
    }

    fn rows(&self) -> impl Iterator<Item = &Vec<Entry>> {
        self.parts().into_iter().flatten()
    }

    fn parts(&self) -> [&[Vec<Entry>]; 3] {
        [std::slice::from_ref(&self.header), &self.body, &self.footer]
    }

    fn widths(&self) -> Vec<usize> {
        (0..self.header.len()).map(|at| self.rows().map(|row| row[at].width()).max().unwrap_or(0)).collect()
    }

    /// The width of all columns but the first.
    fn data_width(&self) -> usize {
        self.widths()[1..].iter().map(|width| width + SPACING).sum()
    }

    fn map_rows(&self, change: impl Fn(&[Entry]) -> Vec<Entry>) -> Self {
        let [body, footer] =
            [&self.body, &self.footer].map(|rows| rows.iter().map(|row| change(row)).collect());
        Self { header: change(&self.header), body, footer, ..self.clone() }
    }

    /// The width that the names of rows may be wrapped to, before anything else gives way.
    fn least_name_width(&self, width: usize) -> usize {
        self.widths()[0].min(width / 7)
    }

    /// Wraps the headings if the table is wider than `width`, or else replaces learners' names with letters.
    fn with_narrow_headings(&self, width: usize) -> Self {
        let with_header = |heading: &dyn Fn(usize) -> Entry| {
            let header = [self.header[0].clone()].into_iter().chain((1..self.header.len()).map(heading));
            Self { header: header.collect(), ..self.clone() }
        };
        let wrapped = [width, 24, 12, 4]
            .map(|most| with_header(&|at| self.header[at].wrapped(most.max(self.header[at].longest_word()))));
        let fits = |table: &Self, name: usize| {
            name + table.data_width() <= width && table.header.iter().all(|heading| heading.lines.len() <= 3)
        };
        let mut names = [self.widths()[0], self.least_name_width(width)].into_iter();
        if let Some(table) = names.find_map(|name| wrapped.iter().find(|table| fits(table, name))) {
            return table.clone();
        }
        let key = self.header[1..].iter().enumerate().map(|(at, name)| (letter(at), name.text().to_owned()));
        let lettered = Self { key: key.collect(), ..with_header(&|at| Entry::new(letter(at - 1))) };
        // A table that must be divided anyway keeps its names, unless they are very long.
        let are_short = wrapped[2].header.iter().all(|heading| heading.lines.len() <= 3);
        let helps = !are_short || fits(&lettered, self.least_name_width(width));
        if self.may_use_letters && helps { lettered } else { wrapped[2].clone() }
    }

    /// The table in blocks of columns that each fit `width`. Text is wrapped, and never cut off.
    pub fn fitted(&self, width: usize) -> Vec<Self> {
        let wrap_words = |(at, entry): (usize, &Entry)| match at == 0 || self.is_numeric(at) {
            true => entry.clone(),
            false => entry.wrapped(entry.longest_word().clamp(width / 4, width / 3)),
        };
        let table =
            self.map_rows(|row| row.iter().enumerate().map(wrap_words).collect()).with_narrow_headings(width);
        let room = width.checked_sub(table.data_width()).filter(|&room| room >= self.least_name_width(width));
        let table = table.map_rows(|row| [&[row[0].wrapped(room.unwrap_or(width / 4))], &row[1..]].concat());
        let widths = table.widths();
        let mut blocks = Vec::new();
        let n_names = 1 + usize::from(self.has_paired_names);
        let span = |widths: &[usize]| widths.iter().map(|width| width + SPACING).sum::<usize>();
        let mut start = n_names;
        while start < widths.len() {
            let fits = |&end: &usize| span(&widths[..n_names]) + span(&widths[start..end]) <= width + SPACING;
            let end = (start + 2..=widths.len()).take_while(fits).last().unwrap_or(start + 1);
            blocks.push(Self {
                word_columns: table.word_columns.saturating_sub(start - n_names).max(n_names - 1),
                key: table.key.get(start - 1..end - 1).unwrap_or_default().to_vec(),
                ..table.map_rows(|row| [&row[..n_names], &row[start..end]].concat())
            });
            start = end;
        }
        blocks
    }
}

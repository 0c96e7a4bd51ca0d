//! Weka's ARFF format, dense and sparse.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use tree_core::{Error, Result};

use super::text::{Chunk, Chunks};
use crate::record::{BATCH_CELLS, Batch, Declared, Heading, Place, RawTable, Record, Span, Visit};
use crate::value::date;
use crate::wording::{counted, quoted};

struct Attribute {
    name: String,
    kind: Kind,
}

enum Kind {
    Numeric,
    Nominal(IndexSet<String, RandomState>),
    Text,
    /// With its `strftime` form, unless it is ISO 8601.
    Date(Option<String>),
}

/// Whether `text` is the start of an ARFF file.
pub(crate) fn begins(text: &str) -> bool {
    let first = text.lines().map(Line).find(|line| !line.is_over());
    first.is_some_and(|mut line| {
        line.token(" \t").is_ok_and(|(word, _)| word.eq_ignore_ascii_case("@relation"))
    })
}

pub(crate) fn table(head: Chunk, mut chunks: Chunks<'_>) -> Result<RawTable<'_>> {
    let (attributes, rest) = header(head, &mut chunks)?;
    let headings = attributes.iter().map(|Attribute { name, kind }| Heading {
        name: name.clone(),
        declared: match kind {
            Kind::Numeric => Declared::Numbers,
            Kind::Nominal(_) => Declared::Names,
            Kind::Text => Declared::Text,
            Kind::Date(_) => Declared::Dates,
        },
    });
    let (headings, notices) = (headings.collect(), chunks.notice().into_iter().collect());
    let attributes: Arc<[Attribute]> = attributes.into();
    let chunks = std::iter::once(Ok(rest)).chain(std::iter::from_fn(move || chunks.next_chunk().transpose()));
    let batches = chunks.flat_map(move |chunk| match chunk {
        Ok(chunk) => Rows::split(&chunk, &attributes),
        Err(error) => vec![Err(error)],
    });
    Ok(RawTable { notices, ..RawTable::new(headings, Box::new(batches)) })
}

/// The attributes, and what follows `@data` in its chunk.
fn header(mut chunk: Chunk, chunks: &mut Chunks<'_>) -> Result<(Vec<Attribute>, Chunk)> {
    let mut attributes = Vec::new();
    loop {
        let mut lines = chunk.text.split_inclusive('\n');
        for (mut line, number) in
            lines.by_ref().map(Line).zip(chunk.first_line..).filter(|(line, _)| !line.is_over())
        {
            let here = |error: Error| error.at(Place::Line(number));
            match line.token(" \t").map_err(here)?.0.to_lowercase().as_str() {
                "@relation" => {}
                "@attribute" => attributes.push(Attribute::parse(line).map_err(here)?),
                "@data" if !attributes.is_empty() => {
                    return Ok((attributes, Chunk { text: lines.collect(), first_line: number + 1 }));
                }
                word => {
                    return Err(here(Error::data(format!(
                        "{} stands where ARFF needs @attribute, and then @data",
                        quoted(word)
                    ))));
                }
            }
            tree_core::limits::COLUMNS.check(attributes.len().saturating_sub(1))?;
        }
        chunk =
            chunks.next_chunk()?.ok_or_else(|| Error::data("the ARFF file ends before its @data line"))?;
    }
}

impl Attribute {
    fn parse(mut line: Line<'_>) -> Result<Self> {
        let name = line.token(" \t{")?.0.into_owned();
        let fault = |what: &str| Error::data(format!("attribute {} {what}", quoted(&name)));
        if line.take('{') {
            let mut values = IndexSet::default();
            while !line.take('}') {
                if line.is_over() {
                    return Err(fault("lacks the } that ends its values"));
                }
                values.insert(line.token(",}")?.0.into_owned());
                line.take(',');
            }
            return Ok(Self { name, kind: Kind::Nominal(values) });
        }
        let kind = match line.token(" \t[(")?.0.to_lowercase().as_str() {
            "numeric" | "real" | "integer" => Kind::Numeric,
            "string" => Kind::Text,
            "date" if line.is_over() => Kind::Date(None),
            "date" => Kind::Date(Some(
                date::form_of_java(&line.token("")?.0)
                    .ok_or_else(|| fault("has a date pattern that is not supported; use ISO 8601"))?,
            )),
            other => {
                return Err(fault(&format!(
                    "has the type {}; use numeric, string, date or a {{list}}",
                    quoted(other)
                )));
            }
        };
        Ok(Self { name, kind })
    }

    fn cell(&self, (token, is_quoted): (Cow<'_, str>, bool), text: &mut String) -> Result<Span> {
        let fault = |what| {
            Error::data(format!("attribute {} holds {}, which {what}", quoted(&self.name), quoted(&token)))
        };
        Ok(match &self.kind {
            _ if !is_quoted && matches!(&*token, "?" | "") => Span::Empty,
            Kind::Nominal(values) if !values.contains(&*token) => {
                return Err(fault("its list lacks; add it there"));
            }
            Kind::Date(form) => {
                let seconds = form
                    .as_ref()
                    .map_or_else(|| date::parse(&token, false), |form| date::parse_as(form, &token));
                Span::Number(seconds.ok_or_else(|| fault("does not fit its date pattern"))?)
            }
            _ => Span::append(text, &token),
        })
    }

    /// The cell that a sparse row leaves out.
    fn zero(&self, text: &mut String) -> Span {
        match &self.kind {
            Kind::Numeric | Kind::Date(_) => Span::Number(0.0),
            Kind::Nominal(values) => Span::append(text, values.first().map_or("", String::as_str)),
            Kind::Text => Span::Empty,
        }
    }
}

struct Rows {
    chunk: Chunk,
    attributes: Arc<[Attribute]>,
}

impl Rows {
    /// Batches of few enough rows, however short the sparse ones are.
    fn split(chunk: &Chunk, attributes: &Arc<[Attribute]>) -> Vec<Result<Box<dyn Batch>>> {
        let (lines, step) =
            (chunk.text.split_inclusive('\n').collect::<Vec<_>>(), BATCH_CELLS.div_ceil(attributes.len()));
        let batch = |(lines, first_line): (&[&str], _)| {
            Ok(Box::new(Self {
                chunk: Chunk { text: lines.concat(), first_line },
                attributes: Arc::clone(attributes),
            }) as _)
        };
        lines.chunks(step).zip((chunk.first_line..).step_by(step)).map(batch).collect()
    }

    fn row(&self, mut line: Line<'_>, text: &mut String, spans: &mut Vec<Span>) -> Result<()> {
        let width = self.attributes.len();
        if line.take('{') {
            spans.extend(self.attributes.iter().map(|attribute| attribute.zero(text)));
            while !line.take('}') {
                let index = line.token(" \t,}")?.0;
                let at = index.parse().ok().filter(|&at: &usize| at < width).ok_or_else(|| {
                    Error::data(format!(
                        "the sparse row has {} where it needs an index below {width}, or }}",
                        quoted(&index)
                    ))
                })?;
                spans[at] = self.attributes[at].cell(line.token(",}")?, text)?;
                line.take(',');
            }
        } else {
            for attribute in &*self.attributes {
                if !spans.is_empty() && !line.take(',') && line.is_over() {
                    return Err(Error::data(format!(
                        "the row has {}, but there are {width} attributes",
                        counted(spans.len(), "cell")
                    )));
                }
                spans.push(attribute.cell(line.token(",\t")?, text)?);
            }
        }
        line.take(',');
        if line.take('{') {
            Err(Error::data(
                "row weights in braces are not read; put them in an attribute, and pass --weight",
            ))
        } else if line.is_over() {
            Ok(())
        } else {
            Err(Error::data(format!("the row has more cells than the {width} attributes")))
        }
    }
}

impl Batch for Rows {
    fn each(&self, visit: &mut Visit<'_>) -> Result<()> {
        let (mut text, mut spans) = (String::new(), Vec::new());
        for (line, number) in
            self.chunk.text.lines().map(Line).zip(self.chunk.first_line..).filter(|(line, _)| !line.is_over())
        {
            text.clear();
            spans.clear();
            let place = Place::Line(number);
            self.row(line, &mut text, &mut spans).map_err(|error| error.at(place))?;
            visit(Record { place, text: &text, spans: &spans })?;
        }
        Ok(())
    }
}

/// What is left of a line.
struct Line<'a>(&'a str);

impl<'a> Line<'a> {
    fn is_over(&self) -> bool {
        self.0.trim_start().chars().next().is_none_or(|first| first == '%')
    }

    /// Takes `mark` if it comes next.
    fn take(&mut self, mark: char) -> bool {
        self.0.trim_start().strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    /// Takes a quoted text, or a bare one up to a comment or any of `ends`. Also says which it was.
    fn token(&mut self, ends: &str) -> Result<(Cow<'a, str>, bool)> {
        let rest = self.0.trim_start();
        let Some(quote) = rest.chars().next().filter(|first| matches!(first, '\'' | '"')) else {
            let end = rest.bytes().position(|byte| byte == b'%' || ends.as_bytes().contains(&byte));
            let token;
            (token, self.0) = rest.split_at(end.unwrap_or(rest.len()));
            return Ok((token.trim_end().into(), false));
        };
        let (mut token, mut letters) = (String::new(), rest[1..].chars());
        while let Some(letter) = letters.next() {
            if letter == quote {
                self.0 = letters.as_str();
                return Ok((token.into(), true));
            }
            token.push(match (letter == '\\').then(|| letters.next()).flatten() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                escaped => escaped.unwrap_or(letter),
            });
        }
        Err(Error::data("a quote opens and is not closed; close or remove it"))
    }
}

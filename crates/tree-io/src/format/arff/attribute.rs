//! An attribute's declaration, and the cells that it allows.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use tree_core::{Error, Result};

use super::line::{Line, Separators, Token};
use crate::record::{Cells, Declared, Heading, Span};
use crate::value::date;
use crate::wording::quoted;

pub(super) struct Attribute {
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

impl Attribute {
    /// Reads what follows `@attribute`.
    pub fn parse(mut line: Line<'_>) -> Result<Self> {
        let name = line.word()?.into_owned();
        let kind =
            Kind::parse(line).map_err(|error| error.at(format_args!("attribute {}", quoted(&name))))?;
        Ok(Self { name, kind })
    }

    pub fn heading(&self) -> Heading {
        let declared = match self.kind {
            Kind::Numeric => Declared::Numbers,
            Kind::Nominal(_) => Declared::Names,
            Kind::Text => Declared::Text,
            Kind::Date(_) => Declared::Dates,
        };
        Heading::new(&self.name, declared)
    }

    pub fn cell(&self, Token { text, is_quoted }: Token<'_>, cells: &mut Cells) -> Result<Span> {
        let fault = |what| {
            Error::data(format!("attribute {} holds {}, which {what}", quoted(&self.name), quoted(&text)))
        };
        Ok(match &self.kind {
            _ if !is_quoted && matches!(&*text, "?" | "") => Span::Empty,
            Kind::Numeric => Span::Text(cells.store(text.trim())),
            Kind::Nominal(values) if !values.contains(&*text) => {
                return Err(fault("its list lacks; add it there"));
            }
            Kind::Nominal(_) | Kind::Text => Span::Literal(cells.store(&text)),
            Kind::Date(form) => {
                let seconds = match form {
                    // Java takes a full year where the pattern has a short one.
                    Some(form) => date::parse_as(form, &text)
                        .or_else(|| date::parse_as(&form.replace("%y", "%Y"), &text)),
                    None => date::parse(&text, false),
                };
                Span::Number(seconds.ok_or_else(|| fault("does not fit its date pattern"))?)
            }
        })
    }

    /// The cell that a sparse row leaves out.
    pub fn omitted_cell(&self, cells: &mut Cells) -> Span {
        match &self.kind {
            Kind::Numeric | Kind::Date(_) => Span::Number(0.0),
            Kind::Nominal(values) => {
                values.first().map_or(Span::Empty, |first| Span::Literal(cells.store(first)))
            }
            Kind::Text => Span::Empty,
        }
    }
}

impl Kind {
    fn parse(mut line: Line<'_>) -> Result<Self> {
        if line.take('{') {
            let mut values = nominal_values(line, Separators::Weka)
                .or_else(|_| nominal_values(line, Separators::Commas))?;
            // Other programs take `{New York, Paris}` as two values.
            if line.0.contains(',') {
                values.splice(..0, nominal_values(line, Separators::Commas).unwrap_or_default());
            }
            return Ok(Self::Nominal(values.into_iter().collect()));
        }
        let word = line.word()?.to_lowercase();
        // A range may follow a numeric type.
        match word.split(['[', '(']).next().unwrap_or_default() {
            "numeric" | "real" | "integer" => Ok(Self::Numeric),
            "string" => Ok(Self::Text),
            "date" if line.is_over() => Ok(Self::Date(None)),
            "date" => match date::form_of_java(&line.token(Separators::Commas)?.text) {
                Some(form) => Ok(Self::Date(Some(form))),
                None => Err(Error::data("its date pattern is not supported; use ISO 8601")),
            },
            other => Err(Error::data(format!(
                "its type is {}; use numeric, string, date or a {{list}}",
                quoted(other)
            ))),
        }
    }
}

fn nominal_values(mut line: Line<'_>, separators: Separators) -> Result<Vec<String>> {
    let mut values = Vec::new();
    line.take_separator(separators);
    while !line.take('}') {
        if line.is_over() || line.take('{') {
            return Err(Error::data("it lacks the } that ends its values"));
        }
        values.push(line.token(separators)?.text.into_owned());
        line.take_separator(separators);
    }
    Ok(values)
}

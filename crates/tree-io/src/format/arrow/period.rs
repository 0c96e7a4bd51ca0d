//! pandas' periods, which Arrow holds as a count of periods since 1970.

use arrow_schema::Field;

use crate::record::{Cells, Declared, Span};
use crate::value::date;

const DAY: f64 = 86_400.0;
const WEEKDAYS: [&str; 7] = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"];

/// The length of a period. Each becomes what its text in a CSV file would: its start, or for a year its number.
#[derive(Clone, Copy)]
pub(super) enum Period {
    Year,
    Months(i64),
    Seconds { length: f64, first_start: f64 },
}

impl Period {
    pub fn of(field: &Field) -> Option<Self> {
        field.extension_type_name().filter(|name| *name == "pandas.period")?;
        let notes: serde_json::Value = serde_json::from_str(field.extension_type_metadata()?).ok()?;
        let frequency = notes["freq"].as_str()?.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let (unit, anchor) = frequency.split_once('-').unwrap_or((frequency, ""));
        let seconds = |length| Some(Self::Seconds { length, first_start: 0.0 });
        match unit {
            "Y" | "A" => Some(Self::Year),
            "Q" => Some(Self::Months(3)),
            "M" => Some(Self::Months(1)),
            "W" => {
                // The anchor is a week's last day. Week 0 of those that end on Sunday starts on 1969-12-22.
                let days_after_sunday = (WEEKDAYS.iter().position(|day| *day == anchor)? + 1) % 7;
                Some(Self::Seconds {
                    length: 7.0 * DAY,
                    first_start: (days_after_sunday as f64 - 10.0) * DAY,
                })
            }
            "D" => seconds(DAY),
            "h" | "H" => seconds(3600.0),
            "min" | "T" => seconds(60.0),
            "s" | "S" => seconds(1.0),
            _ => None,
        }
    }

    pub fn declared(self) -> Declared {
        if matches!(self, Self::Year) { Declared::Numbers } else { Declared::Dates }
    }

    pub fn convert(self, cells: &mut Cells) {
        for span in &mut cells.spans {
            let value = match (&*span, self) {
                (Span::Number(count), Self::Year) => Some(count + 1970.0),
                (Span::Number(count), Self::Months(months)) => date::month_start(*count as i64 * months),
                (Span::Number(count), Self::Seconds { length, first_start }) => {
                    Some(first_start + count * length)
                }
                _ => None,
            };
            *span = value.map_or(Span::Empty, Span::Number);
        }
    }
}

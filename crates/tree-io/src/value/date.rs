//! Dates, as seconds since 1970-01-01 00:00 UTC.

use std::borrow::Cow;

use jiff::civil::{self, Date};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::{SignedDuration, tz};

use super::time;

#[rustfmt::skip]
const DATES: [&str; 16] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y",
    "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%d %B, %Y", "%d. %B %Y", "%Y年%m月%d日",
];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
/// Forms that nothing may follow.
const WHOLE: [&str; 7] = ["%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%b %d %H:%M:%S %Y"];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Years of two digits fall in the century that starts here. Weka's starts 80 years ago; a fixed one keeps
/// results the same from year to year.
const CENTURY_START: i16 = 1947;

/// A date in a common form, perhaps with a time. A time with no offset is in UTC. A period is its start.
pub(crate) fn parse(text: &str, day_first: bool) -> Option<f64> {
    // The shortest date is `1/2/24`. This spares most words a trial of every form.
    if !(6..=64).contains(&text.len()) || text.bytes().filter(u8::is_ascii_digit).count() < 3 {
        return None;
    }
    let text = &*without_ordinal(without_weekday(text));
    let day_and_rest = |form: &&str| {
        let (parts, length) = BrokenDownTime::parse_prefix(form, text).ok()?;
        // Codes such as 4-1-5 and versions such as 1.2.10 fit the forms too.
        let is_plausible = parts.year() >= Some(1000) || (*form == DATES[0] && length == 10);
        (is_plausible && (length >= 8 || !form.contains('.')))
            .then_some((day(&parts, form)?, text.get(length..)?))
    };
    match DATES.iter().chain(if day_first { &DAY_FIRST } else { &MONTH_FIRST }).find_map(day_and_rest) {
        Some((day, "")) => Some(seconds(day, SignedDuration::ZERO)),
        // pandas writes a week as its first and last day.
        Some((day, rest)) if rest.strip_prefix('/').is_some_and(|last| last.parse::<Date>().is_ok()) => {
            Some(seconds(day, SignedDuration::ZERO))
        }
        Some((day, rest)) => Some(seconds(day, time_in_utc(rest)?)),
        None => {
            let whole = |form: &&str| {
                BrokenDownTime::parse(form, text).ok().filter(|parts| parts.year() >= Some(1000))?;
                parse_as(form, text)
            };
            WHOLE.iter().find_map(whole).or_else(|| quarter(text))
        }
    }
}

pub(crate) fn is_date(text: &str) -> bool {
    parse(text, false).or_else(|| parse(text, true)).is_some()
}

/// A date in one `strftime` form, which may leave out any part.
pub(crate) fn parse_as(form: &str, text: &str) -> Option<f64> {
    let parts = BrokenDownTime::parse(form, text).ok()?;
    let clock = (parts.hour().unwrap_or(0), parts.minute().unwrap_or(0), parts.second().unwrap_or(0));
    let time = civil::Time::new(clock.0, clock.1, clock.2, parts.subsec_nanosecond().unwrap_or(0)).ok()?;
    let offset = parts.offset().unwrap_or(tz::Offset::UTC).duration_since(tz::Offset::UTC);
    Some(seconds(day(&parts, form)?, time.duration_since(civil::Time::midnight()) - offset))
}

/// The start of the month that lies `months` after January 1970.
pub(crate) fn month_start(months: i64) -> Option<f64> {
    let year = i16::try_from(months.div_euclid(12) + 1970).ok()?;
    Some(seconds(Date::new(year, months.rem_euclid(12) as i8 + 1, 1).ok()?, SignedDuration::ZERO))
}

fn day(parts: &BrokenDownTime, form: &str) -> Option<Date> {
    let mut year = parts.year().unwrap_or(1970);
    if form.contains("%y") {
        year = CENTURY_START + (year - CENTURY_START).rem_euclid(100);
    }
    let date = Date::new(year, parts.month().unwrap_or(1), parts.day().unwrap_or(1)).ok()?;
    parts.day_of_year().map_or(Some(date), |day| date.with().day_of_year(day).build().ok())
}

fn seconds(day: Date, time: SignedDuration) -> f64 {
    (day.duration_since(civil::date(1970, 1, 1)) + time).as_secs_f64()
}

/// What follows a date: `T13:30:00Z`, ` 14:30 +01:00` or ` at 1:30 PM`.
fn time_in_utc(text: &str) -> Option<SignedDuration> {
    let text = text.strip_prefix(['T', ' ', ','])?.trim_start().trim_start_matches("at ");
    let (clock, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let clock =
        ["Z", "UTC", "GMT"].iter().find_map(|zone| clock.trim_end().strip_suffix(zone)).unwrap_or(clock);
    let time = time::clock(clock.trim_end(), false).filter(|time| time.as_hours() <= 24)?;
    if offset.is_empty() {
        return Some(time);
    }
    let offset = offset.trim_end_matches(" UTC");
    let offset =
        ["%:z", "%z", "%:::z"].iter().find_map(|form| BrokenDownTime::parse(form, offset).ok()?.offset())?;
    Some(time - offset.duration_since(tz::Offset::UTC))
}

/// `2024Q1`, `2024-Q1` or `Q1 2024`.
fn quarter(text: &str) -> Option<f64> {
    let (before, after) = text.split_once('Q')?;
    let (quarter, year) = after.split_at_checked(1)?;
    let year = if before.is_empty() { year } else { year.is_empty().then_some(before)? };
    let year: i64 =
        year.trim_matches([' ', '-', '/']).parse().ok().filter(|year| (1000..3000).contains(year))?;
    let quarter: i64 = quarter.parse().ok().filter(|quarter| (1..=4).contains(quarter))?;
    month_start(12 * (year - 1970) + 3 * (quarter - 1))
}

fn without_weekday(text: &str) -> &str {
    let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let abbreviates =
        |day: &&str| day.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    if word.len() >= 3 && WEEKDAYS.iter().any(abbreviates) {
        rest.trim_start_matches(['.', ',', ' '])
    } else {
        text
    }
}

/// Makes `21st` into `21`.
fn without_ordinal(text: &str) -> Cow<'_, str> {
    let is_ordinal =
        |three: &[u8]| three[0].is_ascii_digit() && matches!(&three[1..], b"st" | b"nd" | b"rd" | b"th");
    match text.as_bytes().windows(3).position(is_ordinal) {
        Some(at) => [&text[..=at], &text[at + 3..]].concat().into(),
        None => text.into(),
    }
}

/// The `strftime` form of one of Java's date patterns, which ARFF uses.
pub(crate) fn form_of_java(pattern: &str) -> Option<String> {
    let mut form = String::new();
    for (part, is_quoted) in pattern.split('\'').zip([false, true].into_iter().cycle()) {
        for run in part.chars().collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            if is_quoted || !run[0].is_ascii_alphabetic() {
                form += &String::from_iter(run).replace('%', "%%");
                continue;
            }
            form += match (run[0], run.len()) {
                ('y', 2) => "%y",
                ('y', _) => "%Y",
                ('M', 1 | 2) => "%m",
                ('M', 3) => "%b",
                ('M', _) => "%B",
                ('d', _) => "%d",
                ('D', _) => "%j",
                ('E', 1..=3) => "%a",
                ('E', _) => "%A",
                ('H', _) => "%H",
                ('h', _) => "%I",
                ('a', _) => "%p",
                ('m', _) => "%M",
                ('s', _) => "%S",
                ('S', _) => "%f",
                ('X', 3) => "%:z",
                ('X', 1) => "%:::z",
                ('Z' | 'X', _) => "%z",
                _ => return None,
            };
        }
    }
    Some(form)
}

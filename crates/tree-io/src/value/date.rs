//! Dates and times, as seconds since 1970-01-01 00:00 UTC.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

#[rustfmt::skip]
const DATES: [&str; 13] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y",
    "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y",
];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const TIMES: [&str; 7] = [
    "%H:%M:%S%.f",
    "%H:%M",
    "%H:%M:%S%.f %:z",
    "%H:%M:%S%.f %z",
    "%H:%M:%S%.f %:::z",
    "%I:%M:%S %p",
    "%I:%M %p",
];

/// A date in a common form, perhaps with a time. A time with no offset is in UTC.
pub(crate) fn parse(text: &str, day_first: bool) -> Option<f64> {
    // The shortest date is `1/2/24`. This spares most words a trial of every form.
    if !(6..=40).contains(&text.len()) || text.bytes().filter(u8::is_ascii_digit).count() < 3 {
        return None;
    }
    if text.len() == 7 && text.as_bytes()[4] == b'-' {
        return parse_as("%Y-%m", text).filter(|_| !text.starts_with(['0', '-', '+']));
    }
    let (day, time) =
        DATES.iter().chain(if day_first { &DAY_FIRST } else { &MONTH_FIRST }).find_map(|form| {
            let (day, length) = BrokenDownTime::parse_prefix(form, text).ok()?;
            // Codes such as 4-1-5 and versions such as 1.2.10 fit the forms too.
            let is_plausible = day.year() >= Some(1000) && (length >= 8 || !form.contains('.'));
            is_plausible.then_some((day, text.get(length..)?))
        })?;
    if time.is_empty() {
        return seconds(&day, &day);
    }
    let time = time.strip_prefix(['T', ' ', ','])?.trim_end_matches(['Z', 'U', 'T', 'C']).trim();
    seconds(&day, &TIMES.iter().find_map(|form| BrokenDownTime::parse(form, time).ok())?)
}

pub(crate) fn is_date(text: &str) -> bool {
    parse(text, false).or_else(|| parse(text, true)).is_some()
}

/// A date in one `strftime` form, which may leave out any part.
pub(crate) fn parse_as(form: &str, text: &str) -> Option<f64> {
    BrokenDownTime::parse(form, text).ok().and_then(|parts| seconds(&parts, &parts))
}

fn seconds(day: &BrokenDownTime, time: &BrokenDownTime) -> Option<f64> {
    let date =
        Date::new(day.year().unwrap_or(1970), day.month().unwrap_or(1), day.day().unwrap_or(1)).ok()?;
    let moment = date.to_datetime(time.hour().map_or(Ok(Time::midnight()), |_| time.to_time()).ok()?);
    let moment = time.offset().unwrap_or(Offset::UTC).to_timestamp(moment).ok()?;
    Some(moment.as_duration().as_secs_f64())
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
                ('E', 1..=3) => "%a",
                ('H', _) => "%H",
                ('h', _) => "%I",
                ('a', _) => "%p",
                ('m', _) => "%M",
                ('s', _) => "%S",
                ('S', _) => "%f",
                ('X', 3) => "%:z",
                ('Z' | 'X', _) => "%z",
                _ => return None,
            };
        }
    }
    Some(form)
}

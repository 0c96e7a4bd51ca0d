//! Clock times, as seconds since midnight, and durations, as seconds.

use jiff::{SignedDuration, Span, SpanRelativeTo};

/// `16:31`, `4:31:05 PM`, `36:15:00.5`, `2 days 03:00:00`, `5 days` or `PT1H30M`.
///
/// Two parts are hours and minutes, unless `minutes_first` is set or the second has a fraction.
pub(crate) fn parse(text: &str, minutes_first: bool) -> Option<f64> {
    let duration = if text.trim_start_matches('-').starts_with('P') && text.contains('T') {
        text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?
    } else if let Some((days, rest)) = text.split_once(" day") {
        // Python and pandas write a negative duration as whole days back and then a time forward.
        let rest = rest.strip_prefix('s').unwrap_or(rest).trim_start_matches([',', ' ', '+']);
        let days = SignedDuration::from_hours(24 * i64::from(days.parse::<i32>().ok()?));
        days + if rest.is_empty() { SignedDuration::ZERO } else { clock(rest, false)? }
    } else if let Some(rest) = text.strip_prefix('-') {
        -clock(rest, minutes_first)?
    } else {
        clock(text, minutes_first)?
    };
    Some(duration.as_secs_f64())
}

pub(crate) fn is_time(text: &str) -> bool {
    parse(text, false).is_some()
}

/// Whether `texts` drop the hours where they are zero, as in `59:30` beside `1:02:10`.
pub(crate) fn puts_minutes_first<'a>(texts: impl Iterator<Item = &'a String> + Clone) -> bool {
    let with_parts = |count: usize| texts.clone().filter(move |text| text.split(':').count() == count);
    let hours = |text: &String| parse(text, false).map(|seconds| (seconds / 3600.0) as u32);
    let most_hours = with_parts(3).filter_map(hours).max();
    most_hours.is_some_and(|most| with_parts(2).filter_map(hours).any(|first| first > most.max(24)))
}

/// A time of day or a length of time, with no sign and no days.
pub(super) fn clock(text: &str, minutes_first: bool) -> Option<SignedDuration> {
    let (digits, suffix) =
        text.split_at(text.bytes().take_while(|byte| b"0123456789:.".contains(byte)).count());
    let (digits, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let sixtieths = |part: &str| part.parse::<i64>().ok().filter(|&count| part.len() == 2 && count < 60);
    let mut parts = digits.split(':');
    let first = i64::from(parts.next()?.parse::<u32>().ok()?);
    let half_of_day =
        ["am", "pm", "a.m.", "p.m."].iter().position(|half| half.eq_ignore_ascii_case(suffix.trim()));
    let hours = match half_of_day {
        Some(half) if (1..=12).contains(&first) => first % 12 + 12 * (half as i64 % 2),
        None if suffix.is_empty() => first,
        _ => return None,
    };
    let seconds = match (parts.next(), parts.next(), parts.next()) {
        (None, ..) if half_of_day.is_some() && fraction.is_empty() => 3600 * hours,
        (Some(second), None, _) if half_of_day.is_none() && (minutes_first || !fraction.is_empty()) => {
            60 * first + sixtieths(second)?
        }
        (Some(second), None, _) => 3600 * hours + 60 * sixtieths(second)?,
        (Some(second), Some(third), None) => 3600 * hours + 60 * sixtieths(second)? + sixtieths(third)?,
        _ => return None,
    };
    let nanoseconds = if fraction.is_empty() { 0 } else { format!("{fraction:0<9.9}").parse().ok()? };
    Some(SignedDuration::new(seconds, nanoseconds))
}

//! Spring's cron expressions: six fields, seconds first, and both day fields must match.

use jiff::ToSpan;
use jiff::civil::{Date, date};

const DAY_S: u32 = 86_400;
/// Dates and weekdays repeat after 28 years.
const FIRST_DAY: Date = date(2028, 1, 1);
const DAYS: usize = 28 * 365 + 7;
const MONTHS: [&str; 12] = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const WEEKDAYS: [&str; 7] = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"];

#[derive(Clone, Debug)]
pub struct Cron {
    /// Sorted seconds of the day.
    times: Vec<u32>,
    /// For each day of the cycle, whether it fires.
    days: Vec<bool>,
}

type DayTest = Box<dyn Fn(Date) -> bool>;

impl Cron {
    /// `None` if Spring rejects the expression.
    pub fn parse(expression: &str) -> Option<Self> {
        let upper = expression.trim().to_ascii_uppercase();
        let expanded = match upper.as_str() {
            "@YEARLY" | "@ANNUALLY" => "0 0 0 1 1 *",
            "@MONTHLY" => "0 0 0 1 * *",
            "@WEEKLY" => "0 0 0 * * 0",
            "@DAILY" | "@MIDNIGHT" => "0 0 0 * * *",
            "@HOURLY" => "0 0 * * * *",
            other => other,
        };
        let [second, minute, hour, day, month, weekday] = expanded.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let (seconds, minutes, hours) = (values(second, 0, 59)?, values(minute, 0, 59)?, values(hour, 0, 23)?);
        let months = values(&numbered(month, &MONTHS), 1, 12)?;
        let days: Vec<_> = day.split(',').map(day_of_month).collect::<Option<_>>()?;
        let weekdays: Vec<_> = numbered(weekday, &WEEKDAYS).split(',').map(day_of_week).collect::<Option<_>>()?;
        let fires = |date: Date| {
            months.contains(&(date.month() as u32))
                && days.iter().any(|is| is(date))
                && weekdays.iter().any(|is| is(date))
        };
        let in_hour: Vec<_> =
            minutes.iter().flat_map(|minute| seconds.iter().map(move |second| minute * 60 + second)).collect();
        Some(Self {
            times: hours.iter().flat_map(|hour| in_hour.iter().map(move |rest| hour * 3600 + rest)).collect(),
            days: FIRST_DAY.series(1.day()).take(DAYS).map(fires).collect(),
        })
    }

    /// The shortest time between two firings, if it fires.
    pub fn shortest_gap_ms(&self) -> Option<f64> {
        let firing_days: Vec<_> = (0..).zip(&self.days).filter(|(_, fires)| **fires).map(|(day, _)| day).collect();
        let least_step = |sorted: &[u32]| sorted.windows(2).map(|pair| pair[1] - pair[0]).min();
        let across_days = least_step(&firing_days)? * DAY_S + self.times.first()? - self.times.last()?;
        Some(f64::from(least_step(&self.times).map_or(across_days, |within_day| within_day.min(across_days))) * 1e3)
    }

    /// The shortest time from a firing of this one to a firing of `other` at or after it, if that is under a day.
    pub fn least_lead_ms(&self, other: &Self) -> Option<f64> {
        let lead_after_days = |days: usize| {
            let happens = self.days.iter().zip(&other.days[days..]).any(|(own, others)| *own && *others);
            let offset = days as u32 * DAY_S;
            let next = |time: u32| {
                Some(other.times.get(other.times.partition_point(|it| it + offset < time))? + offset - time)
            };
            happens.then(|| self.times.iter().filter_map(|&time| next(time)).min())?
        };
        let lead = [0, 1].into_iter().filter_map(lead_after_days).min().filter(|&lead| lead < DAY_S)?;
        Some(f64::from(lead) * 1e3)
    }
}

fn numbered(field: &str, names: &[&str]) -> String {
    (1..).zip(names).fold(field.to_string(), |field, (number, name)| field.replace(name, &number.to_string()))
}

fn number(text: &str, least: u32, most: u32) -> Option<u32> {
    text.parse().ok().filter(|number| (least..=most).contains(number))
}

/// The sorted values of a field such as `1,10-20/5`.
fn values(field: &str, least: u32, most: u32) -> Option<Vec<u32>> {
    let mut all = Vec::new();
    for part in field.split(',') {
        let (range, step) = part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
        let (first, last) = match range.split_once('-') {
            _ if range == "*" => (least, most),
            Some((first, last)) => (number(first, least, most)?, number(last, least, most)?),
            None => (number(range, least, most)?, if step.is_some() { most } else { number(range, least, most)? }),
        };
        let step = step.map_or(Some(1), |step| number(step, 1, i32::MAX as u32)).filter(|_| first <= last)?;
        all.extend((first..=last).step_by(step as usize));
    }
    all.sort_unstable();
    all.dedup();
    Some(all)
}

fn weekday(date: Date) -> u32 {
    date.weekday().to_monday_one_offset() as u32
}

fn day_of_month(part: &str) -> Option<DayTest> {
    let from_end = |date: Date| (date.days_in_month() - date.day()) as u32;
    Some(match part {
        "?" => Box::new(|_| true),
        "L" => Box::new(move |date| from_end(date) == 0),
        "LW" => Box::new(move |date| {
            weekday(date) <= 5 && (from_end(date) == 0 || weekday(date) == 5 && from_end(date) <= 2)
        }),
        _ if part.starts_with("L-") => {
            let offset = number(&part[2..], 1, 31)?;
            Box::new(move |date| from_end(date) == offset)
        }
        _ if part.ends_with('W') => {
            let wanted = number(&part[..part.len() - 1], 1, 31)?;
            // A Saturday gives way to the Friday before, unless that is last month, and a Sunday to the Monday after.
            Box::new(move |date| match (date.day() as u32, weekday(date)) {
                (day, 1..=5) if day == wanted => true,
                (day, 5) => day + 1 == wanted,
                (day, 1) => day == wanted + 1 || wanted == 1 && day == 3,
                _ => false,
            })
        }
        _ => {
            let days = values(part, 1, 31)?;
            Box::new(move |date| days.contains(&(date.day() as u32)))
        }
    })
}

fn day_of_week(part: &str) -> Option<DayTest> {
    // Sunday is 0 or 7.
    let is = |wanted: u32, date: Date| wanted % 7 == weekday(date) % 7;
    Some(if let Some(day) = part.strip_suffix('L') {
        let wanted = number(day, 0, 7)?;
        Box::new(move |date| is(wanted, date) && date.days_in_month() - date.day() < 7)
    } else if let Some((day, nth)) = part.split_once('#') {
        let (wanted, nth) = (number(day, 0, 7)?, number(nth, 1, 5)?);
        Box::new(move |date| is(wanted, date) && (date.day() as u32).div_ceil(7) == nth)
    } else {
        let from_sunday = part.strip_prefix("7-").map(|rest| format!("0-{rest}"));
        let starts_on_monday = part.starts_with(['*', '?']);
        let days = values(&from_sunday.unwrap_or(part.replace('?', "*")), u32::from(starts_on_monday), 7)?;
        Box::new(move |date| days.iter().any(|&wanted| is(wanted, date)))
    })
}

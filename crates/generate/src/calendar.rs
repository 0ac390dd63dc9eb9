//! Reads and writes dates and times in ISO 8601, in the Gregorian calendar and in UTC.

use lacuna_language::library::TimeForm;

pub const SECOND: i128 = 1_000_000_000;
pub const DAY: i128 = 86_400 * SECOND;
const MILLISECOND: i128 = SECOND / 1000;
const YEARS: std::ops::Range<i128> = 1900..2200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    /// The nanoseconds since the start of 1970.
    pub nanoseconds: i128,
    pub form: TimeForm,
}

impl Time {
    /// Parses text that [`Time::text`] would write.
    pub fn parse(text: &str) -> Option<Time> {
        let number = |from: usize, to: usize| text.get(from..to)?.parse::<i128>().ok();
        let form = match text.len() {
            10 => TimeForm::Date,
            _ if text.ends_with('Z') => TimeForm::Utc,
            _ => TimeForm::Local,
        };
        let month = number(5, 7).filter(|month| (1..=12).contains(month))?;
        let mut nanoseconds = days_until(number(0, 4)?, month, number(8, 10)?) * DAY;
        if form != TimeForm::Date {
            nanoseconds += (number(11, 13)? * 3600 + number(14, 16)? * 60 + number(17, 19)?) * SECOND;
            nanoseconds += number(20, 23).unwrap_or(0) * MILLISECOND;
        }
        Some(Time { nanoseconds, form }).filter(|time| time.text().as_deref() == Some(text))
    }

    /// `None` for a time that is centuries away, or finer than its form shows.
    pub fn text(self) -> Option<String> {
        let (year, month, day) = self.date()?;
        let date = format!("{year:04}-{month:02}-{day:02}");
        let within_day = self.nanoseconds.rem_euclid(DAY);
        if self.form == TimeForm::Date {
            return (within_day == 0).then_some(date);
        }
        let seconds = within_day / SECOND;
        let fraction = match within_day % SECOND {
            0 => String::new(),
            rest if rest % MILLISECOND == 0 => format!(".{:03}", rest / MILLISECOND),
            _ => return None,
        };
        let zone = if self.form == TimeForm::Utc { "Z" } else { "" };
        Some(format!("{date}T{:02}:{:02}:{:02}{fraction}{zone}", seconds / 3600, seconds / 60 % 60, seconds % 60))
    }

    pub fn plus(self, nanoseconds: i128) -> Time {
        Time { nanoseconds: self.nanoseconds + nanoseconds, ..self }
    }

    pub fn in_form(self, form: TimeForm) -> Time {
        let dropped = if form == TimeForm::Date { self.nanoseconds.rem_euclid(DAY) } else { 0 };
        Time { nanoseconds: self.nanoseconds - dropped, form }
    }

    /// The nanoseconds until the same day some months later, or until the last day of that month if it is shorter.
    pub fn length_of_months(self, months: i128) -> Option<i128> {
        let (year, month, day) = self.date()?;
        let target = year * 12 + month - 1 + months;
        let start_of = |month: i128| days_until(month.div_euclid(12), month.rem_euclid(12) + 1, 1);
        let days = (start_of(target) + day - 1).min(start_of(target + 1) - 1);
        Some((days - days_until(year, month, day)) * DAY)
    }

    fn date(self) -> Option<(i128, i128, i128)> {
        let days = self.nanoseconds.div_euclid(DAY);
        let year = YEARS.rev().find(|&year| days_until(year, 1, 1) <= days)?;
        let month = (1..=12).rev().find(|&month| days_until(year, month, 1) <= days)?;
        Some((year, month, days - days_until(year, month, 1) + 1)).filter(|date| date.2 <= 31)
    }
}

/// The days from the start of 1970 to a date.
fn days_until(year: i128, month: i128, day: i128) -> i128 {
    // In years that start in March, the leap day comes last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_count_from_1970_and_only_real_dates_parse() {
        assert_eq!(Time::parse("2001-09-09T01:46:40Z").unwrap().nanoseconds, 1_000_000_000 * SECOND);
        assert_eq!(Time::parse("2024-02-28").unwrap().plus(2 * DAY).text().unwrap(), "2024-03-01");
        assert_eq!(Time::parse("2023-02-29"), None);
    }

    #[test]
    fn a_month_later_stops_at_the_end_of_a_shorter_month() {
        assert_eq!(Time::parse("2024-01-31").unwrap().length_of_months(1), Some(29 * DAY));
    }
}

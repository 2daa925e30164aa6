//! The English names of time zones. The system knows only their abbreviations.

use super::calendar::MS_PER_MINUTE;
use crate::runtime::TimeZone;

/// Abbreviation, minutes east, and name. Some abbreviations are used in several places.
const NAMES: [(&str, i16, &str); 37] = [
    ("UTC", 0, "Coordinated Universal"),
    ("GMT", 0, "Greenwich Mean"),
    ("EST", -300, "Eastern Standard"),
    ("EDT", -240, "Eastern Daylight"),
    ("CST", -360, "Central Standard"),
    ("CDT", -300, "Central Daylight"),
    ("MST", -420, "Mountain Standard"),
    ("MDT", -360, "Mountain Daylight"),
    ("PST", -480, "Pacific Standard"),
    ("PDT", -420, "Pacific Daylight"),
    ("AKST", -540, "Alaska Standard"),
    ("AKDT", -480, "Alaska Daylight"),
    ("AST", -240, "Atlantic Standard"),
    ("ADT", -180, "Atlantic Daylight"),
    ("HST", -600, "Hawaii-Aleutian Standard"),
    ("BST", 60, "British Summer"),
    ("IST", 60, "Irish Standard"),
    ("WET", 0, "Western European Standard"),
    ("WEST", 60, "Western European Summer"),
    ("CET", 60, "Central European Standard"),
    ("CEST", 120, "Central European Summer"),
    ("EET", 120, "Eastern European Standard"),
    ("EEST", 180, "Eastern European Summer"),
    ("MSK", 180, "Moscow Standard"),
    ("IST", 120, "Israel Standard"),
    ("IDT", 180, "Israel Daylight"),
    ("IST", 330, "India Standard"),
    ("CST", 480, "China Standard"),
    ("HKT", 480, "Hong Kong Standard"),
    ("JST", 540, "Japan Standard"),
    ("KST", 540, "Korean Standard"),
    ("AWST", 480, "Australian Western Standard"),
    ("ACST", 570, "Australian Central Standard"),
    ("AEST", 600, "Australian Eastern Standard"),
    ("AEDT", 660, "Australian Eastern Daylight"),
    ("NZST", 720, "New Zealand Standard"),
    ("NZDT", 780, "New Zealand Daylight"),
];

/// A time zone at one moment.
pub struct Zone {
    abbreviation: String,
    pub offset: i64,
}

impl Zone {
    pub fn universal() -> Zone {
        Zone { abbreviation: "UTC".into(), offset: 0 }
    }

    pub fn local(zone: &mut TimeZone, time: i64) -> Zone {
        Zone { abbreviation: TimeZone::abbreviation(time), offset: zone.offset(time) }
    }

    fn known_name(&self) -> Option<&'static str> {
        let matches =
            |row: &&(&str, i16, &str)| row.0 == self.abbreviation && i64::from(row.1) * MS_PER_MINUTE == self.offset;
        NAMES.iter().find(matches).map(|row| row.2)
    }

    fn sign_hours_minutes(&self) -> (char, i64, i64) {
        let minutes = self.offset.abs() / MS_PER_MINUTE;
        (if self.offset < 0 { '-' } else { '+' }, minutes / 60, minutes % 60)
    }

    /// `Eastern Standard Time`, or `GMT+05:45`.
    pub fn long_name(&self) -> String {
        let (sign, hours, minutes) = self.sign_hours_minutes();
        self.known_name().map_or_else(|| format!("GMT{sign}{hours:02}:{minutes:02}"), |name| [name, " Time"].concat())
    }

    /// `EST`, or `GMT+1`: American English abbreviates few zones beyond its own.
    pub fn short_name(&self) -> String {
        match self.sign_hours_minutes() {
            _ if self.offset <= 0 && self.abbreviation != "WET" && self.known_name().is_some() => {
                self.abbreviation.clone()
            }
            (sign, hours, 0) => format!("GMT{sign}{hours}"),
            (sign, hours, minutes) => format!("GMT{sign}{hours}:{minutes:02}"),
        }
    }
}

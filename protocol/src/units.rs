use std::fmt;
use std::ops::{Add, Sub};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A moment, in milliseconds since 1970. JSON carries it as RFC 3339.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Millis(pub u64);

/// A day in UTC, counted from 1970.
pub type Day = u32;

impl Millis {
    #[doc(hidden)]
    pub const IN_A_DAY: u64 = 86_400_000;

    #[doc(hidden)]
    pub fn day(self) -> Day {
        (self.0 / Self::IN_A_DAY) as Day
    }

    /// Milliseconds since `earlier`; none if the clock was set back.
    #[doc(hidden)]
    pub fn since(self, earlier: Millis) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    /// The date, such as `2026-03-01 (Sunday)`, at a place `utc_offset` seconds east of Greenwich.
    #[doc(hidden)]
    pub fn date(self, utc_offset: i32) -> String {
        Self(self.0.saturating_add_signed(i64::from(utc_offset) * 1000)).timestamp().strftime("%F (%A)").to_string()
    }

    /// Such as `2026-03-01 20:00 +08:00`, at a place `utc_offset` seconds east of Greenwich.
    #[doc(hidden)]
    pub fn minute(self, utc_offset: i32) -> String {
        let offset = jiff::tz::Offset::from_seconds(utc_offset).unwrap_or(jiff::tz::Offset::UTC);
        let form = if utc_offset == 0 { "%F %R UTC" } else { "%F %R %:z" };
        jiff::ZonedDateTime::new(self.timestamp(), offset.to_time_zone()).strftime(form).to_string()
    }

    #[doc(hidden)]
    pub fn utc_date(self) -> jiff::civil::Date {
        jiff::tz::Offset::UTC.to_datetime(self.timestamp()).date()
    }

    #[doc(hidden)]
    pub fn timestamp(self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.0 as i64).unwrap_or(jiff::Timestamp::MAX)
    }
}

impl From<SystemTime> for Millis {
    fn from(time: SystemTime) -> Self {
        Self(time.duration_since(UNIX_EPOCH).map_or(0, |age| age.as_millis().try_into().unwrap_or(u64::MAX)))
    }
}

impl From<Millis> for SystemTime {
    fn from(moment: Millis) -> Self {
        UNIX_EPOCH + Duration::from_millis(moment.0)
    }
}

#[doc(hidden)]
impl From<jiff::Timestamp> for Millis {
    fn from(time: jiff::Timestamp) -> Self {
        Self(time.as_millisecond().try_into().unwrap_or(0))
    }
}

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}

impl Serialize for Millis {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.collect_str(self) } else { to.serialize_u64(self.0) }
    }
}

impl<'de> Deserialize<'de> for Millis {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a time")]
        enum Form {
            Stored(u64),
            Written(String),
        }
        match Form::deserialize(from)? {
            Form::Stored(millis) => Ok(Self(millis)),
            Form::Written(text) => {
                let time: jiff::Timestamp = text.parse().map_err(de::Error::custom)?;
                u64::try_from(time.as_millisecond()).map(Self).map_err(de::Error::custom)
            }
        }
    }
}

/// Money, in whole billionths of a dollar so that sums are exact. It converts to dollars as an `f64`, and is serialised so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Usd(i64);

impl Usd {
    #[doc(hidden)]
    pub fn billionths(self) -> i64 {
        self.0
    }

    #[doc(hidden)]
    pub fn from_billionths(billionths: i64) -> Self {
        Self(billionths)
    }
}

impl From<f64> for Usd {
    fn from(dollars: f64) -> Self {
        Self((dollars * 1e9).round() as i64)
    }
}

impl From<Usd> for f64 {
    fn from(money: Usd) -> Self {
        money.0 as f64 / 1e9
    }
}

impl Add for Usd {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Usd {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// What one attempt at a model call cost, or may cost at worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cost {
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// The part of the input that came from the provider's cache.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub cached_tokens: u32,
    #[serde(skip_serializing_if = "crate::is_default")]
    pub usd: Usd,
    /// The provider reported no usage, so the reservation stands in for it.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub estimated: bool,
}

impl Cost {
    pub fn tokens(&self) -> u64 {
        u64::from(self.input_tokens) + u64::from(self.output_tokens)
    }
}

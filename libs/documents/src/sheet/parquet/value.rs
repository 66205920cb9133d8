//! Stored values as what they mean. The crate's own rows lose nanoseconds and whether a time is in UTC.

use std::fmt::LowerExp;

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::data_type::Int96;
use parquet::schema::types::ColumnDescriptor;

const NANOS_A_DAY: i128 = 86_400_000_000_000;
const JULIAN_DAY_OF_1970: i128 = 2_440_588;
const MAX_DECIMAL_BYTES: usize = 64;
const MAX_SCALE: i32 = 200;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Truth(bool),
    /// In JSON's notation, with all of its digits.
    Number(String),
    Text(String),
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Plain,
    Unsigned,
    Decimal {
        scale: usize,
    },
    Date,
    /// `nanos` is the length of the unit.
    Time {
        nanos: i128,
    },
    Timestamp {
        nanos: i128,
        is_utc: bool,
    },
    Text,
    Uuid,
    HalfFloat,
}

impl Meaning {
    /// Older writers state only a converted type, and newer types have none.
    pub fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let nanos = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(time)), _) => {
                Self::Timestamp { nanos: nanos(&time.unit), is_utc: time.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Time(time)), _) => Self::Time { nanos: nanos(&time.unit) },
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::HalfFloat,
            (_, Old::TIMESTAMP_MILLIS) => Self::Timestamp { nanos: nanos(&TimeUnit::MILLIS), is_utc: true },
            (_, Old::TIMESTAMP_MICROS) => Self::Timestamp { nanos: nanos(&TimeUnit::MICROS), is_utc: true },
            (_, Old::TIME_MILLIS) => Self::Time { nanos: nanos(&TimeUnit::MILLIS) },
            (_, Old::TIME_MICROS) => Self::Time { nanos: nanos(&TimeUnit::MICROS) },
            (_, Old::DATE) => Self::Date,
            (_, Old::DECIMAL) => Self::Decimal { scale: column.type_scale().clamp(0, MAX_SCALE) as usize },
            (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            (_, Old::UTF8 | Old::ENUM | Old::JSON) => Self::Text,
            _ => Self::Plain,
        }
    }

    /// `unsigned` is the same bits without a sign.
    pub fn integer(self, signed: i64, unsigned: u64) -> Value {
        let count = i128::from(signed);
        let shown = match self {
            Self::Unsigned => return Value::Number(unsigned.to_string()),
            Self::Decimal { scale } => return decimal(&signed.to_string(), scale),
            Self::Date => moment(count * NANOS_A_DAY).map(|moment| moment.date().to_string()),
            Self::Time { nanos } => moment(count * nanos).map(|moment| moment.time().to_string()),
            Self::Timestamp { nanos, is_utc } => timestamp(count * nanos, is_utc),
            _ => return Value::Number(signed.to_string()),
        };
        shown.map_or_else(out_of_range, Value::Text)
    }

    pub fn bytes(self, bytes: &[u8]) -> Value {
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        match (self, bytes) {
            (Self::Decimal { scale }, _) if bytes.len() <= MAX_DECIMAL_BYTES => {
                decimal(&BigInt::from_signed_bytes_be(bytes).to_string(), scale)
            }
            (Self::HalfFloat, [low, high]) => float(half_float(u16::from_le_bytes([*low, *high]))),
            (Self::Uuid, _) if bytes.len() == 16 => {
                Value::Text([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group])).join("-"))
            }
            (Self::Text, _) => Value::Text(String::from_utf8_lossy(bytes).into()),
            // Hive and Impala store text with no type.
            _ => Value::Text(match str::from_utf8(bytes) {
                Ok(text) if !text.contains(|sign: char| sign.is_control() && !sign.is_whitespace()) => text.into(),
                _ => format!("[{} bytes: {}]", bytes.len(), hex(&bytes[..bytes.len().min(32)])),
            }),
        }
    }
}

/// With the fewest digits that tell it from its neighbours, so that a 32-bit 0.1 is not 0.10000000149.
pub fn float<F: Into<f64> + LowerExp + ToString + Copy>(number: F) -> Value {
    match number.into() {
        wide if wide.is_nan() => Value::Null,
        wide if wide.is_infinite() => Value::Text(if wide > 0.0 { "Infinity" } else { "-Infinity" }.into()),
        wide if wide == 0.0 || (1e-7..1e15).contains(&wide.abs()) => Value::Number(number.to_string()),
        _ => Value::Number(format!("{number:e}")),
    }
}

/// Spark's and Hive's timestamps: the nanoseconds of the day, then the Julian day.
pub fn int96(value: &Int96) -> Value {
    let [low, high, day] = *value.data() else { return Value::Null };
    let nanos = (i128::from(day) - JULIAN_DAY_OF_1970) * NANOS_A_DAY
        + i128::from((u64::from(high) << 32 | u64::from(low)) as i64);
    timestamp(nanos, false).map_or_else(out_of_range, Value::Text)
}

fn out_of_range() -> Value {
    Value::Text("[a date out of range]".into())
}

fn half_float(bits: u16) -> f32 {
    let fraction = f32::from(bits & 0x3FF) / 1024.0;
    let size = match i32::from(bits >> 10 & 0x1F) {
        0 => fraction * 2_f32.powi(-14),
        31 if fraction == 0.0 => f32::INFINITY,
        31 => f32::NAN,
        exponent => (1.0 + fraction) * 2_f32.powi(exponent - 15),
    };
    if bits >> 15 == 1 { -size } else { size }
}

fn decimal(unscaled: &str, scale: usize) -> Value {
    let (sign, digits) = unscaled.strip_prefix('-').map_or(("", unscaled), |digits| ("-", digits));
    let digits = format!("{digits:0>width$}", width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    Value::Number(format!("{sign}{whole}{}{fraction}", if scale > 0 { "." } else { "" }))
}

fn moment(nanos_since_1970: i128) -> Option<DateTime> {
    const NANOS_A_SECOND: i128 = 1_000_000_000;
    let seconds = i64::try_from(nanos_since_1970 / NANOS_A_SECOND).ok()?;
    let since = SignedDuration::new(seconds, (nanos_since_1970 % NANOS_A_SECOND) as i32);
    civil::date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since).ok()
}

fn timestamp(nanos_since_1970: i128, is_utc: bool) -> Option<String> {
    let moment = moment(nanos_since_1970)?;
    Some(format!("{} {}{}", moment.date(), moment.time(), if is_utc { "Z" } else { "" }))
}

//! The scale that a selected column inherits: `sum(amount_cents) AS total` is still in cents.

use crate::read::heading_scale;
use crate::table::FULL_VALUES;

/// Their result is at the scale of their arguments.
#[rustfmt::skip]
pub const KEEPING_SCALE: [&str; 27] = [
    "sum", "total", "avg", "median", "min", "max", "greatest", "least", "round", "trunc", "floor", "ceil", "ceiling",
    "abs", "cast", "coalesce", "ifnull", "nullif", "iif", "if", "lag", "lead", "first_value", "last_value",
    "percentile_cont", "percentile_disc", "group",
];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Scale {
    /// No column has a part in the value, so it fits any scale.
    #[default]
    Any,
    /// Each number is to be multiplied by this: 0.01 for cents.
    Of(f64),
    /// The columns state no scale or different ones, or the query has changed it.
    Unknown,
}

impl Scale {
    /// The values are in full, though their name may say `(thousand)`.
    pub const FULL: Self = Self::Of(FULL_VALUES);

    pub fn merge(self, other: Self) -> Self {
        match (self, other) {
            (Self::Any, scale) | (scale, Self::Any) => scale,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }

    /// The scale of a column that is read under this name. What the name states comes before what is inherited,
    /// unless the values are known to be in full.
    pub fn under_name(self, name: &str) -> Self {
        if self == Self::FULL {
            return self;
        }
        heading_scale(name).or(self.factor()).map_or(Self::Unknown, Self::Of)
    }

    pub fn factor(self) -> Option<f64> {
        if let Self::Of(factor) = self { Some(factor) } else { None }
    }
}

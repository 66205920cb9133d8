//! Groups of words that several rules share, as the glossary spells them.

/// What was meant to happen, as opposed to what did.
pub const PLAN: &[&str] = &["target", "budget", "plan", "forecast", "expected", "allocated", "allocation", "limit"];
/// Measures of which less is better, so that `beat` and `missed` do not say which way they went.
pub const COSTS: &[&str] = &["cost", "costs", "spend", "expense", "expenses", "budget", "refunds", "churn", "time"];
pub const TOTAL: &[&str] = &["total", "subtotal", "overall", "combined", "together", "altogether", "all"];
/// A change from one period to another, whose sign is its direction.
pub const CHANGE: &[&str] = &["change", "growth", "delta", "yoy", "wow", "mom", "qoq", "chg"];
/// A difference, which may have been taken either way round.
pub const DIFFERENCE: &[&str] = &["variance", "var", "difference", "diff", "gap", "versus", "remaining", "left"];
pub const SHARE: &[&str] = &["%", "percent", "share", "rate", "ratio", "margin", "attainment"];
/// What a row may be called besides its name: the `Region` of `North Region`.
#[rustfmt::skip]
pub const KINDS_OF_ROW: &[&str] = &[
    "shop", "region", "department", "city", "team", "division", "segment", "office", "street", "st", "road",
    "inc", "ltd", "llc", "co", "corp", "group", "project", "product", "the",
];
/// Words that a writer adds to a heading or leaves out of it, and still means that column.
#[rustfmt::skip]
pub const QUALIFIERS: &[&str] = &[
    "total", "sum", "net", "gross", "amount", "value", "count", "num", "number", "n", "actual", "weekly", "monthly",
    "percent", "额", "数",
];
/// Words of a heading that say when or in what unit, and not what. The words for cents do so too.
#[rustfmt::skip]
pub const FRAME: &[&str] = &[
    "year", "years", "month", "months", "quarter", "week", "fiscal", "ended", "ending", "end", "usd", "eur", "gbp",
    "cny", "rmb", "yuan", "dollars", "k", "m", "thousand", "thousands", "million", "millions",
    "billions", "000", "restated", "unaudited", "元", "万", "千", "亿",
];

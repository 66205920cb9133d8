//! A cell's value as a contradiction gives it. Without its scale, `3.5` would seem to confirm a wrong `3.5元`.

use super::fact::Fact;
use crate::read::Unit;
use crate::table::FULL_VALUES;

/// Each scale, as it follows a number under a Chinese heading and under any other.
const SCALE_NAMES: [(f64, &str, &str); 8] = [
    (1e3, "千", " thousand"),
    (1e4, "万", "万"),
    (1e5, "十万", " lakh"),
    (1e6, "百万", " million"),
    (1e7, "千万", " crore"),
    (1e8, "亿", "亿"),
    (1e9, "十亿", " billion"),
    (1e12, "万亿", " trillion"),
];

impl Fact<'_> {
    /// `3.5万` or `3,400 thousand`, and cents in whole units. A cell without a scale is given as it is written.
    pub fn with_scale(&self) -> String {
        let style = &self.page.style;
        let is_under_page_scale = style.is_all_scaled && style.scales.len() == 1 && !self.is_share();
        let scale = self.scale().or_else(|| is_under_page_scale.then(|| style.scales[0]));
        let written = self.written();
        let has_own_unit = written.ends_with(char::is_alphabetic) || self.unit == Unit::Percent;
        let Some(scale) = scale.filter(|&scale| !has_own_unit && scale != FULL_VALUES) else { return written };
        let is_chinese = self.column.heading.contains(['千', '万', '亿']);
        match SCALE_NAMES.iter().find(|(size, ..)| *size == scale) {
            Some((_, chinese, _)) if is_chinese => format!("{written}{chinese}"),
            Some((_, _, name)) => format!("{}{name}", grouped(&written)),
            None => grouped(&format!("{:.2}", self.value * scale)),
        }
    }
}

/// Puts commas between the thousands of a number that is only digits, a sign and a decimal point.
fn grouped(number: &str) -> String {
    let mut grouped = number.to_owned();
    if number.parse::<f64>().is_ok() {
        let start = number.find(|c: char| c.is_ascii_digit()).unwrap_or(0);
        let digits = number[start..].bytes().take_while(u8::is_ascii_digit).count();
        for from_end in (3..digits).step_by(3) {
            grouped.insert(start + digits - from_end, ',');
        }
    }
    grouped
}

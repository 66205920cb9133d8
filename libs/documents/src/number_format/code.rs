//! A whole format code, and which of its sections shows a value.

use ssfmt::ast::Condition;

use super::section::{Body, Section, Shown, Sign, split};

pub struct Code {
    /// The sections for numbers. The last one has no condition.
    pub sections: Vec<Section>,
    for_text: Option<Section>,
}

impl Code {
    /// Any text is a code: what has no meaning in one is shown as it stands.
    pub fn parse(code: &str) -> Self {
        let mut sections = split(if code.trim().is_empty() { "General" } else { code });
        sections.truncate(4);
        let has_text = sections.len() == 4 || sections.last().is_some_and(|last| matches!(last.body, Body::Text));
        let for_text = if has_text { sections.pop() } else { None };
        // Without conditions, the sections are for positive numbers, negative ones and zero.
        let implied: &[Condition] = match sections.len() {
            2 => &[Condition::GreaterOrEqual(0.0)],
            3 => &[Condition::GreaterThan(0.0), Condition::LessThan(0.0)],
            _ => &[],
        };
        for (section, condition) in sections.iter_mut().zip(implied) {
            section.condition.get_or_insert(*condition);
        }
        if sections.last().is_none_or(|last| last.condition.is_some()) {
            sections.extend(split("General"));
        }
        let conditions: Vec<Condition> = sections.iter().filter_map(|section| section.condition).collect();
        for section in &mut sections {
            section.sign = section.condition.map_or_else(|| sign_of_the_rest(&conditions), sign_of);
        }
        Self { sections, for_text }
    }

    pub fn is_for_dates(&self) -> bool {
        self.sections.iter().any(|section| matches!(section.body, Body::Date | Body::Duration))
    }

    /// The position of the section that shows `number`.
    pub fn position(&self, number: f64) -> usize {
        let applies = |section: &Section| section.condition.is_none_or(|condition| condition.evaluate(number));
        self.sections.iter().position(applies).unwrap_or_default()
    }

    pub fn show(&self, number: f64) -> Shown {
        self.sections[self.position(number)].show(number)
    }

    /// What stands before and after a text. It is `None` if the code hides text.
    pub fn around_text(&self) -> Option<(&str, &str)> {
        match &self.for_text {
            Some(Section { body: Body::Text, before, after, .. }) => Some((before, after)),
            Some(Section { body: Body::Nothing, before, .. }) if before.trim().is_empty() => None,
            _ => Some(("", "")),
        }
    }
}

fn sign_of(condition: Condition) -> Sign {
    match condition {
        Condition::Equal(0.0) => Sign::Zero,
        Condition::LessThan(0.0) | Condition::LessOrEqual(0.0) => Sign::Negative,
        Condition::GreaterThan(0.0) | Condition::GreaterOrEqual(0.0) => Sign::Positive,
        _ => Sign::Any,
    }
}

/// The sign of the numbers that meet none of the conditions.
fn sign_of_the_rest(conditions: &[Condition]) -> Sign {
    let takes = |sign| conditions.iter().any(|condition| sign_of(*condition) == sign);
    match (takes(Sign::Positive), takes(Sign::Negative)) {
        (true, true) => Sign::Zero,
        (true, false) => Sign::Negative,
        (false, true) => Sign::Positive,
        (false, false) => Sign::Any,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_number_is_shown_by_its_section() {
        let scaled = r#"[>=1000000]0.0,,"M";[>=1000]0.0,"K";0"#;
        let czech = r#"_-* #,##0.00\ _K_č_-;\-* #,##0.00\ _K_č_-;_-* "-"??\ _K_č_-;_-@_-"#;
        for (number, code, shown) in [
            (48_750.0, "#,##0,", "49"),
            (48_750.0, "0,.0", "48.8"),
            (2_500_000.0, scaled, "2.5M"),
            (-2_500.0, scaled, "-2500"),
            (-5.0, r#"[<1000]0;0.0,"k""#, "-5"),
            (-2_500.0, r#"[<=-1000]0.0,"K";0"#, "-2.5K"),
            (-2_500.0, r#"[<=-1000](0.0,"K");0"#, "(2.5K)"),
            (-200.0, r#"0" Dr";0" Cr""#, "200 Cr"),
            (-200.0, r#"[<0]0" Cr";0" Dr""#, "200 Cr"),
            (-200.0, "0;[Red]0", "-200"),
            (-1_234.5, czech, "-1,234.50"),
            (0.0, czech, "-"),
            (7.0, ";;;", ""),
            (0.0, "0;-0;;@", ""),
            (2.0, r#"[=1]"Yes";[=0]"No""#, "2"),
            (-2.5, r#""Qty "General" kg""#, "-Qty 2.5 kg"),
            (-2.5, "General;(General)", "(2.5)"),
            (12.5, r"0.0\%", "12.5%"),
            (1_500.0, r#"0.0E+00" m""#, "1.5E+03 m"),
            (2.5, r#"# ?/4" in""#, "2 2/4 in"),
            (12.0, "0 days", "12 days"),
            (5.0, "[$CHF-807] 0.00", "CHF 5.00"),
            (5.0, "[$-409]0.0", "5.0"),
            (1.2e-11, "0.000000000000", "0.000000000012"),
            (1e18, "#,##0", "1000000000000000000"),
            (1.5, "@", "1.5"),
        ] {
            assert_eq!(Code::parse(code).show(number).text, shown, "{number} as {code}");
        }
    }

    #[test]
    fn only_lost_digits_count_as_rounding() {
        for (number, code, is_rounded) in [
            (0.1 + 0.2, "0.0", false),
            (0.075, "0.0%", false),
            (0.0751, "0.0%", true),
            (48_000.0, "0,", false),
            (48_200.0, "0,", true),
            (2.5, "# ?/?", false),
            (2.51, "# ?/?", true),
            (1_500.0, "0.0E+00", false),
            (1_510.0, "0.0E+00", true),
        ] {
            assert_eq!(Code::parse(code).show(number).is_rounded, is_rounded, "{number} as {code}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 4_000, ..Default::default() })]

        #[test]
        fn any_code_shows_any_number(
            code in r#"([0#?.,%;"\\\[\]_*@ysEe+/ $元<>=19-]|General|\?{12}|0{12}|9{12}|E\+0|\?/\?){0,20}"#,
            number in prop_oneof![any::<f64>(), -1e15..1e15, -10.0..10.0],
        ) {
            prop_assert!(Code::parse(&code).show(number).text.len() < 1_000);
        }
    }
}

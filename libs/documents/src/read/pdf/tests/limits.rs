//! Pages that are too large, or make no sense.

use proptest::prelude::*;

use super::*;
use crate::read::pdf::{picture, text};
use crate::tests::{assert_has, seeded};

#[test]
fn a_page_with_too_many_glyphs_is_refused() {
    let commands = &at(72, 700, &"1".repeat(500_001));
    let error = text(Sheet { commands, ..Sheet::default() }.bytes(), budget()).err().unwrap();
    assert_has(error.to_string(), "more than 500000 glyphs");
}

#[test]
fn a_picture_with_too_many_pixels_is_not_drawn() {
    let huge = stream("/Subtype /Image /Width 60000 /Height 60000 /BitsPerComponent 8 /ColorSpace /DeviceGray", "0");
    let inline = "BI /W 60000 /H 60000 /BPC 8 /CS /G /F /AHx ID 80> EI";
    for sheet in [
        Sheet { commands: "/X Do", objects: &[huge], ..Sheet::default() },
        Sheet { commands: inline, ..Sheet::default() },
    ] {
        assert_has(picture(sheet.bytes(), 1, budget()).unwrap_err().to_string(), "150 million pixels");
    }
}

/// A drawing command with everyday or absurd numbers.
fn command() -> impl Strategy<Value = String> {
    let odd = prop::sample::select(vec![0.0, -1.0, 1e-9, 1e30, -1e30]);
    let number = prop_oneof![6 => 0.0..400.0_f64, 4 => 0.0..14.0, 1 => odd];
    let word =
        prop::sample::select(vec!["1,200", "$", "x", "and so the words run on", "......", " ", r"\302e", "Total"]);
    ([number.clone(), number.clone(), number.clone(), number], word, 0..16).prop_map(|([a, b, c, d], word, kind)| {
        match kind {
            0 => format!("{a} {b} {c} {d} re f"),
            1 => format!("{a} {b} {c} {c} re S"),
            2 => format!("{a} {b} m {c} {b} l {c} {d} l S"),
            3 => format!("Q q {a} {b} {c} {d} re W n"),
            4 => format!("BT /Z {c} Tf {a} {b} Td (o4) Tj ET"),
            5 => format!("BT /F 1 Tf {a} {b} {c} {d} 200 200 Tm ({word}) Tj ET"),
            6 => format!("{a} Tz {b} Ts Q q"),
            7 => format!("BT /F {c} Tf {d} Tc {a} {b} Td ({word}) Tj 0 Tc ET"),
            _ => at(a, f64::round(b / 12.0) * 12.0, word),
        }
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_drawing_is_read(commands in prop::collection::vec(command(), 0..120)) {
        let content = text(Sheet { commands: &commands.join("\n"), ..Sheet::default() }.bytes(), budget());
        prop_assert!(content.is_ok_and(|content| content.text.starts_with("[PDF page 1]\n")));
    }
}

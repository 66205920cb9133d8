//! The number formats that Excel's files name by a number alone.

/// Dates are given in ISO form, so one code stands for them all.
pub fn code(id: u32) -> &'static str {
    match id {
        // Excel spells out a currency's format whenever a cell uses it. Libraries that leave it out mean dollars.
        5 | 6 => "$#,##0_);($#,##0)",
        7 | 8 => "$#,##0.00_);($#,##0.00)",
        41 => r#"#,##0;(#,##0);"-""#,
        42 => r#"$#,##0;$(#,##0);$"-""#,
        43 => r#"#,##0.00;(#,##0.00);"-""#,
        44 => r#"$#,##0.00;$(#,##0.00);$"-""#,
        46 | 79 => "[h]:mm:ss",
        // Beside the usual dates and times, those of China, Japan and Korea, and of Thailand.
        14..=22 | 45 | 47 | 27..=36 | 50..=58 | 71..=81 => "yyyy-mm-dd",
        // Thailand's numbers repeat the usual ones.
        59..=62 => code(id - 58),
        67 | 68 => code(id - 58),
        69 | 70 => code(id - 57),
        _ => ssfmt::format_code_from_id(id).unwrap_or("General"),
    }
}

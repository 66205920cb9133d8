//! The number formats that Excel's files refer to without spelling them out.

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

/// The code of a format in Excel 2003's XML, which has names for the common ones.
pub fn named(format: &str) -> &str {
    match format {
        "General Number" => "General",
        "Fixed" => code(2),
        // The file does not say which currency it means.
        "Standard" | "Currency" => code(4),
        "Euro Currency" => "[$€]#,##0.00",
        "Percent" => code(10),
        "Scientific" => code(11),
        "General Date" | "Long Date" | "Medium Date" | "Short Date" => code(14),
        "Long Time" | "Medium Time" | "Short Time" => code(21),
        "Yes/No" => r#""Yes";"Yes";"No""#,
        "True/False" => r#""True";"True";"False""#,
        "On/Off" => r#""On";"On";"Off""#,
        _ => format,
    }
}

use std::collections::HashSet;

use crate::read::ooxml::numerals::numeral;

#[test]
fn numbers_are_written_as_word_writes_them() {
    for (number, format, expected) in [
        (28, "lowerLetter", "bb"),
        (1994, "upperRoman", "MCMXCIV"),
        (7, "decimalZero", "07"),
        (112, "ordinal", "112th"),
        (22, "ordinal", "22nd"),
        (21, "cardinalText", "Twenty-one"),
        (12, "ordinalText", "Twelfth"),
        (40, "ordinalText", "Fortieth"),
        (10, "chineseCounting", "十"),
        (21, "chineseCounting", "二十一"),
        (105, "chineseCountingThousand", "一百零五"),
        (1010, "chineseCountingThousand", "一千零一十"),
        (12, "chineseLegalSimplified", "壹拾贰"),
        (115, "japaneseCounting", "百十五"),
        (3, "ideographTraditional", "丙"),
        (20, "decimalEnclosedCircle", "⑳"),
    ] {
        assert_eq!(numeral(number, format).as_deref(), Some(expected), "{number} as {format}");
    }
}

#[test]
fn a_number_outside_a_formats_range_has_no_numeral() {
    for format in ["lowerLetter", "lowerRoman", "ordinalText", "chineseLegalSimplified", "decimalEnclosedCircle"] {
        assert_eq!(numeral(u32::MAX, format), None, "{format}");
    }
}

#[test]
fn no_two_numbers_share_a_numeral() {
    for format in ["upperLetter", "lowerRoman", "chineseCounting", "chineseCountingThousand", "japaneseCounting"] {
        let numerals: HashSet<String> = (1..=700).filter_map(|number| numeral(number, format)).collect();
        assert_eq!(numerals.len(), 700, "{format}");
    }
}

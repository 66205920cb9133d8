//! The names of the months in English, German, French, Spanish, Portuguese and Italian. All words are in lower case.

/// Makes a list and a `match` from one table. The figure check looks up every word of every source, which needs the
/// speed of a `match`.
macro_rules! months {
    ($($number:literal => $($name:literal)|+,)+) => {
        /// Each month's number and names. The full English name comes first.
        const MONTHS: [(u8, &[&str]); 12] = [$(($number, &[$($name),+])),+];

        /// The number of the month with this name or usual abbreviation, counting from 1.
        #[inline]
        pub fn by_name(word: &str) -> Option<u8> {
            match word {
                $($($name)|+ => Some($number),)+
                _ => None,
            }
        }
    };
}

months! {
    1 => "january" | "jan" | "januar" | "janvier" | "enero" | "janeiro" | "gennaio",
    2 => "february" | "feb" | "februar" | "février" | "febrero" | "fevereiro" | "febbraio",
    3 => "march" | "mar" | "märz" | "mrz" | "mars" | "marzo" | "março",
    4 => "april" | "apr" | "avril" | "abril" | "aprile",
    5 => "may" | "mai" | "mayo" | "maio" | "maggio",
    6 => "june" | "jun" | "juni" | "juin" | "junio" | "junho" | "giugno",
    7 => "july" | "jul" | "juli" | "juillet" | "julio" | "julho" | "luglio",
    8 => "august" | "aug" | "août" | "agosto",
    9 => "september" | "sep" | "sept" | "septembre" | "septiembre" | "setembro" | "settembre",
    10 => "october" | "oct" | "oktober" | "octobre" | "octubre" | "outubro" | "ottobre",
    11 => "november" | "nov" | "novembre" | "noviembre" | "novembro",
    12 => "december" | "dec" | "dezember" | "décembre" | "diciembre" | "dezembro" | "dicembre",
}

/// The first month with a name that begins with `prefix`, which must have three letters or more.
///
/// This is for text that is known to be a date. In prose, `out` and `set` are no months.
pub fn by_prefix(prefix: &str) -> Option<u8> {
    if prefix.chars().count() < 3 {
        return None;
    }
    let (number, _) = MONTHS.iter().find(|(_, names)| names.iter().any(|name| name.starts_with(prefix)))?;
    Some(*number)
}

/// The full English names, from January on.
pub fn english() -> impl Iterator<Item = &'static str> {
    MONTHS.iter().map(|(_, names)| names[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_is_also_a_prefix_of_its_own_month() {
        for (number, names) in MONTHS {
            for name in names {
                assert_eq!((by_name(name), by_prefix(name)), (Some(number), Some(number)), "{name}");
            }
        }
        assert!(english().map(by_name).eq((1..=12).map(Some)));
    }

    #[test]
    fn a_prefix_needs_three_letters_and_is_no_name() {
        assert_eq!(
            ["okt", "déc", "out", "ma", "dé", ""].map(by_prefix),
            [Some(10), Some(12), Some(10), None, None, None]
        );
        assert_eq!(["okt", "out", "set"].map(by_name), [None; 3]);
    }
}

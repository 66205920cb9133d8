//! A number with nothing but separators around it. Large sources are mostly these, so they skip the other rules.

use super::{Cursor, Reader, Value, Weight, digits};

pub fn read(start: Cursor, reader: &mut Reader) -> Option<usize> {
    let before = start.before().as_bytes();
    let style = reader.style;
    let is_csv = style.is_csv_at(start.at) && !reader.is_quoted;
    let is_set_off = match before {
        [.., b'\n', b'|', b' '] => false,
        [.., b'\n' | b'\t' | b';'] | [.., b'|', b' '] => true,
        [.., b','] if is_csv => true,
        // `steps 1, 2, 3` goes on naming steps.
        [.., b'0'..=b'9', b' ' | b','] | [.., b'0'..=b'9', b',', b' '] => {
            reader.last_reference_end.is_none_or(|end| end + 2 < start.at)
        }
        _ => false,
    };
    let lead = Some(start.count_digits()).filter(|&lead| is_set_off && lead > 0)?;
    let mut here = Cursor { at: start.at + lead, ..start };
    let digits_after_mark = |here: Cursor| Cursor { at: here.at + 1, ..here }.count_digits();
    let decimals = if here.byte(0) == b'.' { digits_after_mark(here) } else { 0 };
    here.at += decimals + usize::from(decimals > 0);
    let ends = match (here.byte(0), here.byte(1)) {
        (b'\n' | b'\r' | b'\t', _) | (b' ', b'|') | (b',', b' ') => true,
        (b';', _) => !matches!(before, [.., b' ']),
        (b',', _) => is_csv || matches!(before, [.., b'0'..=b'9', b',']),
        // Neither `12 345` nor `1 1/2`.
        (b' ', b'0'..=b'9') => {
            let next = digits_after_mark(here);
            next != 3 && here.byte(1 + next) != b'/' && here.byte(1 + next).is_ascii()
        }
        _ => false,
    };
    // `1.234` may be grouped, and `03.2025` a month.
    (ends && !(lead <= 3 && matches!(decimals, 3 | 4))).then(|| {
        let number = digits::value(&start.text[start.at..here.at], decimals);
        if number.value.is_finite() {
            reader.emit(start.at..here.at, Value::Number(number), Weight::Figure);
        }
        here.at
    })
}

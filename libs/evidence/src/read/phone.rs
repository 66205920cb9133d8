//! Telephone numbers in groups of three, three and four digits. One is a single figure, and matches only exactly.

use super::{Cursor, Number, Reader, Unit, Value, Weight};

pub fn read(start: Cursor, reader: &mut Reader) -> Option<usize> {
    let mut here = start;
    let has_prefix = here.byte(0) == b'1' && here.eat_any(&["1-", "1 (", "1 "]).is_some();
    let group = |here: &mut Cursor, length| Some((here.at..here.at + length, here.integer(length, length)?));
    let area = group(&mut here, 3)?;
    let first_mark = here.eat_any(&[") ", ")", "-", ".", " "])?;
    let exchange = group(&mut here, 3)?;
    let last_mark = here.eat_any(&["-", ".", " "])?;
    let line = group(&mut here, 4)?;
    let is_bracketed = first_mark.starts_with(')');
    if !is_bracketed && first_mark != last_mark {
        return None;
    }
    let value = f64::from(area.1) * 1e7 + f64::from(exchange.1) * 1e4 + f64::from(line.1);
    let whole = Value::Number(Number::whole(value).of(Unit::Ordinal));
    // With spaces alone these may be three numbers.
    if first_mark == " " {
        reader.emit(start.at..here.at, whole, Weight::Hint);
        return None;
    }
    let bracket = usize::from(is_bracketed && !has_prefix && start.before().ends_with('('));
    reader.emit(start.at - bracket..here.at, whole, Weight::Figure);
    // A draft may give a part of it, or group it in another way.
    for (range, part) in [area, exchange, line].into_iter().chain(has_prefix.then_some((start.at..start.at + 1, 1))) {
        reader.emit(range, Value::Number(Number::whole(part.into())), Weight::Hint);
    }
    Some(here.at)
}

//! What a column's name says about its cells.

use crate::table::words::{is_among, words};

const DATES: &str = "date datum fecha 日期 日付 дата";
/// These leave open whether a number is a date, unless its digits spell one.
const TIMES: &str = "day dt time timestamp at on dob born birthday birthdate created updated modified due start end \
                     from until since expiry expires period week month ymd yyyymmdd tag data jour 年月日";
const MONTHS: &str = "month months period quarter monat mois mes mês mese 月 月份 年月";
const CODES: &str = "id code sku version phone tel fax zip postcode ip section";
const POINTED_CODES: &str = "account acct konto month monat period 月份";
const SERIAL_NUMBERS: &str = "no nr num number nummer ref reference key invoice order ticket batch lot serial account";
const AMOUNTS: &str = "amount total sum value price cost sales revenue income balance budget population count bytes";
/// Every row has one of these, whereas a category or an owner is often left open.
const GROUPS: &str = "region area continent country state province group company department dept division team year \
                      gruppe abteilung jahr 地区 部门";
const OPTIONAL_FIELDS: &str = "note notes remark remarks comment comments flag status title prefix email phone \
                               nickname optional check cheque coupon bemerkung kommentar 备注 備考";
const ENTRY_WORDS: &str = "day week order invoice posting transaction booking entry";
const DURATIONS: &str = "duration hours hrs minutes length elapsed worked spent overtime total dauer stunden 时长";

fn ends_in(name: &str, list: &str) -> bool {
    words(name).last().is_some_and(|word| is_among(list, word))
}

fn has_any(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| is_among(list, word))
}

/// Under such a name, 1.10 is not 1.1 and 555 123 456 is no amount.
pub fn names_a_code(name: &str) -> bool {
    ends_in(name, CODES)
}

/// Under such a name, 4000.10 is a code, but 4,000 is not.
pub fn names_a_pointed_code(name: &str) -> bool {
    is_among(POINTED_CODES, &name.to_lowercase())
}

/// Whole numbers under such a name tell things apart, and are not added up.
pub fn names_an_identifier(name: &str) -> bool {
    let is_count = words(name).last().is_some_and(|word| word == "number");
    names_a_code(name) || ends_in(name, "year jahr année año 年") || (ends_in(name, SERIAL_NUMBERS) && !is_count)
}

/// Eight digits under such a name are no date, whatever they spell.
pub fn names_a_number(name: &str) -> bool {
    names_a_code(name) || ends_in(name, SERIAL_NUMBERS) || has_any(name, AMOUNTS)
}

/// "Order date", "OrderDate" and "Date of birth", but not "Sales to date" or "Day rate".
pub fn names_a_date(name: &str) -> bool {
    match words(name).iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["day"] => true,
        [_, .., "to" | "per", "date"] => false,
        ref words => [words.first(), words.last()].into_iter().flatten().any(|word| is_among(DATES, word)),
    }
}

/// Also "created_at", "Due" and "BIRTHDATE".
pub fn names_a_time(name: &str) -> bool {
    let lower = name.to_lowercase();
    let hints_at_one = ends_in(name, TIMES) || DATES.split(' ').any(|word| lower.ends_with(word));
    names_a_date(name) || (hints_at_one && !names_a_number(name))
}

pub fn names_a_month(name: &str) -> bool {
    has_any(name, MONTHS)
}

pub fn names_a_group(name: &str) -> bool {
    ends_in(name, GROUPS)
}

/// A gap under such a name is no sign that the cell above applies.
pub fn names_an_optional_field(name: &str) -> bool {
    has_any(name, OPTIONAL_FIELDS)
}

/// "Date" or "Order date", which every row has, but not "Termination date".
pub fn names_a_day_of_entry(name: &str) -> bool {
    words(name).iter().all(|word| [DATES, MONTHS, ENTRY_WORDS].iter().any(|list| is_among(list, word)))
}

pub fn names_a_duration(name: &str) -> bool {
    has_any(name, DURATIONS)
}

//! The sizes, prices and abilities of the built-in providers' models. `catalogue/update.py` writes the data, and
//! `catalogue/NOTICE` names its sources.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use guildhall_protocol::ModelSpec;
use jiff::civil::Date;
use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
struct Catalogue<'a> {
    date: Date,
    /// A row is read when it is asked for, since most commands need one or none.
    #[serde(borrow)]
    models: BTreeMap<&'a str, &'a RawValue>,
}

static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| serde_json::from_str(include_str!("../catalogue/models.json")).unwrap_or_default());

/// The copyright notices and licences of the data's sources.
pub const NOTICE: &str = include_str!("../catalogue/NOTICE");

/// The day on which the catalogue was made.
pub fn date() -> Date {
    CATALOGUE.date
}

/// Each `PROVIDER/MODEL`, in alphabetical order.
pub fn names() -> impl Iterator<Item = &'static str> {
    CATALOGUE.models.keys().copied()
}

pub fn find(model: &str) -> Option<ModelSpec> {
    serde_json::from_str(CATALOGUE.models.get(model)?.get()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_reads_and_each_successor_is_a_listed_model_that_is_still_served() {
        assert!(names().count() > 100 && NOTICE.contains(&date().to_string()));
        for name in names() {
            let spec = find(name).expect(name);
            assert!(spec.context_tokens > Some(0) && spec.max_output_tokens != Some(0), "{name}");
            if let Some(successor) = spec.successor {
                assert_eq!(find(&successor).expect(name).retirement_notice(date(), 0), None);
            }
        }
    }
}

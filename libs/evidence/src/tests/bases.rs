//! What a change is reckoned from.

use super::assert_pairs;

#[test]
fn a_number_that_is_no_year_dates_no_row() {
    assert_pairs(&[
        ("year,month,sales\n2026,1,40120\n2026,2,43380", "Sales rose 8.1%, not ⟦9.1%⟧."),
        ("year,month,sales\n65535,1,40120\n65535,2,43380", "Sales rose ⟦9.1%⟧."),
    ]);
}

//! Headers of several rows.

use super::assert_loads;

#[track_caller]
fn assert_names(header: &str, names: &str, note: &str) {
    assert_loads(&format!("{header}\nx,1,2,4,9\ny,5,7,3,6"), &format!("{names}\nx|1|2|4|9\ny|5|7|3|6"), note);
}

#[test]
fn each_level_keeps_its_names() {
    let names = "dept|Actual H1 £k|Actual H2 £k|Budget H1 £k|Budget H2 £k";
    assert_names(",Actual,,Budget,\n,H1,H2,H1,H2\ndept,£k,£k,£k,£k", names, "");
    assert_names("dept,Actual,,Budget,\n,H1,H2,H1,H2\n,£k,£k,£k,£k", names, "");
    assert_names("dept,Actual,Actual,Budget,Budget\ndept,H1,H2,H1,H2\ndept,£k,£k,£k,£k", names, "");
    let years = "dept|Plan 2023 in|Plan 2023 out|Plan 2024 in|Plan 2024 out";
    assert_names(",Plan,,,\n,2023,,2024,\ndept,in,out,in,out", years, "reach right");
    let four = "dept|UK A 2023 n|UK A 2024 n|US A 2023 n|US A 2024 n";
    assert_names("Sales\n,UK,,US,\n,A,,A,\n,2023,2024,2023,2024\ndept,n,n,n,n", four, "above the header: \"Sales\"");
}

#[test]
fn a_group_reaches_only_over_its_own_columns() {
    let rows = "a|In H1|In H2|Out H1|Out H2|Gap\nx|1|2|4|9|3";
    assert_loads(",In,,Out,,\na,H1,H2,H1,H2,Gap\nx,1,2,4,9,3", rows, "");
    assert_names("a,In,,Out,\n,tea,rum,pay,rent", "a|tea|rum|pay|rent", "from line 1: \"In | Out\"");
}

#[test]
fn units_and_quantities_are_no_data() {
    assert_names(",a,b,c,d\n,'000,$m,$m,£000", "column_1|a|b|c|d", "has \"$m\" below its name");
    assert_names("a,N,,S,\n,Total,1 unit,Total,1 unit", "a|N Total|N 1 unit|S Total|S 1 unit", "");
}

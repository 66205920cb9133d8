//! Several tables on one sheet.

use proptest::prelude::*;

use super::{assert_keeps_all, assert_loads, csv, given, load};
use crate::sheet::Layout;
use crate::tests::{assert_has, seeded};

const FIRST: &str = "dept,2023,2024\nSales,10,21\nStores,35,48\n";
const FIRST_ROWS: &str = "dept|2023|2024\nSales|10|21\nStores|35|48";

/// Also checks that the listing has each table's columns.
#[track_caller]
fn assert_tables(text: &str, tables: &[&str]) {
    let mut file = csv(text);
    let mut found = Vec::new();
    for (name, columns) in file.sheets().unwrap() {
        let rows = load(&mut file, &name).0.replace('\'', "");
        assert_eq!(rows.lines().next(), Some(columns.join("|").as_str()));
        found.push(rows);
    }
    assert_eq!(found, tables, "from:\n{text}");
}

#[test]
fn a_block_below_is_a_table_of_its_own() {
    for (second, rows) in [
        ("\ndept,2021,2022\nSales,52,66", "dept|2021|2022\nSales|52|66"),
        ("dept,2021,2022\nSales,52,66", "dept|2021|2022\nSales|52|66"),
        ("\nshop,2021,2022\nQuay,52,66", "shop|2021|2022\nQuay|52|66"),
        ("\nProduct,Units\nBolts,500", "Product|Units\nBolts|500"),
        ("Source: books\n\nStaff\n\nname,age,pay\nAl,31,5", "name|age|pay\nAl|31|5"),
        ("\nCosts\ndept,2023,2024\nSales,7,9", "dept|2023|2024\nSales|7|9"),
        ("\n,Plan,,Real,\ndept,a,b,a,b\nSales,1,2,4,9", "dept|Plan a|Plan b|Real a|Real b\nSales|1|2|4|9"),
    ] {
        assert_tables(&format!("{FIRST}{second}"), &[FIRST_ROWS, rows]);
    }
    assert_tables("c,d,e\np,q,r\ns,t,u\n\na,b\nx,y\nz,w", &["c|d|e\np|q|r\ns|t|u", "a|b\nx|y\nz|w"]);
    assert_loads(&format!("{FIRST}\nStaff\nname,age,pay\nAl,31,5"), FIRST_ROWS, "_2 for line 5 to 7 (\"Staff\")");
}

#[test]
fn a_block_beside_is_a_table_of_its_own() {
    let longer = "area,n,,item,m\nN,10,,Bolts,5\nS,20,,Nuts,6\nTotal,30,,Screws,7\n,,,Nails,8";
    assert_tables(longer, &["area|n\nN|10\nS|20", "item|m\nBolts|5\nNuts|6\nScrews|7\nNails|8"]);
    assert_has(load(&mut csv(longer), "").1, "_2 for line 1 to 5, from column 4 (\"item | m\")");
    assert_tables("a,n,,a,n\nx,1,,y,2\nz,4,,w,7", &["a|n\nx|1\nz|4", "a|n\ny|2\nw|7"]);
    assert_tables("In,,,Out,\na,n,,b,m\nx,1,,y,2\nz,4,,w,7", &["a|n\nx|1\nz|4", "b|m\ny|2\nw|7"]);
    assert_tables("a,n,,,\nx,1,,b,m\nz,4,,w,7", &["a|n\nx|1\nz|4", "b|m\nw|7"]);
    let then_below = "a,n,,a,m\nx,1,,y,2\nz,4,,,\n\nc,d,e,f,g\nv,1,2,4,9";
    assert_tables(then_below, &["a|n\nx|1\nz|4", "a|m\ny|2", "c|d|e|f|g\nv|1|2|4|9"]);
}

#[test]
fn a_header_of_years_or_dates_begins_a_table() {
    for (periods, gap) in [("2023,2024", "\n"), ("2023,2024", ""), ("2020,2025", "\n"), ("2024-01-31,2024-02-29", "\n")]
    {
        let block = |name: &str| format!("{name},{periods}\nNorth,10,21\nSouth,35,48");
        let [first, second] = ["Revenue", "Costs"].map(|name| block(name).replace(',', "|"));
        assert_tables(&format!("{}\n{gap}{}", block("Revenue"), block("Costs")), &[&first, &second]);
    }
    assert_tables("In,2024\nN,10\nS,35\n\nOut,2024\nN,7\nS,9", &["In|2024\nN|10\nS|35", "Out|2024\nN|7\nS|9"]);
    assert_tables(&format!("{FIRST}\nShop,2021,2022\nQuay,52,66"), &[FIRST_ROWS, "Shop|2021|2022\nQuay|52|66"]);
    assert_keeps_all(&format!("{FIRST}\nYard,2001,2005\nPost,3,5"), "");
}

#[test]
fn sides_with_a_total_each_are_two_tables() {
    let sheet = "Assets,2024,,Debts,2024\nCash,100,,Loans,250\nStock,230,,Bills,80\nTotal assets,330,,Total debts,330";
    assert_tables(sheet, &["Assets|2024\nCash|100\nStock|230", "Debts|2024\nLoans|250\nBills|80"]);
}

#[test]
fn a_short_side_is_a_table_only_beside_a_long_one() {
    let start = "name,pay,,kind,rate\nAl,100,,cash,3\nBo,250,,stock,9\n";
    assert_keeps_all(&format!("{start}Cy,310,,,\nDi,80,,,"), "may be a table of their own");
    assert_eq!(csv(&format!("{start}{}", "Cy,310,,,\n".repeat(12))).sheets().unwrap().len(), 2);
    assert_keeps_all("name,pay,,q1,q2\nAl,100,,3,4\nBo,250,,9,1\n,,,7,8", "column name has empty cells");
}

#[test]
fn a_titled_block_with_no_header_is_named() {
    assert_keeps_all("item,n\nRent,900\nFood,420\n\n\nAssumptions,\nRate,0.03\nStaff,12", "another table: line 6");
}

#[test]
fn spacers_page_breaks_and_details_split_nothing() {
    assert_loads("a,q1,,q2,q3\nx,1,,2,4\ny,5,,7,9", "a|q1|q2|q3\nx|1|2|4\ny|5|7|9", "");
    assert_loads("a,n,,b,m\nx,1,,y,2\nz,4,,w,7", "a|n|b|m\nx|1|y|2\nz|4|w|7", "may be a table of their own");
    assert_keeps_all(&format!("{FIRST}\nYard,1987,2040\n\nPost,3,5"), "");
    assert_keeps_all(&format!("{FIRST}\nRate,7,\nFee,5,"), "may begin another table: line 5");
    assert_keeps_all(&format!("{FIRST}\nYard,TBD,pending\nPost,3,5"), "kept as text");
    assert_eq!(csv(&format!("Sales\n{FIRST}\nSales\nPage 2\n{FIRST}\n{FIRST}")).sheets().unwrap().len(), 1);
    assert_tables(&format!("Client,Acme\nDate,2024-01-31\nNumber,17\n\n{FIRST}"), &[FIRST_ROWS]);
}

#[test]
fn a_block_never_has_the_name_of_a_sheet() {
    let two = "a|n\nx|1\ny|4\n\nb|m|k\nz|5|6";
    let mut file = given(Layout::Grid, &[("Sales", two), ("sales_2", "c|n\nw|7")]);
    let names: Vec<String> = file.sheets().unwrap().into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["Sales", "Sales 3", "sales_2"]);
    assert_has(load(&mut file, "Sales").1, "_sales_3 for line 5");
    assert_eq!(load(&mut file, "Sales 3").0, "b|m|k\n'z'|5|6");
    assert_eq!(load(&mut file, "sales_3").0, "b|m|k\n'z'|5|6");
    assert!(file.table("Sales 4").is_err());
}

#[test]
fn a_block_beyond_the_listing_is_found_on_loading() {
    let mut file = csv(&format!("a,n\n{}\n{FIRST}", "x,1\n".repeat(2_500)));
    assert_eq!(file.sheets().unwrap().len(), 1);
    let (rows, notes) = load(&mut file, "");
    assert_eq!(rows.lines().count(), 2_501);
    assert_has(notes, "_2 for line 2503 to 2505");
    assert_eq!(load(&mut file, "2").0.replace('\'', ""), FIRST_ROWS);
}

#[test]
fn tables_past_the_limit_are_named() {
    let text: String = (0..205).map(|at| format!("a,n{at},m{at}\nx,1,5\n\n")).collect();
    assert_has(
        load(&mut csv(&text), "").1,
        "Only 200 tables of a sheet are read. Use read_file for those from line 601",
    );
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_listed_table_loads(text in "((( {0,2}(a|b|All|Total|N:|do\\.)|[1-4]|202[1-3]|Nov-24|||),){0,5}\n){1,14}") {
        let mut file = csv(&text);
        for (name, _) in file.sheets().unwrap() {
            let (rows, _) = load(&mut file, &name);
            prop_assert!(rows.lines().count() <= text.lines().count() + 1);
        }
    }
}

//! Labels that are written once for a group of rows.

use super::{assert_keeps_all, assert_loads, csv, load};

const FILLED: &str = "area|shop|n\nN|Quay|10\nN|Hill|21\nS|Mill|5\nS|Dock|8";
const HEADED: &str = "shop|n|group_1\nQuay|10|North\nHill|21|North\nMill|5|South\nDock|8|South";

#[test]
fn gaps_and_ditto_marks_below_a_label_are_filled() {
    assert_loads("area,shop,n\nN,Quay,10\n,Hill,21\nS,Mill,5\n,Dock,8", FILLED, "area is written once for each group");
    assert_loads("area,shop,n\nN,Quay,10\n\"\"\"\",Hill,21\nS,Mill,5\n〃,Dock,8", FILLED, "ditto mark");
    assert_loads("a,day\nx,2024-01-31\ny,do.\nz,do.", "a|day\nx|2024-01-31\ny|2024-01-31\nz|2024-01-31", "ditto mark");
    let nested = "year,half,shop,n\n2023,H1,A,1\n,,B,2\n,H2,A,4\n,,B,9\n2024,H1,A,3\n,,B,5";
    let rows = "year|half|shop|n\n2023|H1|A|1\n2023|H1|B|2\n2023|H2|A|4\n2023|H2|B|9\n2024|H1|A|3\n2024|H1|B|5";
    assert_loads(nested, rows, "column half");
}

#[test]
fn a_sparse_column_stays_sparse() {
    assert_loads("a,n,why\nx,1,late\ny,5,\nz,2,ill\nw,4,", "a|n|why\nx|1|late\ny|5|NULL\nz|2|ill\nw|4|NULL", "");
    assert_loads("title,name\nDr,Al\n,Bo\nSir,Cy\n,Di", "title|name\nDr|Al\nNULL|Bo\nSir|Cy\nNULL|Di", "");
    assert_loads("debit,what\n5,a\n,b\n7,c\n,d", "debit|what\n5|a\nNULL|b\n7|c\nNULL|d", "");
    assert_loads("vip,name\nx,Al\n,Bo\nx,Cy\n,Di", "vip|name\nx|Al\nNULL|Bo\nx|Cy\nNULL|Di", "");
    assert_loads("a,b\n,Al\nN,Bo\n,Cy\nS,Di", "a|b\nNULL|Al\nN|Bo\nNULL|Cy\nS|Di", "");
}

#[test]
fn real_gaps_stay_null() {
    for (file, note) in [
        ("End date,name,pay\n2024-03-31,Al,5\n,Bo,61\n2024-09-30,Cy,7\n,Di,39", ""),
        ("Check No,payee,n\n1001,Al,5\n,Card,61\n1002,Cy,7\n,Cash,39", ""),
        ("name,Department,pay\nAl,Sales,5\nBo,,61\nCy,IT,7\nDi,,39", ""),
        ("Category,payee,n\nFood,Al,5\n,Bo,61\nRent,Cy,7\n,Di,39", "column Category has empty cells"),
        ("Date,item,n\n2024-03-01,tea,5\n,rum,61\n2024-03-02,oil,7\n,gin,39", "column Date has empty cells"),
        ("no,region,shop\n1,N,Quay\n2,,Hill\n3,S,Mill\n4,,Dock", "column region has empty cells"),
    ] {
        assert_keeps_all(file, note);
        assert_eq!(load(&mut csv(file), "").0.matches("NULL").count(), 2, "{file}");
    }
}

#[test]
fn totals_or_a_repeated_list_confirm_the_groups() {
    let rows = "kind|who|n\nEast|Al|10\nEast|Bo|15\nWest|Cy|7\nSouth|Di|3";
    assert_loads("kind,who,n\nEast,Al,10\n,Bo,15\nEast Total,,25\nWest,Cy,7\nSouth,Di,3", rows, "filled down");
    let rows = "kind|term|n\ntea|H1|10\ntea|H2|15\nrum|H1|7\nrum|H2|3";
    assert_loads("kind,term,n\ntea,H1,10\n,H2,15\nrum,H1,7\n,H2,3", rows, "filled down");
    let rows = "kind|who|n\ntea|Al|10\nrum|Bo|15\nNULL|Cy|7";
    assert_loads("kind,who,n\ntea,Al,10\nrum,Bo,15\n,Cy,7\nTotal,,32", rows, "stay NULL");
}

#[test]
fn a_label_loses_its_dot_leader() {
    assert_loads("a,n\nMay . . . . .,3\nJune........,5\nSoon...,9", "a|n\nMay|3\nJune|5\nSoon...|9", "");
}

#[test]
fn gaps_that_could_be_either_are_named() {
    let rows = "area|shop|n\nN|Quay|10\nNULL|Hill|21\nS|Mill|5\nE|Dock|8";
    assert_loads("area,shop,n\nN,Quay,10\n,Hill,21\nS,Mill,5\nE,Dock,8", rows, "column area has empty cells");
    assert_keeps_all("id,boss,shop\n1,Al,Quay\n2,,Hill\n3,Bo,Mill\n4,,Dock", "column boss has empty cells");
}

#[test]
fn a_heading_on_a_row_of_its_own_labels_the_rows_below() {
    assert_loads("area,shop,n\nN,,\n,Quay,10\n,Hill,21\nS,,\n,Mill,5\n,Dock,8", FILLED, "heading of the rows below");
    for file in [
        "shop,n\nNorth,\n Quay,10\n Hill,21\nSouth,\n Mill,5\n Dock,8",
        "shop,n\nNorth:\nQuay,10\nHill,21\nSouth:\nMill,5\nDock,8",
        "shop,n\nNorth,\nQuay,10\nHill,21\n\nSouth,\nMill,5\nDock,8",
        "shop,n\nNorth,\nQuay,10\nHill,21\nTotal North,31\nSouth,\nMill,5\nDock,8\nTotal South,13",
    ] {
        assert_loads(file, HEADED, "heading of the rows below it: line 2 (\"North");
    }
    let nested = "a,n\nEU,\nNorth,\ntea,1\nrum,2\nSouth,\ntea,4\nrum,9\nASIA,\nEast,\ntea,7\nrum,5";
    let rows = "a|n|group_1|group_2\ntea|1|EU|North\nrum|2|EU|North\ntea|4|EU|South\nrum|9|EU|South\n\
                tea|7|ASIA|East\nrum|5|ASIA|East";
    assert_loads(nested, rows, "group_1, and within it group_2");
}

#[test]
fn a_row_with_missing_values_is_no_heading() {
    assert_keeps_all("name,n\nAl,3\nBo,\nCy,5\nDi,\nEd,9", "");
    let rows = "name|n\nAl|NULL\nBo|5\nCy|7\nDi|NULL\nEd|9\nFay|1";
    assert_loads("name,n\nAl,\nBo,5\nCy,7\nDi,\nEd,9\nFay,1", rows, "may be the heading of those below: line 2");
    assert_keeps_all("day,n\n2024-01-01,\n2024-01-02,5\n2024-01-03,\n2024-01-04,9", "");
}

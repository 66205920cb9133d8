//! Totals with no word for it.

use proptest::prelude::*;

use super::{assert_keeps_all, assert_loads, csv, load};
use crate::tests::{assert_has, assert_lacks, seeded};

const GROUPED: &str = "area|n|group_1\nUlm|33|Europe\nBern|41|Europe\nPune|20|Asia\nKobe|37|Asia";

#[test]
fn a_label_such_as_all_makes_a_total_of_a_rounded_sum() {
    let rows = "area|n\nN|33\nS|41\nE|26";
    assert_loads("area,n\nAll regions,101\nN,33\nS,41\nE,26", rows, "line 2 (\"All regions | 101\")");
    assert_loads("area,n\nN,33\nS,41\nE,26\nWorld,99", rows, "line 5 (\"World | 99\")");
    assert_loads("area,n\nTotal,100\nN,33\nS,41\nE,26", rows, "Left out as a total");
    assert_loads("area;n\nN;3,3\nS;4,1\nGesamtumsatz;7,5", "area|n\nN|3.3\nS|4.1", "line 4");
    assert_loads("year,n\n2022,33\n2023,41\nAll years,74", "year|n\n2022|33\n2023|41", "line 4");
    assert_keeps_all("brand,n\nOreo,20\nTwix,30\nAll Bran,50\nMars,12", "line 4");
    assert_keeps_all("school,n\nElm,33\nAll Saints,38\nOak,41\nAsh,26", "");
    assert_keeps_all("area,n\nAll regions,130\nN,33\nS,41\nE,26", "may be totals: line 2");
}

#[test]
fn indented_parts_keep_the_label_of_their_total() {
    assert_loads("area,n\nEurope,74\n  Ulm,33\n  Bern,41\nAsia,58\n  Pune,20\n  Kobe,37", GROUPED, "added as group_1");
    assert_loads(
        "area,n\n Ulm,33\n Bern,41\nEurope,74\n\u{A0}Pune,20\n\" Kobe\",37\nAsia,57",
        GROUPED,
        "line 7 (\"Asia | 57\")",
    );
    assert_loads("id,a,n\nA,Own,503\nA1,  Cash,121\nA2,  Stock,382", "id|a|n\nA1|Cash|121\nA2|Stock|382", "line 2");
    let dotted = "area,n\nEurope,74\n..Ulm,33\n..Bern,41\nAsia,57\n..Pune,20\n..Kobe,37";
    assert_eq!(load(&mut csv(dotted), "").0.replace(['\'', '.'], ""), GROUPED);
    let nested = "a,n\nEarth,37\n EU,30\n  DE,21\n   Ulm,9\n   Bonn,12\n  FR,9\n Asia,7\n  JP,7";
    assert_loads(nested, "a|n|group_1|group_2\nUlm|9|EU|DE\nBonn|12|EU|DE\nFR|9|EU|NULL\nJP|7|Asia|NULL", "line 8");
}

#[test]
fn an_indented_row_that_is_not_the_whole_of_its_parent_is_named() {
    assert_keeps_all("a,n\nGoods,90\n  Cars,20\n  Oil,31\nWork,55", "may include the rows set in next to it: line 2");
    assert_keeps_all("a,n\nGoods,90\nof which cars,20\nWork,55", "may include the rows set in next to it: line 2");
    assert_keeps_all("a,n\nUlm,5\n Bern,5\nBonn,7", "");
    assert_keeps_all("a,n\nBremen,17\n   Ulm,5\n  Bern,6", "");
}

#[test]
fn a_hierarchy_may_lie_in_several_columns() {
    let rows = "area|shop|n\nN|Quay|13\nN|Hill|21\nS|Mill|5\nS|Dock|8";
    assert_loads("area,shop,n\nN,,34\n,Quay,13\n,Hill,21\nS,,13\n,Mill,5\n,Dock,8", rows, "is filled in from");
    assert_loads(
        "area,shop,n\nN,Quay,13\nN,Hill,21\nN,,34\nS,Mill,5\nS,Dock,8\nS,,13\n,,47",
        rows,
        "line 4 (\"N | 34\")",
    );
    assert_loads("area,shop,n\nN,Quay,13\n,Hill,21\n,,34\nS,Mill,5\n,Dock,8\n,,13", rows, "filled down");
    assert_loads(
        "area,shop,n\nN,All,34\n,Quay,13\n,Hill,21\nS,All,13\n,Mill,5\n,Dock,8",
        rows,
        "line 5 (\"S | All | 13\")",
    );
    assert_loads("area,shop,n\nN,Quay,13\n,Hill,21\nN Total,,34\nS,Mill,5\n,Dock,8\nS Total,,13", rows, "filled down");
}

#[test]
fn figures_alone_make_totals_only_of_the_parts_of_a_worded_total() {
    assert_loads("area,n\nUlm,33\nBern,41\nEurope,74\nPune,20\nKobe,37\nAsia,57\nAll,131", GROUPED, "line 8");
    assert_keeps_all("area,n\nEarth,131\nEurope,74\nUlm,33\nBern,41\nAsia,57\nPune,20\nKobe,37", "below: line 2");
    assert_keeps_all(
        "area,n\nEurope,74\nUlm,33\nBern,41\nAsia,57\nPune,20\nKobe,37",
        "line 2 (\"Europe | 74\"), line 5",
    );
}

#[test]
fn a_result_with_a_name_of_its_own_is_kept() {
    assert_keeps_all("a,x,y\nOpening,10450,12135\nIn,8310,7125\nOut,-6625,-8240\nClosing,12135,11020", "above: line 5");
    let statement = "a,x,y\nSales,154210,176340\nGoods,-60115,-69020\nGross,94095,107320\nPay,-40230,-45110\n\
                     Rent,-12040,-12560\nProfit,41825,49650";
    assert_keeps_all(statement, "line 4 (\"Gross | 94095 | 107320\"), line 7");
    let (rows, _) = load(&mut csv(&format!("{statement}\nOther,17,23\nAll income,41842,49673")), "");
    assert_has(&rows, "'Gross'|94095");
    assert_has(&rows, "'Profit'|41825");
    assert_keeps_all("item,qty,sum\nA,10,101\nB,5,52\nC,2,84\nD,3,11\n,Net,248\n,Tax,47.12\n,Gross,295.12", "line 8");
}

#[test]
fn a_row_with_no_label_amid_the_data_is_kept() {
    assert_keeps_all("who,n\nAl,20\nBo,30\n,50\nCy,12\nDi,7", "line 4");
    assert_keeps_all("who,n\nAl,2017.31\nBo,3420.18\n,5437.49\nCy,12\nDi,7", "line 4");
    assert_keeps_all("who,n\nAl,50\nBo,50\n,100\nCy,25\nDi,10\n,35\nEd,5\n,20\nFay,9", "line 4");
    assert_loads("a,n\nAl,21\nBo,34\n,55\nCy,12\nDi,7\n,19", "a|n\nAl|21\nBo|34\nCy|12\nDi|7", "line 4 (\"55\")");
}

#[test]
fn round_figures_that_are_set_in_prove_nothing() {
    assert_keeps_all("a,n\nAnn,120\n  Bo,60\n  Cy,60\nDi,110\n  Ed,70\n  Flo,55\nHal,80\n  Ivy,80", "line 2 (\"Ann");
    assert_keeps_all("a,n\nKit,30\n  Brush,10\n  Paint,20\nBox,75\n  Roller,25\n  Oil,50", "line 5 (\"Box");
}

#[test]
fn a_total_takes_no_entry_beside_it_along() {
    assert_keeps_all("in,n,out,m\nPay,3000,Rent,900\nTips,230,Food,450\nTotal,3230,Fuel,80", "beside other figures");
}

#[test]
fn the_leader_of_a_ranking_is_no_total() {
    assert_keeps_all("a,n\nAcme,1000\nBolt,500\nCato,300\nDyna,200", "");
    assert_keeps_all("a,n\nAcme,1043\nBolt,512\nCato,324\nDyna,207", "rows below: line 2");
}

#[test]
fn a_grand_total_shows_the_subtotals_of_a_pivot_table() {
    let pivot = "a,n\nEast,300\nAl,100\nBo,200\nNorth,55\nEd,55\nGrand Total,355";
    assert_loads(pivot, "a|n|group_1\nAl|100|East\nBo|200|East\nEd|55|North", "line 5 (\"North | 55\"), line 7");
    assert_keeps_all(
        "a,n\nEast,310\nNorth,55\nAl,110\nEd,55\nBo,200\nGrand Total,365",
        "subtotals may be among the rows",
    );
    assert_keeps_all("a,n\nEast,300\nAl,100\nBo,200\nWest,70\nCy,30\nDi,40", "line 2 (\"East | 300\"), line 5");
}

#[test]
fn data_that_adds_up_for_another_reason_is_kept() {
    assert_keeps_all("item,net,tax\nA,1234.5,246.9\nB,2010.5,402.1\nC,3245,649", "sum of the rows above: line 4");
    let ledger =
        "day,what,net,fee\n2024-01-02,bill,123.45,7.13\n2024-01-09,bill,234.56,1.21\n2024-02-01,paid,358.01,8.34";
    assert_keeps_all(ledger, "sum of the rows above: line 4");
    let (rows, _) = load(&mut csv("area,shop,n\nN,Quay,10\nS,Hill,20\n,Mill,30"), "");
    assert_has(rows, "'Mill'|30");
}

#[test]
fn a_label_may_hold_the_totals_over_the_others() {
    let file = "sex,year,n\nAll,2023,74\nAll,2024,57\nF,2023,33\nF,2024,20\nM,2023,41\nM,2024,37";
    assert_loads(
        file,
        "sex|year|n\nF|2023|33\nF|2024|20\nM|2023|41\nM|2024|37",
        "line 2 (\"All | 2023 | 74\"), line 3",
    );
    assert_keeps_all(
        &file
            .replace("All", "Persons")
            .replace("74", "1074")
            .replace("33", "1033")
            .replace("57", "957")
            .replace("37", "937"),
        "may be totals",
    );
}

#[test]
fn a_table_that_is_too_long_to_hold_has_its_totals_named() {
    let rows: String = (0..50_100).map(|row| format!("r{row},{}\n", 5 + row % 3)).collect();
    let (_, notes) = load(&mut csv(&format!("a,n\nEurope,741\n  Ulm,330\n  Bern,411\n{rows}Earth,302085")), "");
    assert_has(&notes, "set in next to it: line 2");
    assert_has(&notes, "rows above: line 50105");
    assert_has(&notes, "too long to search");
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn ordinary_data_loses_no_row(rows in prop::collection::vec((1..10_u32, -500..5000_i32, 1..300_u32), 2..300)) {
        let lines = rows.iter().enumerate().map(|(at, (a, b, c))| format!("r{at},{a},{b},{c},{}\n", a * c));
        let (loaded, notes) = load(&mut csv(&format!("name,a,b,c,d\n{}", lines.collect::<String>())), "");
        prop_assert_eq!(loaded.lines().count(), rows.len() + 1);
        assert_lacks(notes, "more");
    }

    #[test]
    fn amounts_from_a_price_list_are_no_totals(rows in prop::collection::vec((1..6_u32, 1..6_u32), 100..300)) {
        let line = |(at, (a, b)): (usize, &(u32, u32))| format!("r{at},{:.2},{:.2}\n", f64::from(*a) * 109.99, f64::from(*b) * 54.17);
        assert_keeps_all(&format!("name,a,b\n{}", rows.iter().enumerate().map(line).collect::<String>()), "");
    }

#[test] fn an_indented_tree_adds_up_to_its_leaves(tree in prop::collection::vec(prop::collection::vec(1..9000_u32, 2..6), 2..9)) {
        let total: u32 = tree.iter().flatten().sum();
        let mut file = format!("name,n\nEverything,{total}\n");
        for (group, leaves) in tree.iter().enumerate() {
            file += &format!("  g{group},{}\n", leaves.iter().sum::<u32>());
            file.extend(leaves.iter().enumerate().map(|(at, leaf)| format!("    g{group}x{at},{leaf}\n")));
        }
        let (rows, _) = load(&mut csv(&file), "");
        let figures = rows.lines().skip(1).map(|row| row.split('|').nth(1).unwrap().parse::<u32>().unwrap());
        prop_assert_eq!(figures.sum::<u32>(), total);
    }
}

//! What a tool says of its own work backs no figure. What it passes on from a document does.

use super::assert_drafts;
use crate::Source;

#[track_caller]
fn assert_read(pairs: &[(&str, &str)]) {
    for (text, draft) in pairs {
        assert_drafts(&[Source::text(text)], &[draft]);
        assert_drafts(&[Source::tool("read_file", r#"{"path": "file"}"#, text)], &[draft]);
    }
}

#[test]
fn the_notes_of_readers_back_nothing() {
    assert_read(&[
        ("[The picture `receipt-12.png` follows. Name it in each line.]", "It lists ⟦12⟧ items."),
        ("[The picture `IMG_4800.png` follows. Name it in each line.]", "It cost ⟦$4,800⟧."),
        ("[Files whose encoding is in doubt: 17. For one, `a.txt`]", "We had ⟦17⟧ complaints."),
        ("[It is not valid UTF-8, so its encoding is guessed to be windows-1252.]\ncafé", "We had ⟦1,252⟧ orders."),
        ("[More pages are scans. Call read_file with see_pdf_page 131.]", "We had ⟦131⟧ orders."),
        ("[No page is shown as a picture: `llama-405` takes no images.]", "We had ⟦405⟧ orders."),
        ("[Not shown: file:///scan_731.bin]", "We had ⟦731⟧ orders."),
        ("[Not read: 14 charts.]", "It has ⟦14⟧ charts."),
        ("[To query an attachment with SQL, its path is `mail_2210.eml/NAME`.]", "It cost ⟦$2,210⟧."),
        ("Roof [Picture not read: IMG_4800.JPG] and [Image: scan_731.png]", "It cost ⟦$4,800⟧. Or ⟦$731⟧."),
        ("[Chart not read: it is larger than 640 MB]", "It cost ⟦$640⟧."),
        ("a.xlsx:3: [A number format shows values in thousands: B2 holds 48200 and shows 48.2.]", "It is ⟦48,200⟧."),
    ]);
}

#[test]
fn what_a_note_passes_on_is_a_source() {
    assert_read(&[
        ("| Roof | 500 [Comment on B214: Agreed at $450] |", "They agreed on $450. It cost ⟦$214⟧."),
        ("[Comment 1, on 170 cells: Less a fee of $35]", "The fee is $35. It cost ⟦$170⟧."),
        ("[Text box at C118: Budget $9,400]", "The budget is $9,400. It cost ⟦$118⟧."),
        ("[Page header: Offer of $7,300]", "The offer is $7,300."),
        ("[Speaker notes: We expect 640 guests]", "They expect 640 guests."),
        ("[Picture not read: Sales reach $5,200]", "Sales reach $5,200."),
        ("[Files and forms](forms.html) cost $85", "They cost $85."),
    ]);
}

#[test]
fn a_query_note_backs_only_what_it_quotes() {
    let result = "| bill | due |\n| --- | --- |\n| Roof | 500 |\n| Door | 120 |\n| Gate | 75 |\n\n\
                  [bills_731.xlsx: Left out as a total, which would double a sum: line 9 (\"Total, 8350\").]\n\
                  [bills_731.xlsx, column due: has the comment \"Agreed at $450\": B214 (\"Roof\") and 170 more.]";
    assert_drafts(
        &[Source::tool("sql_query", r#"{"sql": "SELECT * FROM bills"}"#, result)],
        &["The sheet gives $8,350.", "They agreed on $450.", "It cost ⟦$731⟧.", "It cost ⟦$214⟧.", "It cost ⟦$170⟧."],
    );
}

#[test]
fn a_page_header_does_not_cut_a_table() {
    assert_read(&[("| bill | due |\n| Roof | 512 |\n| Door | 127 |\n\n[Page header: Bills]", "The total due is 639.")]);
}

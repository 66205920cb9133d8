//! Elements that the readers know, nested in ways that no program would write.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::tests::seeded;

const NAMES: &str = "p r t pPr rPr tbl tr tc tcPr trPr gridSpan gridBefore vMerge hMerge sdt sdtPr checkbox numPr \
    numId ilvl fldChar instrText ffData ddList sym drawing txbxContent chart relIds altChunk oMath f num den sSup e \
    AlternateContent Choice Fallback sp grpSp spPr xfrm off ext txBody graphicFrame buAutoNum ser val numLit pt v lvl";
const ATTRIBUTES: &str = "val r:id r:dm idx lvl x y cx cy char fldCharType startAt vMerge hMerge formatCode";
const VALUES: &str = "0 1 2 -1 4294967295 99999999999999999999 restart begin separate F0FE 0% part.xml é";

fn word_of(list: &'static str) -> impl Strategy<Value = &'static str> + Clone {
    select(list.split(' ').collect::<Vec<_>>())
}

fn elements() -> impl Strategy<Value = String> {
    word_of(VALUES).prop_map(String::from).prop_recursive(7, 150, 5, |inner| {
        let element = (word_of(NAMES), word_of(ATTRIBUTES), word_of(VALUES), inner);
        let element = element.prop_map(|(name, key, value, inner)| format!("<{name} {key}='{value}'>{inner}</{name}>"));
        prop::collection::vec(element, 0..5).prop_map(|all| all.concat())
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn well_formed_nonsense_does_not_cost_the_text_around_it(xml in elements()) {
        let area = format!("<plotArea><barChart><ser>{xml}</ser></barChart></plotArea>");
        let chart = format!("<chartSpace><chart>{area}</chart></chartSpace>");
        let run = format!("<r>{xml}<drawing><chart r:id='part.xml'/></drawing></r>");
        let body = format!("{xml}<p>{xml}{run}</p><tbl><tr>{xml}</tr></tbl>");
        let word = File::word(&(body + &paragraph("Tea"))).with(DOCUMENT, "chart", "part.xml", chart);
        prop_assert!(word.text().contains("Tea"));

        let list = "<presentation><sldIdLst><sldId r:id='slide.xml'/></sldIdLst></presentation>";
        let shape = format!("<sp>{xml}</sp><sp><txBody><p>{xml}</p><p><r><t>Tea</t></r></p></txBody></sp>");
        let slide = format!("<sld><cSld><spTree>{xml}{shape}</spTree></cSld></sld>");
        let slides = File::default().with("", "officeDocument", "main.xml", list);
        prop_assert!(slides.with("main.xml", "slide", "slide.xml", slide).text().contains("Tea"));
    }
}

//! Fields and content controls, which hold the answers in a form.

use crate::font::Script;
use crate::read::one_line;
use crate::read::ooxml::symbols;
use crate::read::xml::Element;

const NOT_FILLED_IN: &str = "[Not filled in]";

/// A field has an instruction and then, mostly, the result that Word last showed for it.
pub struct Field<'x> {
    /// The settings of a form field.
    form: Option<&'x Element>,
    instruction: String,
    is_in_result: bool,
    /// It is hidden text, or lies within another field's instruction.
    is_hidden: bool,
    has_result: bool,
}

impl<'x> Field<'x> {
    pub fn begin(sign: &'x Element, outer: Option<&Self>, is_hidden: bool) -> Self {
        let is_hidden = is_hidden || outer.is_some_and(|outer| outer.is_hidden || !outer.is_in_result);
        Self {
            form: sign.at(&["ffData"]),
            instruction: String::new(),
            is_in_result: false,
            is_hidden,
            has_result: false,
        }
    }

    /// An equation field has its powers in its instruction.
    pub fn add_instruction(&mut self, text: &str, script: Script) {
        match script {
            Script::Raised if keyword(&self.instruction) == "EQ" => self.instruction.extend(["^(", text, ")"]),
            _ => self.instruction += text,
        }
    }

    pub fn begin_result(&mut self) {
        self.is_in_result = true;
    }

    /// Whether text at this place in the field is on the page.
    pub fn shows(&mut self, text: &str) -> bool {
        let is_shown = self.is_in_result && !self.is_hidden && self.choice().is_none();
        self.has_result |= is_shown && !text.trim().is_empty();
        is_shown
    }

    /// What Word draws for the field that is not in its saved result.
    pub fn end(self) -> String {
        match self.choice() {
            _ if self.is_hidden || self.has_result => String::new(),
            Some(choice) => choice.into(),
            None if self.form.is_some() => NOT_FILLED_IN.into(),
            None => computed(&self.instruction),
        }
    }

    /// The state of a check box, or the chosen entry of a drop-down.
    fn choice(&self) -> Option<&'x str> {
        if let Some(check_box) = self.form?.at(&["checkBox"]) {
            return Some(box_sign(check_box.switch(&["checked"]).or(check_box.switch(&["default"])) == Some(true)));
        }
        let list = self.form?.at(&["ddList"])?;
        let index = list.at(&["result"]).or(list.at(&["default"])).and_then(|index| index.number("val"));
        let entry = list.all("listEntry").nth(index.unwrap_or(0)).and_then(|entry| entry.attribute("val"));
        Some(entry.filter(|entry| !entry.trim().is_empty()).unwrap_or(NOT_FILLED_IN))
    }
}

fn box_sign(is_checked: bool) -> &'static str {
    if is_checked { "☒" } else { "☐" }
}

fn keyword(instruction: &str) -> String {
    instruction.trim_start().chars().take(20).take_while(char::is_ascii_alphabetic).collect::<String>().to_uppercase()
}

/// The text of a field that has no saved result. Word draws some from their instruction alone.
pub fn computed(instruction: &str) -> String {
    let keyword = keyword(instruction);
    let arguments = instruction.trim_start()[keyword.len()..].trim();
    let (first, rest) = arguments.split_once(char::is_whitespace).unwrap_or((arguments, ""));
    match keyword.as_str() {
        "SYMBOL" => {
            let code = first.strip_prefix("0x").map_or(first.parse(), |code| u32::from_str_radix(code, 16));
            let font = rest.split_once("\\f").map_or("", |(_, font)| font.trim_start());
            let font = font.strip_prefix('"').map_or(font.split(' ').next(), |font| font.split('"').next());
            symbols::by_code(font.unwrap_or_default(), code.ok())
        }
        "EQ" => format!("[Equation in Word's field code: {arguments}]"),
        "MACROBUTTON" | "GOTOBUTTON" => rest.into(),
        "AUTONUM" | "AUTONUMLGL" | "AUTONUMOUT" | "LISTNUM" | "SEQ" => "[automatic number, not read]".into(),
        "" if arguments.starts_with('=') => format!("[Formula with no saved result: {arguments}]"),
        _ => String::new(),
    }
}

pub fn has_page_number(root: &Element) -> bool {
    root.descendants().any(|element| match element.name.as_str() {
        "instrText" => keyword(&element.text) == "PAGE",
        "fldSimple" => element.attribute("instr").is_some_and(|instruction| keyword(instruction) == "PAGE"),
        _ => false,
    })
}

fn shows_placeholder(control: &Element) -> bool {
    control.switch(&["sdtPr", "showingPlcHdr"]) == Some(true)
}

/// Whether [`control`] does anything to the text of this content control.
pub fn changes_text(control: &Element) -> bool {
    shows_placeholder(control) || control.at(&["sdtPr", "checkbox"]).is_some()
}

/// The text of a content control. A placeholder such as "0.00" must not pass for an answer.
pub fn control(control: &Element, content: String) -> String {
    let shown = content.trim();
    match control.at(&["sdtPr", "checkbox"]) {
        _ if shown.is_empty() => content,
        Some(check_box) if shown.chars().count() == 1 || shown.starts_with("[unknown") => {
            box_sign(check_box.switch(&["checked"]) == Some(true)).into()
        }
        _ if !shows_placeholder(control) => content,
        _ if shown.contains('\n') => format!("[Not filled in:]\n{shown}\n[End of the placeholder]"),
        _ => format!("[Not filled in: {}]", one_line(shown)),
    }
}

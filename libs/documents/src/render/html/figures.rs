//! A figure in the text, with the tip that says where it comes from.
//!
//! A tip is one empty element, whose words the stylesheet takes from its attributes. So copying and searching never
//! meet them, and a closed tip costs the browser no layout.

use super::writer::Writer;
use super::{LABELS, escape};
use crate::{Figure, Standing};

impl<'a> Writer<'a> {
    /// `html` shows one figure, or several if it is code.
    pub fn marked(&mut self, figures: &[&'a Figure], html: &str) -> String {
        let unverified = figures.iter().find(|figure| matches!(figure.standing, Standing::Unverified(_)));
        if self.is_mail() {
            return if unverified.is_some() { self.element("mark", "", html) } else { html.into() };
        }
        let lines: Vec<String> = match figures {
            [only] => vec![self.standing(only)],
            _ => figures
                .iter()
                .map(|it| [it.text.clone(), self.standing(it)].join(self.language.label("colon")))
                .collect(),
        };
        let words = format!("data-tip=\"{}\"", escape(&lines.join("\n")));
        let leading = unverified.or(figures.first()).filter(|_| !self.is_in_link);
        let tip = leading.and_then(|figure| self.leading_tip(figure, &words));
        let tip = tip.unwrap_or_else(|| format!("<span {words}></span>"));
        let name = if unverified.is_some() { "mark" } else { "span" };
        let focus = if self.is_in_link { "" } else { " tabindex=\"0\"" };
        format!("<{name}{focus}>{html}{tip}</{name}>")
    }

    fn standing(&self, figure: &Figure) -> String {
        let language = self.language;
        match &figure.standing {
            Standing::Traced(trace) => language.trace(trace, self.report),
            Standing::Unverified(doubt) => {
                [language.label("unverified"), language.label("colon"), &language.doubt(doubt)].concat()
            }
        }
    }

    /// A tip that opens the figure's query, or leads to its source or its picture, if it has any of those.
    fn leading_tip(&mut self, figure: &'a Figure, words: &str) -> Option<String> {
        match &figure.standing {
            Standing::Traced(trace) if self.query(trace.source).is_none() => {
                let link = self.links.get(trace.source)?.first()?;
                Some(format!(
                    "<a href=\"{}\" {words} data-more=\"{}\"></a>",
                    escape(&link.address),
                    escape(&link.words)
                ))
            }
            Standing::Traced(trace) => {
                let (id, more) = (self.own_id("q", trace.source), self.language.label("query"));
                Some(format!("<button type=\"button\" popovertarget=\"{id}\" {words} data-more=\"{more}\"></button>"))
            }
            Standing::Unverified(doubt) => {
                let id = doubt.pictures.iter().find_map(|picture| self.source_picture_id(picture))?;
                let more = LABELS.label(self.language, "see_picture");
                Some(format!("<a href=\"#{id}\" {words} data-more=\"{more}\"></a>"))
            }
        }
    }
}

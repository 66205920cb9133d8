//! Markdown for services that do not read it.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Slack's mrkdwn.
    Slack,
    /// Feishu's text, in which only tags such as `<at>` mean something.
    Plain,
}

pub fn of(markdown: &str, style: Style) -> String {
    let mut writer = Writer { style, text: String::new(), lists: Vec::new(), links: Vec::new(), bold: 0 };
    for (event, range) in
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter()
    {
        let before = &markdown[..range.start];
        let inside = &markdown[range];
        let stars = match event {
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if before.ends_with(char::is_alphanumeric) => {
                "*"
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if before.ends_with(|sign: char| sign.is_ascii_digit()) =>
            {
                "**"
            }
            _ => "",
        };
        // In `2*500ml or 4*250ml` they multiply, and to drop them would change the figures.
        let multiplies =
            !stars.is_empty() && inside.strip_prefix(stars).is_some_and(|rest| rest.starts_with(char::is_numeric));
        writer.add(if multiplies { Event::Text(stars.into()) } else { event });
    }
    let text = writer.text.trim();
    // On the whole, since a tag's signs may come as several events.
    if style == Style::Plain { without_tags(text) } else { text.into() }
}

fn without_tags(text: &str) -> String {
    let opens_tag = |at: usize| text[at + 1..].starts_with(|next: char| next.is_ascii_alphabetic() || next == '/');
    text.char_indices().map(|(at, sign)| if sign == '<' && opens_tag(at) { '＜' } else { sign }).collect()
}

struct Writer {
    style: Style,
    text: String,
    /// Each open list's next number.
    lists: Vec<Option<u64>>,
    /// Each open link's address, and where its words begin.
    links: Vec<(String, usize)>,
    /// Slack cannot nest it.
    bold: usize,
}

impl Writer {
    fn add(&mut self, event: Event) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text += &self.escaped(&text),
            Event::Code(code) => {
                self.mark("`");
                self.text += &self.escaped(&code);
                self.mark("`");
            }
            Event::SoftBreak | Event::HardBreak => self.text.push('\n'),
            Event::Rule => self.text += "———\n\n",
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { .. } | Tag::Strong => {
                self.mark(if self.bold == 0 { "*" } else { "" });
                self.bold += 1;
            }
            Tag::Emphasis => self.mark("_"),
            // Struck-out words must not read as if they stood.
            Tag::Strikethrough => self.text.push('~'),
            Tag::CodeBlock(_) => self.mark("```\n"),
            Tag::BlockQuote(_) => self.text += "> ",
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                self.end_lines(1);
                self.text += &"    ".repeat(self.lists.len().saturating_sub(1));
                let number = self.lists.last_mut().and_then(|next| next.replace((*next)?.saturating_add(1)));
                self.text += &number.map_or("• ".into(), |number| format!("{number}. "));
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push((dest_url.to_string(), self.text.len()))
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(_) | TagEnd::Strong => {
                self.bold = self.bold.saturating_sub(1);
                self.mark(if self.bold == 0 { "*" } else { "" });
                self.end_lines(usize::from(tag != TagEnd::Strong));
            }
            TagEnd::Emphasis => self.mark("_"),
            TagEnd::Strikethrough => self.text.push('~'),
            TagEnd::CodeBlock => {
                self.mark("```");
                self.end_lines(2);
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.end_lines(if self.lists.is_empty() { 2 } else { 1 });
            }
            TagEnd::Paragraph | TagEnd::Table | TagEnd::HtmlBlock => self.end_lines(2),
            TagEnd::TableCell => self.text += " | ",
            TagEnd::TableHead | TagEnd::TableRow => {
                self.text.truncate(self.text.trim_end_matches(" | ").len());
                self.end_lines(1);
            }
            TagEnd::Link | TagEnd::Image => self.end_link(),
            _ => {}
        }
    }

    fn end_link(&mut self) {
        let Some((address, start)) = self.links.pop() else { return };
        let is_safe =
            ["http://", "https://", "mailto:"].iter().any(|scheme| address.to_lowercase().starts_with(scheme));
        if address.is_empty() || !self.links.is_empty() {
            return;
        }
        let words = self.text.split_off(start);
        let address = self.escaped(&address);
        self.text += &match self.style {
            Style::Slack if is_safe => format!("<{}|{words}>", address.replace('|', "%7C")),
            _ if words == address => words,
            _ => format!("{words} ({address})"),
        };
    }

    fn end_lines(&mut self, wanted: usize) {
        let have = self.text.len() - self.text.trim_end_matches('\n').len();
        self.text += &"\n".repeat(wanted.saturating_sub(have));
    }

    fn mark(&mut self, sign: &str) {
        self.text += if self.style == Style::Slack { sign } else { "" };
    }

    fn escaped(&self, text: &str) -> String {
        match self.style {
            Style::Slack => text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
            Style::Plain => text.into(),
        }
    }
}

//! The rules of a page's `<style>` elements.
//!
//! Only a rule with a simple selector is applied. Any other is doubtful: it cannot hide, strike or raise text, but
//! it keeps a weaker rule from doing so.

use std::collections::HashMap;

use cssparser::{Delimiter, ParseError, Parser, Token};

use super::element::Tag;
use super::selector::{Part, Selector};
use super::style::{Declaration, PROPERTIES, Property, Style, Value, declaration};

/// With more rules than these, in all or for one element, the styles count as unknown.
const MAX_RULES: usize = 50_000;
const MAX_RULES_AN_ELEMENT: usize = 500;
const MAX_SELECTORS_A_RULE: usize = 1_000;

#[derive(Default)]
pub struct Stylesheet {
    /// By the last part of their selectors.
    rules: HashMap<Option<Part>, Vec<Rule>>,
    count: usize,
    /// Whether the page also has styles from elsewhere.
    pub is_partial: bool,
}

/// One selector with one declaration.
struct Rule {
    selector: Selector,
    declaration: Declaration,
    rank: Rank,
}

/// The declaration with the highest rank wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank {
    is_important: bool,
    is_inline: bool,
    specificity: [u8; 3],
    order: usize,
}

type Parsed<T> = Result<T, ParseError<()>>;

impl Stylesheet {
    /// `is_conditional` says that it is only for some media.
    pub fn add(&mut self, css: &str, is_conditional: bool) {
        self.read_block(&mut Parser::new(css), &[], is_conditional);
    }

    /// Reads rules, and declarations for `selectors`. `cssparser` limits how deep blocks are nested.
    fn read_block(&mut self, input: &mut Parser, selectors: &[Selector], is_conditional: bool) {
        while self.count <= MAX_RULES {
            let start = input.state();
            let Ok(first) = input.next().cloned() else { return };
            if matches!(first, Token::CDO | Token::CDC | Token::Semicolon) {
                continue;
            }
            input.reset(&start);
            let ends = Delimiter::Semicolon | Delimiter::CurlyBracketBlock;
            let _: Parsed<()> = input.parse_until_before(ends, |_| Ok(()));
            let head = input.slice_from(start.position());
            let has_block = matches!(input.next(), Ok(Token::CurlyBracketBlock));
            match first {
                Token::AtKeyword(name) if !has_block => self.is_partial |= name.eq_ignore_ascii_case("import"),
                Token::AtKeyword(_) => self.read_inner_block(input, selectors, true),
                _ if has_block => {
                    self.read_inner_block(input, &selector_list(head), is_conditional || !selectors.is_empty());
                }
                Token::Ident(name) => self.declare(selectors, &name, head, is_conditional),
                _ => {}
            }
        }
    }

    fn read_inner_block(&mut self, input: &mut Parser, selectors: &[Selector], is_conditional: bool) {
        let _: Parsed<()> = input.parse_nested_block(|block| {
            self.read_block(block, selectors, is_conditional);
            Ok(())
        });
    }

    /// `source` is the whole declaration.
    fn declare(&mut self, selectors: &[Selector], name: &str, source: &str, is_conditional: bool) {
        let value = source.rsplit_once(':').map_or("", |(_, value)| value);
        let value = value.split("/*").next().unwrap_or_default();
        let Some((declaration, is_important)) = declaration(name, value) else { return };
        for selector in selectors {
            self.count += 1;
            let rank = Rank { is_important, is_inline: false, specificity: selector.specificity, order: self.count };
            let selector = Selector { is_doubtful: selector.is_doubtful || is_conditional, ..selector.clone() };
            let rules = self.rules.entry(selector.parts.last().cloned()).or_default();
            // Frameworks repeat a declaration for many contexts, which look alike here.
            let is_same = |rule: &&mut Rule| {
                (rule.declaration, rule.selector.is_doubtful) == (declaration, selector.is_doubtful)
                    && rule.selector.parts == selector.parts
            };
            match rules.iter_mut().take(MAX_RULES_AN_ELEMENT).find(is_same) {
                Some(same) if rank > same.rank => same.rank = rank,
                Some(_) => {}
                None => rules.push(Rule { selector, declaration, rank }),
            }
        }
    }

    /// The rules that may apply. `None` if there are too many to check.
    fn rules_for(&self, tag: &Tag) -> Option<Vec<&Rule>> {
        if self.rules.is_empty() {
            return Some(Vec::new());
        }
        let classes = tag.classes().map(|class| Part::Class(class.into()));
        let parts = classes.chain(tag.get("id").map(|id| Part::Id(id.into()))).chain([Part::Name(tag.name.into())]);
        let keys = parts.map(Some).chain([None]);
        let rules = keys.filter_map(|key| self.rules.get(&key)).flatten();
        let mut rules: Vec<&Rule> = rules.take(MAX_RULES_AN_ELEMENT + 1).collect();
        if self.count > MAX_RULES || rules.len() > MAX_RULES_AN_ELEMENT {
            return None;
        }
        rules.retain(|rule| rule.selector.matches(tag));
        Some(rules)
    }

    /// The cascade of these rules and the tag's own `style`.
    pub fn style_of(&self, tag: &Tag) -> Style {
        let rules = self.rules_for(tag);
        let mut style = Style { may_be_box: rules.is_none(), ..Style::default() };
        let (doubtful, certain): (Vec<&Rule>, Vec<&Rule>) =
            rules.into_iter().flatten().partition(|rule| rule.selector.is_doubtful);
        let inline = tag.declarations().filter_map(|(name, value)| declaration(name, value)).enumerate();
        let inline = inline.map(|(order, (declaration, is_important))| {
            (declaration, Rank { is_important, is_inline: true, specificity: [0; 3], order })
        });
        let mut ranks: [Option<Rank>; PROPERTIES] = Default::default();
        for ((property, value), rank) in certain.iter().map(|rule| (rule.declaration, rule.rank)).chain(inline) {
            if Some(rank) > ranks[property as usize] {
                ranks[property as usize] = Some(rank);
                style.values[property as usize] = Some(value);
            }
        }
        for Rule { declaration: (property, value), rank, .. } in doubtful {
            let place = *property as usize;
            if Some(*rank) < ranks[place] || style.is(*property, *value) {
                continue;
            }
            let changes_text =
                |value: &mut Value| matches!(value, Value::Hidden | Value::Struck | Value::Raised | Value::Lowered);
            style.may_be_box |= style.values[place].take_if(changes_text).is_some();
            style.may_be_box |= !matches!(value, Value::Inline | Value::Other);
            style.may_be_container |= matches!(value, Value::Container | Value::InlineContainer);
        }
        let hiding = [Property::Display, Property::Visibility].into_iter();
        let mut hiding = hiding.filter(|property| style.is(*property, Value::Hidden)).peekable();
        style.is_hidden_by_rule = hiding.peek().is_some()
            && hiding.all(|property| ranks[property as usize].is_some_and(|rank| !rank.is_inline));
        style
    }
}

fn selector_list(source: &str) -> Vec<Selector> {
    let mut input = Parser::new(source);
    let mut selectors = Vec::new();
    while !input.is_exhausted() && selectors.len() < MAX_SELECTORS_A_RULE {
        let selector: Parsed<_> = input.parse_until_after(Delimiter::Comma, |input| Ok(Selector::parse(input)));
        selectors.extend(selector.ok().flatten());
    }
    selectors
}

//! The markers of a list's items.

use super::element::Role;
use super::tree::{Id, Tree};

pub struct List<'a> {
    /// `None` for bullets.
    next: Option<i32>,
    step: i32,
    /// The attribute `type`.
    style: &'a str,
}

impl<'a> List<'a> {
    pub fn of(tree: &'a Tree, list: Id) -> Self {
        let start = tree.details(list).number;
        let (next, step) = match tree.role(list) {
            Some(Role::Numbers { is_reversed: false }) => (start.or(Some(1)), 1),
            Some(Role::Numbers { is_reversed: true }) => {
                (start.or(Some(tree.shown(list, Role::Item).count() as i32)), -1)
            }
            _ => (None, 0),
        };
        Self { next, step, style: tree.text(list) }
    }

    /// The next item's marker. `value` is the number that the item states for itself.
    pub fn marker(&mut self, value: Option<i32>) -> String {
        let Some(next) = self.next else { return "- ".into() };
        let number = value.unwrap_or(next);
        self.next = Some(number.saturating_add(self.step));
        let shown = match (self.style, number) {
            ("a" | "A", 1..) => letters(number),
            ("i" | "I", 1..4_000) => roman(number),
            _ => number.to_string(),
        };
        format!("{}. ", if matches!(self.style, "A" | "I") { shown.to_uppercase() } else { shown })
    }
}

/// After z comes aa.
fn letters(number: i32) -> String {
    let before = if number > 26 { letters((number - 1) / 26) } else { String::new() };
    format!("{before}{}", char::from(b'a' + ((number - 1) % 26) as u8))
}

fn roman(mut number: i32) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut text = String::new();
    for (value, sign) in values.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' ')) {
        text += &sign.repeat((number / value) as usize);
        number %= value;
    }
    text
}

//! Whether two goals differ only in their particulars, and what the plan of the one then is for the other.

mod particulars;
mod tokens;

use std::ops::Range;

use guildhall_protocol::Plan;
use guildhall_protocol::text::is_unspaced;
use guildhall_text::diff::{self, Edit};
use particulars::{Side, UNITS, is_particular};
use tokens::{Kind, Token, is_among};

const ORDINALS: &str = "first second third fourth 一";

pub struct Swaps<'a> {
    /// The old goal.
    goal: Vec<Token<'a>>,
    /// Runs of its tokens, each with what the new goal has there.
    swaps: Vec<(Range<usize>, &'a str)>,
}

fn keys<'a>(tokens: &'a [Token]) -> Vec<&'a str> {
    tokens.iter().map(|token| token.key.as_str()).collect()
}

/// The runs that differ. A Chinese letter that two names happen to share does not split them.
fn differences(old: &[Token], new: &[Token]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut runs: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    let is_letter = |token: &Token| token.kind == Kind::Word && token.text.contains(is_unspaced);
    for Edit { old: left, new: right } in diff::edits(&keys(old), &keys(new)) {
        match runs.last_mut() {
            Some(last)
                if left.start <= last.0.end + 1
                    && old[last.0.start..left.end].iter().all(is_letter)
                    && new[last.1.start..right.end].iter().all(is_letter)
                    || left.start == last.0.end =>
            {
                last.0.end = left.end;
                last.1.end = right.end;
            }
            _ => runs.push((left, right)),
        }
    }
    // 华东 and 华南 differ in one letter, as 南京 and 北京 do.
    let is_place =
        |tokens: Option<&[Token]>| tokens.is_some_and(|tokens| particulars::is_place_in_china(&keys(tokens).concat()));
    for (left, right) in &mut runs {
        let mut wider = [(1, 0), (0, 1)]
            .into_iter()
            .map(|(before, after)| [&*left, &*right].map(|run| run.start.saturating_sub(before)..run.end + after));
        if let Some([one, other]) =
            wider.find(|[one, other]| is_place(old.get(one.clone())) && is_place(new.get(other.clone())))
        {
            *left = one;
            *right = other;
        }
    }
    runs
}

impl<'a> Swaps<'a> {
    pub fn between(old: &'a str, new: &'a str) -> Option<Self> {
        let goal = tokens::of(old);
        let other = tokens::of(new);
        let runs = differences(&goal, &other);
        let words = runs.iter().flat_map(|(left, right)| goal[left.clone()].iter().chain(&other[right.clone()]));
        let names: Vec<String> =
            words.filter(|token| token.kind == Kind::Word).map(|token| token.key.clone()).collect();
        let swap = |left: Range<usize>, right: Range<usize>| {
            let before = Side { text: old, tokens: &goal, run: left.clone() };
            let after = Side { text: new, tokens: &other, run: right.clone() };
            let is_one = !left.is_empty() && !right.is_empty() && is_particular(&before, &after, &names);
            is_one.then(|| (left, &new[other[right.start].at.start..other[right.end - 1].at.end]))
        };
        let mut swaps = Vec::new();
        for (mut left, mut right) in runs {
            // Particulars may stand side by side, as in "3 March" or "Leeds Q1".
            while left.len() > 1
                && right.len() > 1
                && goal[left.end - 1].kind != Kind::Word
                && other[right.end - 1].kind != Kind::Word
            {
                swaps.push(swap(left.end - 1..left.end, right.end - 1..right.end)?);
                left.end -= 1;
                right.end -= 1;
            }
            while left.len() > 1
                && right.len() > 1
                && goal[left.start].kind != Kind::Word
                && other[right.start].kind != Kind::Word
            {
                swaps.push(swap(left.start..left.start + 1, right.start..right.start + 1)?);
                left.start += 1;
                right.start += 1;
            }
            swaps.push(swap(left, right)?);
        }
        // "From Leeds to York" and "from York to Leeds" go different ways.
        let old_text = |run: &Range<usize>| &old[goal[run.start].at.start..goal[run.end - 1].at.end];
        let names = || swaps.iter().filter(|(run, _)| matches!(goal[run.start].kind, Kind::Word | Kind::File));
        let is_reversed = names().any(|(_, now)| names().any(|(run, _)| old_text(run).eq_ignore_ascii_case(now)));
        (!is_reversed && !goal.is_empty()).then_some(Self { goal, swaps })
    }

    /// `None` if anything in the plan may still belong to the old particulars.
    pub fn applied_to(&self, plan: &Plan) -> Option<Plan> {
        let texts = plan.subtasks.iter().flat_map(|subtask| [&subtask.description, &subtask.expected_output]);
        let texts: Vec<_> = texts.map(|text| tokens::of(text)).collect();
        if !self.swaps.iter().all(|(run, _)| self.is_spelled_out(run, &texts)) {
            return None;
        }
        // A pattern is no sentence, so it could name the other goal's files.
        if !self.swaps.is_empty() && plan.subtasks.iter().any(|subtask| subtask.for_each_file.is_some()) {
            return None;
        }
        let mut plan = plan.clone();
        let ids: Vec<String> = plan.subtasks.iter().map(|subtask| subtask.id.clone()).collect();
        for subtask in &mut plan.subtasks {
            subtask.description = self.reworded(&subtask.description, &ids)?.into();
            subtask.expected_output = self.reworded(&subtask.expected_output, &ids)?.into();
            // Agents see the ids too.
            let named = subtask.depends_on.iter_mut().chain(&mut subtask.for_each).chain([&mut subtask.id]);
            for id in named.filter(|id| self.is_named_after_one(id)) {
                *id = format!("part_{}", ids.iter().position(|own| own == id)? + 1);
            }
        }
        Some(plan)
    }

    /// A Planner that puts a particular into other words, or a "name" into small letters, has planned for its meaning.
    fn is_spelled_out(&self, run: &Range<usize>, texts: &[Vec<Token>]) -> bool {
        let is_it = |(one, other): (&Token, &Token)| {
            one.key == other.key
                && (one.kind != Kind::Word
                    || !one.text.starts_with(char::is_uppercase)
                    || other.text.starts_with(char::is_uppercase))
        };
        texts.iter().any(|own| own.windows(run.len()).any(|own| self.goal[run.clone()].iter().zip(own).all(is_it)))
    }

    fn is_named_after_one(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let swapped = self.swaps.iter().flat_map(|(run, _)| &self.goal[run.clone()]);
        swapped
            .map(|token| if token.kind == Kind::Month { &token.key[..3] } else { &token.key })
            .any(|key| name.contains(key))
    }

    fn reworded(&self, text: &str, ids: &[String]) -> Option<String> {
        let tokens = tokens::of(text);
        let mut reworded = String::new();
        let mut copied = 0;
        let mut place = 0;
        let own = keys(&tokens);
        while let Some(token) = tokens.get(place) {
            let starts_here =
                |(run, _): &&(Range<usize>, &str)| own[place..].starts_with(&keys(&self.goal[run.clone()]));
            let Some((run, _)) = self.swaps.iter().filter(starts_here).max_by_key(|(run, _)| run.len()) else {
                place += 1;
                if self.may_be_stale(token, tokens.get(place), ids) {
                    return None;
                }
                continue;
            };
            let end = place + run.len();
            if let Some(new) = self.meant_by(&tokens, place..end)? {
                reworded = reworded + &text[copied..token.at.start] + new;
                copied = tokens[end - 1].at.end;
            }
            place = end;
        }
        Some(reworded + &text[copied..])
    }

    /// What stands for this run in the new goal, if anything else. Its neighbours tell "week 3" from "top 3".
    fn meant_by(&self, tokens: &[Token], run: Range<usize>) -> Option<Option<&'a str>> {
        let own = keys(tokens);
        let goal = keys(&self.goal);
        let places = (0..goal.len()).filter(|place| goal[*place..].starts_with(&own[run.clone()]));
        let scored = places.map(|place| {
            let is_led_alike = place > 0 && run.start > 0 && goal[place - 1] == own[run.start - 1];
            let is_followed_alike = own.get(run.end).is_some_and(|next| goal.get(place + run.len()) == Some(next));
            let new =
                self.swaps.iter().find(|(swapped, _)| *swapped == (place..place + run.len())).map(|(_, new)| *new);
            (u8::from(is_led_alike) + u8::from(is_followed_alike), new)
        });
        let scored: Vec<_> = scored.collect();
        let (best, new) = *scored.iter().max()?;
        let first = &tokens[run.start];
        let is_common = match first.kind {
            Kind::Number => first.key.chars().count() < 4,
            Kind::Word | Kind::Month => {
                run.len() == 1 && !first.text.starts_with(char::is_uppercase) && !first.key.ends_with("day")
            }
            _ => false,
        };
        let is_clear = scored.iter().all(|(score, other)| *score < best || *other == new);
        (is_clear && (best > 0 || !is_common)).then_some(new)
    }

    /// A date or an id that the Planner has worked out, a file that it has chosen by a particular, or a part of a name.
    fn may_be_stale(&self, token: &Token, next: Option<&Token>, ids: &[String]) -> bool {
        let swapped = || self.swaps.iter().flat_map(|(run, _)| &self.goal[run.clone()]);
        let is_kept = |(place, own): (usize, &Token)| {
            own.key == token.key && self.swaps.iter().all(|(run, _)| !run.contains(&place))
        };
        if self.goal.iter().enumerate().any(is_kept) {
            return false;
        }
        let has_new_numbers = swapped().any(|own| own.kind != Kind::Word);
        let is_a_step = ids.iter().any(|id| id.eq_ignore_ascii_case(token.text));
        match token.kind {
            _ if is_a_step && token.kind != Kind::Number => self.is_named_after_one(token.text),
            Kind::Code | Kind::Weekday => true,
            Kind::Month => token.text != "may",
            _ if is_among(&token.key, ORDINALS) => {
                has_new_numbers && next.is_some_and(|next| is_among(&next.key, UNITS))
            }
            Kind::Number if token.key.starts_with(|sign: char| sign.is_ascii_digit()) => {
                !self.swaps.is_empty() || token.key.len() == 4
            }
            Kind::Number => has_new_numbers,
            Kind::File => {
                token.key.contains(|sign: char| sign.is_ascii_digit())
                    || token.key.split(['_', '-', '.', '/']).any(|part| tokens::month(part).is_some())
                    || self.is_named_after_one(&token.key)
            }
            Kind::Word if token.key.contains('_') => self.is_named_after_one(&token.key),
            Kind::Word => swapped().any(|own| own.key == token.key && own.text.starts_with(char::is_uppercase)),
        }
    }
}

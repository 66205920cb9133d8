use num_rational::BigRational as Number;

use super::maths::{self, bounded, divide, whole};

const MAX_CHARS: usize = 10_000;
const MAX_DEPTH: usize = 100;

pub fn evaluate(expression: &str) -> Result<Number, String> {
    if expression.len() > MAX_CHARS {
        return Err(format!("it is longer than {MAX_CHARS} characters; add up tables with sql_query"));
    }
    let plain = expression.replace("**", "^").replace(['×', '·'], "*").replace('÷', "/").replace(['−', '–'], "-");
    let plain = plain.replace(['$', '€', '£', '¥'], "").replace(['[', '（'], "(").replace([']', '）'], ")");
    let mut parser = Parser { rest: &plain, depth: 0, is_in_list: false };
    let value = parser.sum()?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    /// A comma here may part a function's arguments.
    is_in_list: bool,
}

impl<'a> Parser<'a> {
    fn take(&mut self, sign: char) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, is_part: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|sign| !is_part(sign)).unwrap_or(self.rest.len()));
        taken
    }

    fn unexpected(&self) -> String {
        match self.rest.trim() {
            "" => "it ends too soon; a number or a closing bracket is missing".into(),
            rest => {
                format!("`{rest:.20}` is not understood; use only numbers such as 1234.5, + - * / ^ % and brackets")
            }
        }
    }

    fn sum(&mut self) -> Result<Number, String> {
        let mut value = self.product()?;
        while let Some(sign) = ['+', '-'].into_iter().find(|sign| self.take(*sign)) {
            let start = self.rest;
            let term = self.product()?;
            // Pocket calculators make 220 of 200 + 10%, and spreadsheets 200.1.
            let written = start[..start.len() - self.rest.len()].trim();
            if written.strip_suffix('%').is_some_and(|number| maths::literal(number.trim()).is_ok()) && value > whole(1)
            {
                return Err(format!(
                    "`{sign} {written}` is ambiguous; write `x * (1 {sign} {written})`, or use a decimal"
                ));
            }
            value = bounded(if sign == '+' { value + term } else { value - term })?;
        }
        Ok(value)
    }

    fn product(&mut self) -> Result<Number, String> {
        let mut value = self.signed()?;
        while let Some(sign) = ['*', '/', '%'].into_iter().find(|sign| self.take(*sign)) {
            let factor = self.signed()?;
            value = bounded(match sign {
                '*' => value * factor,
                '/' => divide(value, factor)?,
                _ => &value - divide(value.clone(), factor.clone())?.floor() * factor,
            })?;
        }
        Ok(value)
    }

    /// Every recursion passes through here.
    fn signed(&mut self) -> Result<Number, String> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
        let value = match ['+', '-'].into_iter().find(|sign| self.take(*sign)) {
            Some('-') => -self.signed()?,
            Some(_) => self.signed()?,
            None => self.power()?,
        };
        self.depth -= 1;
        Ok(value)
    }

    fn power(&mut self) -> Result<Number, String> {
        let mut base = self.operand()?;
        // Before another operand, the sign means the remainder.
        if let Some(after) = self.rest.trim_start().strip_prefix('%')
            && !after.trim_start().starts_with(|next: char| next.is_alphanumeric() || next == '(')
        {
            let signed = after.trim_start().strip_prefix(['-', '+']);
            if self.rest.starts_with(' ') && signed.is_some_and(|rest| !rest.starts_with(' ')) {
                return Err("`%` before a sign is ambiguous; write `5 % (-2)` for a remainder, or `5% - 2`".into());
            }
            base /= whole(100);
            self.rest = after;
        }
        if self.take('^') { maths::power(base, self.signed()?) } else { Ok(base) }
    }

    fn operand(&mut self) -> Result<Number, String> {
        self.rest = self.rest.trim_start();
        if self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return self.number();
        }
        let start = self.rest;
        let name = self.take_while(char::is_alphanumeric).to_lowercase();
        if !self.take('(') {
            self.rest = start;
            return Err(self.unexpected());
        }
        // Models write lists as sum([1, 2]).
        let is_list = self.rest.trim_start().starts_with('(') && self.is_bracketed_list();
        let is_wrapped = !name.is_empty() && is_list && self.take('(');
        let was_in_list = std::mem::replace(&mut self.is_in_list, !name.is_empty());
        let mut arguments = vec![self.sum()?];
        while self.is_in_list && self.take(',') {
            arguments.push(self.sum()?);
        }
        self.is_in_list = was_in_list;
        if !self.take(')') || (is_wrapped && !self.take(')')) {
            return Err(self.unexpected());
        }
        if name.is_empty() { Ok(arguments.swap_remove(0)) } else { maths::function(&name, &arguments) }
    }

    fn is_bracketed_list(&self) -> bool {
        let inside = self.rest.trim_start()[1..].split_once(')');
        inside.is_some_and(|(list, after)| !list.contains('(') && after.trim_start().starts_with(')'))
    }

    fn number(&mut self) -> Result<Number, String> {
        let is_digit = |sign: char| sign.is_ascii_digit();
        let mut text = self.take_while(is_digit).to_owned();
        let may_group = (1..=3).contains(&text.len()) && !text.starts_with('0');
        while let Some(after) = self.rest.strip_prefix(',')
            && may_group
            && after.chars().take_while(|sign| is_digit(*sign)).count() == 3
        {
            if self.is_in_list {
                let both = format!("{text},{}", &after[..3]);
                return Err(format!("`{both}` could be one number or two; drop the comma, or put a space after it"));
            }
            text += &after[..3];
            self.rest = &after[3..];
        }
        text += self.take_while(|sign| is_digit(sign) || sign == '.');
        if let Some(after) = self.rest.strip_prefix(['e', 'E'])
            && let digits = after.strip_prefix(['+', '-']).unwrap_or(after)
            && digits.starts_with(is_digit)
        {
            text += &self.rest[..self.rest.len() - digits.len()];
            self.rest = digits;
            text += self.take_while(is_digit);
        }
        maths::literal(&text)
    }
}

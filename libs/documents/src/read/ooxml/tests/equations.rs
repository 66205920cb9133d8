use proptest::prelude::*;

use super::*;
use crate::tests::seeded;

fn typed(text: &str) -> String {
    format!("<m:r><m:t>{text}</m:t></m:r>")
}

/// A structure such as `f`. An argument that is no XML is typed text.
fn structure(name: &str, properties: &str, arguments: &[(&str, &str)]) -> String {
    let argument = |(name, content): &(&str, &str)| {
        let content = if content.starts_with('<') { (*content).into() } else { typed(content) };
        format!("<m:{name}>{content}</m:{name}>")
    };
    let arguments: String = arguments.iter().map(argument).collect();
    format!("<m:{name}><m:{name}Pr>{properties}</m:{name}Pr>{arguments}</m:{name}>")
}

fn fraction(above: &str, below: &str) -> String {
    structure("f", "", &[("num", above), ("den", below)])
}

fn power(base: &str, exponent: &str) -> String {
    structure("sSup", "", &[("e", base), ("sup", exponent)])
}

fn equation(pieces: &[&str]) -> String {
    format!("<m:oMath>{}</m:oMath>", pieces.concat())
}

#[track_caller]
fn check(pieces: &[&str], expected: &str) {
    assert_eq!(line(&[&equation(pieces)]), expected);
}

#[test]
fn fractions_and_powers_keep_their_grouping() {
    check(&[&fraction("3", "4")], "3/4");
    check(&[&fraction("a+b", "2c"), &typed("+1")], "(a+b)/(2c)+1");
    check(&[&fraction(&fraction("1", "2"), "3")], "(1/2)/3");
    check(&[&fraction("(a)+(b)", "(c)")], "((a)+(b))/(c)");
    check(&[&typed("6÷"), &fraction("1", "2")], "6÷(1/2)");
    check(&[&fraction("1", "2"), &typed("x")], "(1/2)x");
    check(&[&power(&fraction("x", "v"), "2")], "(x/v)^2");
    check(&[&power("10", "n+1")], "10^(n+1)");
    check(&[&power("10", "2"), &typed("5")], "(10^2)5");
    check(&[&power("𝑎", "2"), &typed("𝑏")], "a^2 b");
}

#[test]
fn a_mixed_number_stays_the_same_number() {
    let half = fraction("1", "2");
    check(&[&typed("2"), &half], "2 1/2");
    check(&[&typed("2 "), &half, &typed("%")], "2 1/2%");
    check(&[&power("x", "2"), &half], "(x^2)(1/2)");
    assert_eq!(line(&[&run("2"), &equation(&[&half]), &run("5 times")]), "2 1/2 5 times");
}

#[test]
fn roots_sums_brackets_and_matrices_are_spelled_out() {
    check(&[&structure("rad", "<m:degHide/>", &[("deg", ""), ("e", "x+1")])], "√(x+1)");
    check(&[&structure("rad", "", &[("deg", "3"), ("e", "8")])], "(8)^(1/3)");
    check(&[&structure("nary", "<m:chr m:val='∑'/>", &[("sub", "i=1"), ("sup", "n"), ("e", "2i")])], "∑_(i=1)^n (2i)");
    check(&[&structure("nary", "<m:supHide/>", &[("sub", "C"), ("sup", "9"), ("e", "x")])], "∫_C x");
    check(&[&structure("d", "<m:begChr m:val='['/><m:sepChr m:val=';'/>", &[("e", "1"), ("e", "2")])], "[1;2)");
    check(&[&structure("func", "", &[("fName", "log"), ("e", "2x")])], "log(2x)");
    check(&[&typed("0."), &structure("bar", "<m:pos m:val='top'/>", &[("e", "3")])], "0.overline(3)");
    let row = |one, other| format!("<m:e>{}</m:e><m:e>{}</m:e>", typed(one), typed(other));
    check(&[&structure("m", "", &[("mr", &row("1", "2")), ("mr", &row("3", "4"))])], "matrix(1, 2; 3, 4)");
    check(&[&structure("eqArr", "", &[("e", "x&amp;=1"), ("e", "2y&amp;=3")])], "x=1; 2y=3");
}

#[test]
fn deleted_and_invisible_parts_of_an_equation_are_left_out() {
    let deleted = format!("<w:del>{}</w:del>", typed("9"));
    let deleted_fraction = structure("f", "<m:ctrlPr><w:del/></m:ctrlPr>", &[("num", &deleted), ("den", &deleted)]);
    let phantom = structure("phant", "<m:show m:val='0'/>", &[("e", "00")]);
    check(&[&typed("1"), &deleted, &deleted_fraction, &phantom], "1");
}

#[test]
fn equations_on_lines_of_their_own_stay_apart() {
    let lines = format!("<m:oMathPara>{}{}</m:oMathPara>", equation(&[&typed("x=1")]), equation(&[&typed("2y=3")]));
    assert_eq!(line(&[&run("So"), &lines]), "So\nx=1\n2y=3");
}

/// Sums, fractions and squares, each with its XML and its value.
fn expression() -> impl Strategy<Value = (String, f64)> {
    let number = (1..30_u8).prop_map(|number| (typed(&number.to_string()), f64::from(number)));
    number.prop_recursive(4, 16, 2, |inner| {
        (inner.clone(), inner, 0..3).prop_map(|((left, a), (right, b), operation)| match operation {
            0 => (format!("{left}{}{right}", typed("+")), a + b),
            1 => (fraction(&left, &right), a / b),
            _ => (power(&fraction(&left, &right), "2"), (a / b).powi(2)),
        })
    })
}

/// Takes from `text` the longest start whose operators are all among `operators`, the loosest first.
fn evaluate(text: &mut &str, operators: &[char]) -> f64 {
    let Some((operator, tighter)) = operators.split_first() else {
        if let Some(rest) = text.strip_prefix('(') {
            *text = rest;
            let value = evaluate(text, &['+', '/', '^']);
            *text = text.strip_prefix(')').unwrap();
            return value;
        }
        let (number, rest) = text.split_at(text.find(|sign: char| !sign.is_ascii_digit()).unwrap_or(text.len()));
        *text = rest;
        return number.parse().unwrap();
    };
    let mut value = evaluate(text, tighter);
    while let Some(rest) = text.strip_prefix(*operator) {
        *text = rest;
        let operand = evaluate(text, tighter);
        value = match operator {
            '+' => value + operand,
            '/' => value / operand,
            _ => value.powf(operand),
        };
    }
    value
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_line_has_the_value_of_the_equation((xml, value) in expression()) {
        let text = line(&[&equation(&[&xml])]);
        let mut rest = text.as_str();
        let read = evaluate(&mut rest, &['+', '/', '^']);
        prop_assert!(rest.is_empty() && (read / value - 1.0).abs() < 1e-9, "{text} is not {value}");
    }
}

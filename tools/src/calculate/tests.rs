use super::answer;

#[test]
fn arithmetic_is_exact() {
    for (expression, value) in [
        ("0.1 + 0.2", "0.3"),
        ("1 / 3 * 3", "1"),
        ("2 / 3", "0.666666666666667"),
        ("2 ^ 100", "1267650600228229401496703205376"),
        ("-2 ** 2 + 2 ^ 3 ^ 2 * 2 ^ -1", "252"),
        ("round(2.675, 2) - round(-0.5)", "3.68"),
        ("$1,250.50 × 12% =", "150.06"),
        ("17 % 5", "2"),
        ("5 % (-2)", "-1"),
        ("5% - 2", "-1.95"),
        ("round(1000 * (1 + 0.05 / 12) ^ 360, 2)", "4467.74"),
        ("sum([1, 2.5]) + max(1, 2) + avg(1, 2) + sqrt(16) + 1.5e3", "1511"),
    ] {
        let out = answer(expression).unwrap();
        assert_eq!(out.trim_end().rsplit_once(" = ").unwrap().1, value, "{expression}");
    }
}

#[test]
fn what_is_faulty_ambiguous_or_endless_is_refused_with_its_cause() {
    for (expression, why) in [
        ("1 / (2 - 2)", "divides by zero"),
        ("(1 + 2", "ends too soon"),
        ("1,5 + 2", "`,5 + 2` is not understood"),
        ("1.2.3", "is not a number"),
        ("max(1,200)", "could be one number or two"),
        ("200 + 10%", "is ambiguous"),
        ("5 % -2", "is ambiguous"),
        ("sqrt(-1)", "no real value"),
        ("sin(1)", "there is no function `sin`"),
        ("9 ^ 9 ^ 9", "more than 600 digits"),
        (&"(".repeat(5000), "nested more than 100 deep"),
        (&"1+".repeat(6000), "longer than 10000 characters"),
    ] {
        let error = answer(expression).unwrap_err().to_string();
        assert!(error.contains(why), "{why:?} is not in: {error}");
    }
}

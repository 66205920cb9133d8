//! Division as in a spreadsheet. SQL's own makes 0 of 1 / 2.

/// It has the precedence of `/`, and a spelling that no query has, so that it can be taken out of a column's name.
const EXACT: &str = " *1.00e0/";
pub const KEEPS_FRACTIONS: &str = "Here / keeps the fraction. For a whole quotient, write floor(a / b).";

pub fn made_exact(sql: &str) -> String {
    let (mut exact, mut done) = (String::new(), 0);
    for at in signs(sql) {
        exact.extend([&sql[done..at], EXACT]);
        done = at + 1;
    }
    exact + &sql[done..]
}

pub fn as_written(column: &str) -> String {
    column.replace(EXACT, "/")
}

/// A query that counts on losing the remainder, as `year / 10 * 10` does, divides by a whole number that it spells out.
pub fn note(sql: &str) -> Option<String> {
    let is_by_whole_number = |at: usize| {
        let divisor = sql[at + 1..].trim_start();
        let rest = divisor.trim_start_matches(|sign: char| sign.is_ascii_digit());
        rest.len() < divisor.len() && !rest.starts_with(['.', 'e', 'E'])
    };
    signs(sql).into_iter().any(is_by_whole_number).then(|| KEEPS_FRACTIONS.into())
}

/// A server's types are not known here, so its queries are left as they are.
#[cfg(feature = "postgres")]
pub fn note_for_postgres(sql: &str) -> Option<String> {
    let note = "PostgreSQL drops the remainder when it divides whole numbers. Write a::numeric / b to keep it.";
    (!signs(sql).is_empty()).then(|| note.into())
}

/// Where `/` stands outside of strings, quoted names and comments.
fn signs(sql: &str) -> Vec<usize> {
    const ENCLOSURES: [(&str, &str); 6] =
        [("'", "'"), ("\"", "\""), ("`", "`"), ("[", "]"), ("--", "\n"), ("/*", "*/")];
    let (mut signs, mut rest) = (Vec::new(), sql);
    while let Some(first) = rest.chars().next() {
        rest = match ENCLOSURES.iter().find_map(|(open, close)| Some((rest.strip_prefix(open)?, close))) {
            Some((inside, close)) => inside.split_once(close).map_or("", |(_, after)| after),
            None => {
                signs.extend((first == '/').then_some(sql.len() - rest.len()));
                &rest[first.len_utf8()..]
            }
        };
    }
    signs
}

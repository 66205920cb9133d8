use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Dialect::{Postgres, Sqlite};
use super::{Dialect, Kind, code_tokens, parameters, tokens};

/// The tokens that the parser sees, with `¦` between them.
fn split(sql: &str, dialect: Dialect) -> String {
    code_tokens(sql, dialect).map(|token| token.text).collect::<Vec<_>>().join("¦")
}

fn names(sql: &str, dialect: Dialect) -> Vec<&str> {
    parameters(sql, dialect).iter().map(|parameter| parameter.name).collect()
}

#[test]
fn the_dialects_agree_on_standard_sql() {
    for (sql, expected) in [
        ("a.b1$ 销售", "a¦.¦b1$¦销售"),
        (r#"'it''s' "a""b" '' 'C:\' x"#, r#"'it''s'¦"a""b"¦''¦'C:\'¦x"#),
        ("a -- it's\nb /* it's */ c /*/ d */ e", "a¦b¦c¦e"),
        ("1 1.5 .5 1. 1e-3 0xFF 1_000 1-2", "1¦1.5¦.5¦1.¦1e-3¦0xFF¦1_000¦1¦-¦2"),
        ("X'0a''b' max'c'", "X'0a'¦'b'¦max¦'c'"),
    ] {
        assert_eq!([split(sql, Sqlite), split(sql, Postgres)], [expected; 2]);
    }
}

#[test]
fn each_dialect_has_quotes_and_comments_of_its_own() {
    for (sql, in_sqlite, in_postgres) in [
        ("[it's] '", "[it's]¦'", "[¦it¦'s] '"),
        ("`a``b`", "`a``b`", "`¦a¦`¦`¦b¦`"),
        (r"E'\'' a", r"E¦'\'' a", r"E'\''¦a"),
        (r"like'\' a", r"like¦'\'¦a", r"like¦'\'¦a"),
        ("e'a' -- b\n '\\'' c", "e¦'a'¦'\\'' c", "e'a' -- b\n '\\''¦c"),
        (r"e'a' '\' c", r"e¦'a'¦'\'¦c", r"e'a'¦'\'¦c"),
        ("$$'$$ a", "$$¦'$$ a", "$$'$$¦a"),
        ("$q$ $$ $r$q$ a$q$", "$q$¦$$¦$r$q$¦a$q$", "$q$ $$ $r$q$¦a$q$"),
        ("/* /* */ a */ b", "a¦*¦/¦b", "b"),
        ("-- a\rb", "", "b"),
        ("a::int", "a¦:¦:int", "a¦::¦int"),
        ("?1 @a $1 :a::b(c)", "?1¦@a¦$1¦:a::b(c)", "?¦1¦@¦a¦$1¦:¦a¦::¦b¦(¦c¦)"),
        (r#"U&"a" b'01'"#, r#"U¦&¦"a"¦b¦'01'"#, r#"U&"a"¦b'01'"#),
        ("1st", "1st", "1¦st"),
    ] {
        assert_eq!([split(sql, Sqlite), split(sql, Postgres)], [in_sqlite, in_postgres]);
    }
}

#[test]
fn a_token_knows_its_kind_and_its_content() {
    for (sql, dialect, kind, content) in [
        ("'it''s'", Sqlite, Kind::String, "it's"),
        (r#"[a""b]"#, Sqlite, Kind::QuotedName, r#"a""b"#),
        ("`a``b`", Sqlite, Kind::QuotedName, "a`b"),
        (r#""a""b""#, Postgres, Kind::QuotedName, r#"a"b"#),
        ("$q$it''s$q$", Postgres, Kind::String, "it''s"),
        ("x'00'", Sqlite, Kind::Blob, "00"),
        ("$1", Postgres, Kind::Placeholder, "$1"),
    ] {
        let found: Vec<_> = tokens(sql, dialect).map(|token| (token.kind, token.unquoted())).collect();
        assert_eq!(found, [(kind, content.to_owned())]);
    }
}

#[test]
fn an_unterminated_token_runs_to_the_end() {
    let flags = |sql, dialect| tokens(sql, dialect).map(|token| token.is_unterminated).collect::<Vec<_>>();
    for sql in ["'a''", "\"a", "[a", "`a", "x'0"] {
        assert_eq!(flags(sql, Sqlite), [true], "{sql}");
    }
    for sql in ["'", r"E'a\'", r"E'\", "$a$ $b$", "/* /* */", "U&\"a"] {
        assert_eq!(flags(sql, Postgres), [true], "{sql}");
    }
    assert_eq!(flags("/* a", Sqlite), [false]);
}

#[test]
fn a_colon_makes_a_parameter_only_in_code() {
    assert_eq!(names("SELECT [:a's], `:b's`, ':c', -:d, :名 -- :e\nLIMIT:f", Sqlite), ["d", "名", "f"]);
    assert_eq!(names(r"SELECT $$:a$$, E'\':b', :c::date, d::int /* /* */ :e */ LIMIT:f", Postgres), ["c", "f"]);
    assert_eq!(names("SELECT a[1:n], a[f(1):n], a[:i], a[:j: :k], ARRAY[1,:l]", Postgres), ["i", "j", "k", "l"]);
}

#[test]
fn the_dialect_is_guessed_from_what_only_postgres_takes() {
    for sql in ["a::numeric", "$$a$$", r"E'\''", "a[1]", "(a)[1]", "ARRAY [1]", "/* /* */ */"] {
        assert_eq!(Dialect::guess(&format!("SELECT {sql} FROM t")), Postgres, "{sql}");
    }
    for sql in ["a", "[a::b], [it's]", "t.[a]", "sum([a])", "'$$', `a`"] {
        assert_eq!(Dialect::guess(&format!("SELECT {sql} FROM t")), Sqlite, "{sql}");
    }
}

/// Text that is dense in the characters that open and close tokens.
fn noise() -> impl Strategy<Value = String> {
    r#"(['"`\[\]$:?@\\*/()eExu&.1 \n\ré-]|:a|--|/\*|\*/|\$\$){0,12}"#
}

/// A column of a SQLite query, which is nearly always well-formed.
fn column() -> impl Strategy<Value = String> {
    (noise(), "[a-dé]", 0..9).prop_map(|(noise, name, form)| match form {
        0 => format!(":{name}"),
        1 => format!("'{}'", noise.replace('\'', "''")),
        2 => format!("1 AS \"{}\"", noise.replace('"', "\"\"")),
        3 => format!("1 AS `{}`", noise.replace('`', "``")),
        4 => format!("1 AS [{}]", noise.replace(']', "")),
        5 => format!("/*{noise}*/:{name}"),
        6 => format!("1--{}\n-:{name}", noise.replace('\n', "")),
        7 => format!("x'0a'||:{name}"),
        _ => format!("'{noise}'"),
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn the_tokens_cover_any_text(parts in prop::collection::vec(noise(), 0..4)) {
        let sql = parts.concat();
        for dialect in [Sqlite, Postgres, Dialect::guess(&sql)] {
            let mut joined = String::new();
            for token in tokens(&sql, dialect) {
                prop_assert_eq!(token.start, joined.len());
                prop_assert!(!token.text.is_empty() && token.unquoted().len() <= token.text.len());
                joined += token.text;
            }
            prop_assert_eq!(&joined, &sql);
            for parameter in parameters(&sql, dialect) {
                prop_assert_eq!(&sql[parameter.range], format!(":{}", parameter.name));
            }
        }
    }

    #[test]
    fn sqlite_finds_the_same_parameters(columns in prop::collection::vec(column(), 1..5)) {
        let sql = format!("SELECT {}", columns.join(", "));
        let connection = rusqlite::Connection::open_in_memory().unwrap();
        let statement = connection.prepare(&sql);
        prop_assume!(statement.is_ok());
        let statement = statement.unwrap();
        let indexes = 1..=statement.parameter_count();
        let expected: Vec<&str> = indexes.filter_map(|index| statement.parameter_name(index)?.strip_prefix(':')).collect();

        let mut found = names(&sql, Sqlite);
        let mut seen = std::collections::BTreeSet::new();
        found.retain(|name| seen.insert(*name));

        prop_assert_eq!(found, expected, "{}", sql);
        prop_assert!(tokens(&sql, Sqlite).all(|token| !token.is_unterminated));
    }

    #[test]
    fn any_text_stays_inside_each_of_postgres_quotes(text in noise()) {
        for quoted in [
            format!("'{}'", text.replace('\'', "''")),
            format!("\"{}\"", text.replace('"', "\"\"")),
            format!("E'{}'", text.replace('\\', r"\\").replace('\'', r"\'")),
            format!("$tag${text}$tag$"),
        ] {
            let sql = format!("{quoted} = :z");
            prop_assert_eq!(split(&sql, Postgres), format!("{quoted}¦=¦:¦z"));
            prop_assert_eq!(names(&sql, Postgres), ["z"]);
        }
    }
}

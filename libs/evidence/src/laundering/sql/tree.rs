//! A query as nested lists of tokens. Clauses are then found by splitting one list at its keywords.

use guildhall_text::sql::{Dialect, Kind, Token, code_tokens};

/// Brackets and `CASE` may nest this deep, which bounds every recursion over the tree.
const MAX_DEPTH: usize = 48;

pub enum Node<'a> {
    Token(Token<'a>),
    Brackets(Vec<Node<'a>>),
    /// What stands between `CASE` and `END`.
    Case(Vec<Node<'a>>),
}

impl<'a> Node<'a> {
    pub fn token(&self) -> Option<&Token<'a>> {
        if let Self::Token(token) = self { Some(token) } else { None }
    }

    pub fn brackets(&self) -> Option<&[Node<'a>]> {
        if let Self::Brackets(inside) = self { Some(inside) } else { None }
    }

    /// Whether the node is this keyword or symbol.
    pub fn is(&self, keyword: &str) -> bool {
        self.token().is_some_and(|token| token.is(keyword))
    }

    pub fn is_any(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| self.is(keyword))
    }

    pub fn is_kind(&self, kind: Kind) -> bool {
        self.token().is_some_and(|token| token.kind == kind)
    }

    /// The node as a name, without its quotes. SQLite takes a string for a name where only a name can stand.
    pub fn name(&self) -> Option<String> {
        let token = self.token()?;
        matches!(token.kind, Kind::Word | Kind::QuotedName | Kind::String).then(|| token.unquoted())
    }
}

/// Returns nothing if the query nests too deeply or its brackets do not match.
pub fn parse(sql: &str) -> Option<Vec<Node<'_>>> {
    // Each list that is still open, and whether a `CASE` opened the list after it.
    let mut outer: Vec<(Vec<Node>, bool)> = Vec::new();
    let mut current: Vec<Node> = Vec::new();
    for token in code_tokens(sql, Dialect::guess(sql)) {
        let is_qualified = current.last().is_some_and(|node| node.is("."));
        let is_in_case = outer.last().is_some_and(|(_, is_case)| *is_case);
        if token.is("[") {
            // The sign stays before its brackets, so that `days[1]` is not read as a call.
            current.push(Node::Token(token.clone()));
        }
        if token.is("(") || token.is("[") || (token.is("case") && !is_qualified) {
            if outer.len() == MAX_DEPTH {
                return None;
            }
            outer.push((std::mem::take(&mut current), token.is("case")));
        } else if token.is(")") || token.is("]") || (token.is("end") && is_in_case && !is_qualified) {
            let (around, is_case) = outer.pop()?;
            let inside = std::mem::replace(&mut current, around);
            current.push(if is_case { Node::Case(inside) } else { Node::Brackets(inside) });
        } else if !token.is(";") {
            current.push(Node::Token(token));
        }
    }
    outer.is_empty().then_some(current)
}

/// The nodes before the first of the `keywords`, or all of them.
pub fn until<'n, 'a>(nodes: &'n [Node<'a>], keywords: &[&str]) -> &'n [Node<'a>] {
    let end = nodes.iter().position(|node| node.is_any(keywords));
    &nodes[..end.unwrap_or(nodes.len())]
}

/// The nodes without any of the `keywords` at their start.
pub fn skip<'n, 'a>(nodes: &'n [Node<'a>], keywords: &[&str]) -> &'n [Node<'a>] {
    let skipped = nodes.iter().take_while(|node| node.is_any(keywords)).count();
    &nodes[skipped..]
}

pub fn split_at_commas<'n, 'a>(nodes: &'n [Node<'a>]) -> impl Iterator<Item = &'n [Node<'a>]> {
    nodes.split(|node| node.is(","))
}

/// Whether the nodes are a query, and no expression or list of tables.
pub fn is_query(nodes: &[Node]) -> bool {
    match nodes {
        [Node::Brackets(first)] => is_query(first),
        [Node::Brackets(first), next, ..] => {
            next.is_any(&["union", "intersect", "except", "order", "limit"]) && is_query(first)
        }
        [first, ..] => first.is_any(&["select", "with", "values"]),
        [] => false,
    }
}

/// Whether this name stands anywhere in the nodes.
pub fn mentions(nodes: &[Node], name: &str) -> bool {
    nodes.iter().any(|node| match node {
        Node::Token(_) => node.name().is_some_and(|other| other.eq_ignore_ascii_case(name)),
        Node::Brackets(inside) | Node::Case(inside) => mentions(inside, name),
    })
}

/// Something that a figure may come from. What an agent merely said is not one.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub(crate) text: &'a str,
    pub(crate) call: Option<Call<'a>>,
    /// The words of a model that `text` answers.
    pub(crate) said: Option<&'a str>,
    pub(crate) changes_something: bool,
    /// The name under which later queries read the result.
    pub(crate) kept_as: Option<&'a str>,
    /// What a failed call answered. Such a source has no `text`.
    pub(crate) error: Option<&'a str>,
    /// For a table that models have filled in: the figures of each column that they had no source for.
    pub(crate) unsourced: Option<&'a [Vec<String>]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Call<'a> {
    pub tool: &'a str,
    pub arguments: &'a str,
}

impl<'a> Source<'a> {
    /// Text that no model wrote: the goal, an input, a brief, today's date, a person's answer, a file.
    pub fn text(text: &'a str) -> Self {
        Self { text, call: None, said: None, changes_something: false, kept_as: None, error: None, unsourced: None }
    }

    /// A person's `text` in reply to what a model `said`, such as a comment on a draft. A figure of `said` that no
    /// earlier source bears out is an echo and does not count, since to quote a figure is not to vouch for it.
    pub fn reply(said: &'a str, text: &'a str) -> Self {
        Self { said: Some(said), ..Self::text(text) }
    }

    /// The result of a call that succeeded, with the JSON arguments that the model gave. A figure that only comes back
    /// from those arguments does not count.
    pub fn tool(name: &'a str, arguments: &'a str, result: &'a str) -> Self {
        Self { call: Some(Call { tool: name, arguments }), ..Self::text(result) }
    }

    /// A call that failed. Only a fetch bears anything out: its status and the address that was asked, in a sentence
    /// that says that it failed.
    pub fn failed(name: &'a str, arguments: &'a str, error: &'a str) -> Self {
        Self { error: Some(error), ..Self::tool(name, arguments, "") }
    }

    /// Says that the result is kept as a table, which later queries read as `results.NAME`. What is invented in it does
    /// not count in their results either. A later source with the same name replaces it.
    pub fn kept_as(self, name: &'a str) -> Self {
        Self { kept_as: Some(name), ..self }
    }

    /// Says that models have filled in the table, with these figures of each column that they had no source for. Those do
    /// not count, and neither does a sum over their column.
    pub fn filled_in(self, unsourced: &'a [Vec<String>]) -> Self {
        Self { unsourced: Some(unsourced), ..self }
    }

    /// Says that the tool may have stored its arguments, so that a later call could read them back.
    pub fn changes_something(self, changes_something: bool) -> Self {
        Self { changes_something, ..self }
    }
}

/// Something that a figure may come from. What an agent merely said is not one.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub(crate) text: &'a str,
    pub(crate) call: Option<Call<'a>>,
    /// The words of a model that `text` answers.
    pub(crate) said: Option<&'a str>,
    pub(crate) changes_something: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Call<'a> {
    pub tool: &'a str,
    pub arguments: &'a str,
}

impl<'a> Source<'a> {
    /// Text that no model wrote: the goal, an input, a brief, today's date, a person's answer, a file.
    pub fn text(text: &'a str) -> Self {
        Self { text, call: None, said: None, changes_something: false }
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

    /// Says that the tool may have stored its arguments, so that a later call could read them back.
    pub fn changes_something(self, changes_something: bool) -> Self {
        Self { changes_something, ..self }
    }
}

/// Why a document cannot be used. The message reads on from "cannot read FILE: ".
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        Self(format!("it is damaged ({cause:.200}); ask for a fresh copy", cause = cause.to_string()))
    }

    pub(crate) fn too_large(what: impl std::fmt::Display) -> Self {
        Self(format!("{what}; ask for it in smaller parts"))
    }

    #[cfg(any(feature = "ooxml", feature = "pdf"))]
    pub(crate) fn encrypted() -> Self {
        Self::new("it is encrypted; ask for a copy without a password")
    }

    #[cfg(not(feature = "ooxml"))]
    pub(crate) fn no_ooxml() -> Self {
        Self::new("this build has no support for Office files; turn on the cargo feature `ooxml` or `office`")
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self(error.to_string())
    }
}

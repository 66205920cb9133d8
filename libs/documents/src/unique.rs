/// The first of `a.txt`, `a (2).txt` and so on that is free.
pub fn unique(stem: &str, extension: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem} ({number}){extension}"));
    std::iter::once(format!("{stem}{extension}")).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

//! What a PDF holds beside its pages.

use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Object};

use super::page::file_name;

/// The nodes of a name tree may form a circle.
const MAX_NODES: usize = 100;
const MAX_NAMED: usize = 10;

pub fn notes(pdf: &Pdf) -> Vec<String> {
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id()).unwrap_or_default();
    let mut notes = Vec::new();
    if catalog.get::<Dict>("AcroForm").is_some_and(|form| form.contains_key("XFA")) {
        let note = "[The PDF has an XFA form, which is not read. If fields or values are missing here, ask for it \
                    printed to PDF from Adobe Reader.]";
        notes.push(note.into());
    }
    let names = attached_files(&catalog);
    if !names.is_empty() {
        let more = if names.len() > MAX_NAMED { " and more" } else { "" };
        let named = names[..names.len().min(MAX_NAMED)].join(", ");
        notes.push(format!("[Files that are attached to the PDF are not read: {named}{more}.]"));
    }
    notes
}

/// The names of the first files, which are more than [`MAX_NAMED`] if there are more.
fn attached_files(catalog: &Dict) -> Vec<String> {
    fn dicts<'a>(node: &Dict<'a>, key: &str) -> impl Iterator<Item = Dict<'a>> + use<'a> {
        node.get::<Array>(key).into_iter().flat_map(|list| list.iter::<Object>()).filter_map(Object::into_dict)
    }
    let mut nodes = Vec::from_iter(catalog.get::<Dict>("Names").and_then(|trees| trees.get::<Dict>("EmbeddedFiles")));
    let mut visited = 0;
    while let Some(node) = nodes.get(visited).cloned() {
        visited += 1;
        nodes.extend(dicts(&node, "Kids").take(MAX_NODES - nodes.len()));
    }
    nodes.iter().flat_map(|node| dicts(node, "Names")).take(MAX_NAMED + 1).map(|file| file_name(&file)).collect()
}

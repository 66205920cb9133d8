//! The plan as a graph: across on a wide screen, and downwards on a narrow one.

use std::collections::{BTreeMap, BTreeSet};

use guildhall::{StepStanding, StepView, TaskId};
use guildhall_protocol::excerpt;
use maud::{Markup, html};

use super::session::Visitor;
use super::words;

const HEIGHT: usize = 54;
const MARGIN: usize = 4;

struct Shape {
    class: &'static str,
    is_across: bool,
    width: usize,
    /// Between layers, and between the steps of one.
    gaps: (usize, usize),
    /// How many narrow letters fit on a line.
    letters: usize,
}

const ACROSS: Shape = Shape { class: "across", is_across: true, width: 172, gaps: (44, 14), letters: 19 };
const DOWN: Shape = Shape { class: "down", is_across: false, width: 95, gaps: (26, 7), letters: 9 };

struct Layers {
    /// Each step's place in `steps`, layer by layer.
    layers: Vec<Vec<usize>>,
    /// Without those that a longer way implies.
    edges: Vec<(usize, usize)>,
}

fn layers(steps: &[StepView]) -> Layers {
    let places: BTreeMap<&str, usize> = steps.iter().map(|step| step.id.as_str()).zip(0..).collect();
    let inputs: Vec<Vec<usize>> = steps
        .iter()
        .map(|step| step.depends_on.iter().filter_map(|id| places.get(id.as_str()).copied()).collect())
        .collect();
    let mut upstream: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    let (mut layers, mut edges) = (Vec::new(), Vec::new());
    loop {
        let is_ready = |step: &usize| {
            !upstream.contains_key(step) && inputs[*step].iter().all(|input| upstream.contains_key(input))
        };
        let layer: Vec<usize> = (0..steps.len()).filter(is_ready).collect();
        if layer.is_empty() {
            return Layers { layers, edges };
        }
        for step in &layer {
            let mut all: BTreeSet<usize> = inputs[*step].iter().flat_map(|input| &upstream[input]).copied().collect();
            edges.extend(inputs[*step].iter().filter(|input| all.insert(**input)).map(|input| (*input, *step)));
            upstream.insert(*step, all);
        }
        layers.push(layer);
    }
}

fn standing(step: &StepView) -> &'static str {
    match step.state {
        StepStanding::Running => "running",
        StepStanding::Waiting => "waiting",
        StepStanding::NeedsHuman => "needs you",
        StepStanding::Done => "done",
        StepStanding::Failed => "failed",
        _ => "to do",
    }
}

pub fn figure(visitor: &Visitor, task: TaskId, steps: &[StepView]) -> Markup {
    let layers = layers(steps);
    html! { div.graph data-live { @for shape in [ACROSS, DOWN] { (drawing(visitor, task, steps, &layers, &shape)) } } }
}

fn drawing(
    visitor: &Visitor,
    task: TaskId,
    steps: &[StepView],
    Layers { layers, edges }: &Layers,
    shape: &Shape,
) -> Markup {
    let turned = |(along, beside): (usize, usize)| if shape.is_across { (along, beside) } else { (beside, along) };
    let (length, breadth) = turned((shape.width, HEIGHT));
    let (stride, pitch) = (length + shape.gaps.0, breadth + shape.gaps.1);
    let widest = layers.iter().map(Vec::len).max().unwrap_or(0);
    let mut corners = BTreeMap::new();
    for (depth, layer) in layers.iter().enumerate() {
        for (place, step) in layer.iter().enumerate() {
            corners
                .insert(*step, (MARGIN + depth * stride, MARGIN + (widest - layer.len()) * pitch / 2 + place * pitch));
        }
    }
    let (width, height) = turned((
        (layers.len() * stride).saturating_sub(shape.gaps.0) + 2 * MARGIN,
        (widest * pitch).saturating_sub(shape.gaps.1) + 2 * MARGIN,
    ));
    let curve = |(from, to): &(usize, usize)| {
        let (from, to) = (corners[from], corners[to]);
        let (start, end) = ((from.0 + length, from.1 + breadth / 2), (to.0, to.1 + breadth / 2));
        let bend = end.0 - shape.gaps.0;
        let points =
            [start, (bend, start.1), (bend + shape.gaps.0 / 2, start.1), (bend + shape.gaps.0 / 2, end.1), end];
        let [a, b, c, d, e] = points.map(turned).map(|(x, y)| format!("{x} {y}"));
        format!("M{a} L{b} C{c} {d} {e}")
    };
    html! {
        svg class=(shape.class) width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } role="group" aria-label="The plan's steps" {
            @for edge in edges { path.edge d=(curve(edge)) {} }
            @for (step, corner) in corners.iter().map(|(step, corner)| (&steps[*step], turned(*corner))) {
                @let query = serde_html_form::to_string([("step", &step.id)]).unwrap_or_default();
                a.node href=(visitor.task_url(task, &format!("/timeline?{query}"))) data-step=(step.id) data-state=(step.state) {
                    title { (step.id) " (" (step.role) "), " (standing(step)) ": " (excerpt(&step.description, 300)) }
                    g transform={ "translate(" (corner.0) " " (corner.1) ")" } {
                        rect width=(shape.width) height=(HEIGHT) rx="9" {}
                        text.name x="12" y="23" { (fitted(&step.id, shape.letters)) }
                        circle cx="16" cy="38" r="4" {}
                        text.note x="25" y="42" {
                            (standing(step))
                            @if shape.is_across { " · " (fitted(&step.role, 10)) }
                            @if step.rounds > 1 && step.state == StepStanding::Done { " ×" (step.rounds) }
                        }
                    }
                }
            }
        }
    }
}

/// SVG does not cut a text to its box. Chinese letters are twice as wide.
fn fitted(text: &str, letters: usize) -> String {
    excerpt(text, if text.chars().any(|letter| letter > '\u{2e80}') { letters / 2 } else { letters })
}

pub fn list(steps: &[StepView]) -> Markup {
    let ordered = layers(steps).layers.into_iter().flatten().map(|step| &steps[step]);
    html! {
        details data-live {
            summary { "What each step does" }
            dl.steps {
                @for step in ordered { dt { (step.id) " " span.muted { (step.role) } } dd { (words::with_code(&step.description)) } }
            }
        }
    }
}

//! The plan as a graph: across if it fits a wide screen, and otherwise downwards.

use std::collections::{BTreeMap, BTreeSet};

use guildhall::{StepStanding, StepView, Task};
use guildhall_protocol::ItemProgress;
use guildhall_protocol::text::excerpt;
use maud::{Markup, html};

use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::words;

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
    /// A wider layer is wrapped, and drawn as one band.
    most_beside: usize,
}

const MOST_LAYERS_ACROSS: usize = 6;
const ACROSS: Shape =
    Shape { class: "wide-screen", is_across: true, width: 172, gaps: (44, 14), letters: 19, most_beside: 6 };
const DOWN: Shape = Shape { is_across: false, gaps: (30, 14), most_beside: 5, ..ACROSS };
const NARROW: Shape =
    Shape { class: "narrow-screen", is_across: false, width: 104, gaps: (26, 7), letters: 11, most_beside: 3 };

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
    let mut layers = Vec::new();
    let mut edges = Vec::new();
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

pub fn figure(visitor: &Visitor, task: &Task, steps: &[StepView]) -> Markup {
    let layers = layers(steps);
    let fits = layers.layers.len() <= MOST_LAYERS_ACROSS
        && layers.layers.iter().all(|layer| layer.len() <= ACROSS.most_beside);
    html! { div.graph data-live { @for shape in [if fits { ACROSS } else { DOWN }, NARROW] { (drawing(visitor, task, steps, &layers, &shape)) } } }
}

fn drawing(
    visitor: &Visitor,
    task: &Task,
    steps: &[StepView],
    Layers { layers, edges }: &Layers,
    shape: &Shape,
) -> Markup {
    let turned = |(along, beside): (usize, usize)| if shape.is_across { (along, beside) } else { (beside, along) };
    let (length, breadth) = turned((shape.width, HEIGHT));
    let pitch = breadth + shape.gaps.1;
    let widest = layers.iter().map(Vec::len).max().unwrap_or(0).min(shape.most_beside);
    let across = (widest * pitch).saturating_sub(shape.gaps.1) + 2 * MARGIN;
    let mut corners = Vec::new();
    let mut bands = Vec::new();
    let mut ports = BTreeMap::new();
    let mut along = MARGIN;
    for layer in layers {
        let start = along;
        for row in layer.chunks(shape.most_beside) {
            for (place, step) in row.iter().enumerate() {
                let beside = MARGIN + (widest - row.len()) * pitch / 2 + place * pitch;
                corners.push((&steps[*step], turned((along, beside))));
                ports.insert(*step, [(along, beside + breadth / 2), (along + length, beside + breadth / 2)]);
            }
            along += length + shape.gaps.1;
        }
        along -= shape.gaps.1;
        if layer.len() > shape.most_beside {
            bands.push((start - MARGIN, along - start + 2 * MARGIN));
            ports.extend(layer.iter().map(|step| (*step, [(start, across / 2), (along, across / 2)])));
        }
        along += shape.gaps.0;
    }
    let (width, height) = turned((along.saturating_sub(shape.gaps.0) + MARGIN, across));
    let edges: BTreeSet<_> = edges.iter().map(|(from, to)| (ports[from][1], ports[to][0])).collect();
    let curve = |(start, end): ((usize, usize), (usize, usize))| {
        let bend = end.0 - shape.gaps.0;
        let points =
            [start, (bend, start.1), (bend + shape.gaps.0 / 2, start.1), (bend + shape.gaps.0 / 2, end.1), end];
        let [a, b, c, d, e] = points.map(turned).map(|(x, y)| format!("{x} {y}"));
        format!("M{a} L{b} C{c} {d} {e}")
    };
    html! {
        svg class=(shape.class) width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } role="group" aria-label=(t!(visitor, "plan")) {
            @for edge in edges { path.edge d=(curve(edge)) {} }
            @for (top, height) in bands { rect.band x="0" y=(top) width=(width) height=(height) rx="12" {} }
            @for (step, corner) in corners {
                @let query = words::query([("step", &step.id)]);
                @let (name, role) = (visitor.name("step", &step.id), visitor.name("role", &step.role));
                @let was_stopped = task.state.has_ended() && step.state == StepStanding::Pending && step.rounds > 0;
                @let standing = if was_stopped { t!(visitor, "standing-stopped") } else { t!(visitor, format!("standing-{}", step.state)) };
                a.node href=(visitor.task_url(task.id, &format!("/timeline?{query}"))) data-step=(step.id) data-state=(step.state) {
                    title { (name) " · " (role) " · " (standing) " · " (excerpt(&visitor.quoted(&step.description), 300)) }
                    g transform={ "translate(" (corner.0) " " (corner.1) ")" } {
                        rect width=(shape.width) height=(HEIGHT) rx="9" {}
                        text.name x="12" y="23" { (fitted(&name, shape.letters)) }
                        circle cx="16" cy="38" r="4" {}
                        text.note x="25" y="42" {
                            @if let Some(items) = step.items {
                                @if shape.width == ACROSS.width { (progress(visitor, items)) } @else { (items.finished) "/" (items.total) }
                            } @else {
                                (standing)
                                @if shape.width == ACROSS.width { " · " (fitted(&role, 10)) }
                                @if step.rounds > 1 && step.state == StepStanding::Done { " ×" (step.rounds) }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// SVG does not cut a text to its box. Ids often differ only at their end, and Chinese letters are twice as wide.
fn fitted(text: &str, letters: usize) -> String {
    let all: Vec<char> = text.chars().collect();
    let room = if all.iter().any(|letter| *letter > '\u{2e80}') { letters / 2 } else { letters };
    if all.len() <= room {
        return text.into();
    }
    all[..room / 3].iter().chain(&['…']).chain(&all[all.len() - (room - 1 - room / 3)..]).collect()
}

pub fn progress(visitor: &Visitor, items: ItemProgress) -> String {
    let finished = t!(visitor, "items-finished", finished = items.finished, total = items.total);
    if items.failed == 0 {
        finished
    } else {
        t!(visitor, "items-with-failed", finished = finished, failed = items.failed)
    }
}

pub fn list(visitor: &Visitor, steps: &[StepView]) -> Markup {
    html! { details data-live { summary { (t!(visitor, "what-steps-do")) } (step_list(visitor, steps)) } }
}

/// In the order in which they can run.
pub fn step_list(visitor: &Visitor, steps: &[StepView]) -> Markup {
    let ordered = layers(steps).layers.into_iter().flatten().map(|step| &steps[step]);
    html! {
        dl.steps {
            @for step in ordered {
                dt {
                    (visitor.name("step", &step.id)) " "
                    span.muted { (visitor.name("role", &step.role)) @if let Some(items) = step.items { " · " (progress(visitor, items)) } }
                }
                dd { (crate::console::prose::with_code(&visitor.quoted(&step.description))) }
            }
        }
    }
}

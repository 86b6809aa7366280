//! Which pixels an effect can account for. The areas are kept tight, so that a second change
//! close by is still left over.

use super::{
    css::{self, Paints},
    pairing::Pair,
    tracing::Effect,
};
use crate::compare::{Area, map::Element};

/// An area of the later picture.
#[derive(Clone, Copy)]
pub struct Reach {
    pub area: Area,
    /// If it lies behind whatever follows this element of the later map, that element.
    pub behind: Option<usize>,
}

fn in_front(areas: impl IntoIterator<Item = Area>) -> Vec<Reach> {
    areas.into_iter().map(|area| Reach { area, behind: None }).collect()
}

fn behind(element: Element, areas: impl IntoIterator<Item = Area>) -> Vec<Reach> {
    areas.into_iter().map(|area| Reach { area, behind: Some(element.index) }).collect()
}

pub fn of_effect(effect: &Effect, canvas: Area) -> Vec<Reach> {
    let (pair, paints) = match *effect {
        Effect::Added { element, .. } => return in_front(element.subtree().flat_map(drawn)),
        Effect::Removed { parent, element } => {
            return in_front(
                element.subtree().flat_map(drawn).map(|area| area.moved(parent.offset())),
            );
        }
        Effect::Restyled { pair, paints, .. } => (pair, paints),
    };
    let is_root = pair.new.lineage().count() <= 2 && matches!(pair.new.tag(), "html" | "body");
    match paints {
        Paints::Nothing if pair.new.is_opaque() || pair.new.is_control() => {
            in_front(both(pair, |side| vec![outer(side)]))
        }
        Paints::Nothing => Vec::new(),
        Paints::Text => in_front(both(pair, lettering)),
        Paints::Background if is_root => behind(pair.new, [canvas]),
        Paints::Background if pair.new.is_opaque() || pair.new.is_pseudo() => {
            in_front(both(pair, |side| vec![outer(side)]))
        }
        Paints::Background => {
            behind(pair.new, both(pair, |side| vec![side.visible_area().grown(1)]))
        }
        Paints::Corners => in_front(both(pair, corners)),
        Paints::Edges => in_front(both(pair, edges)),
        Paints::Box => in_front(both(pair, |side| vec![outer(side)])),
        Paints::Subtree => in_front(both(pair, |side| side.subtree().flat_map(drawn).collect())),
    }
}

/// What can differ, even after its move is allowed for, when an element is moved or resized.
pub fn of_reflow(pair: Pair) -> Vec<Reach> {
    if !pair.is_seen_in_both() {
        return in_front(
            [pair.old, pair.new].into_iter().flat_map(|side| side.subtree().flat_map(drawn)),
        );
    }
    let mut reach =
        in_front(both(pair, |side| if side.is_opaque() { Vec::new() } else { lettering(side) }));
    let (old, new) = (pair.old.visible_area().moved(pair.offset()), pair.new.visible_area());
    // What it gained or lost, and the frame around what it kept.
    let mut areas: Vec<Area> = old.grown(1).without(new).chain(new.grown(1).without(old)).collect();
    if paints_a_box(pair.new) {
        areas.extend(both(pair, edges));
        areas.extend(both(pair, corners));
        if pair.new.has("background-image") || is_see_through(pair.new) {
            areas.push(new);
        }
    }
    reach.extend(behind(pair.new, areas));
    reach
}

/// Whether it draws anything besides text.
pub fn paints_a_box(element: Element) -> bool {
    let properties =
        ["background-color", "background-image", "border-width", "box-shadow", "outline-style"];
    element.is_seen()
        && (element.is_opaque()
            || element.is_control()
            || properties.iter().any(|name| element.has(name)))
}

fn is_see_through(element: Element) -> bool {
    element.has("opacity")
        || element.value("background-color").starts_with("rgba") && element.has("background-color")
}

/// The areas of both sides, the earlier one's brought to where the element is now.
fn both(pair: Pair, areas: impl Fn(Element) -> Vec<Area>) -> Vec<Area> {
    let seen = |side: Element| if side.is_seen() { areas(side) } else { Vec::new() };
    let offset = if pair.is_seen_in_both() { pair.offset() } else { (0, 0) };
    let mut all = seen(pair.new);
    let earlier: Vec<Area> = seen(pair.old).into_iter().map(|area| area.moved(offset)).collect();
    if earlier != all {
        all.extend(earlier);
    }
    all
}

/// How far past its box it draws.
fn overhang(element: Element) -> i32 {
    let outline =
        if element.has("outline-style") { css::longest(element, "outline-width") + 4 } else { 0 };
    css::spread(element, "box-shadow").max(outline) + 2 * css::spread(element, "filter")
}

/// Its box, with its shadows.
pub fn outer(element: Element) -> Area {
    let area = element.visible_area();
    let is_loose = element.is_pseudo() || element.is_control();
    let slack = if is_loose { css::longest(element, "font-size") / 3 } else { 0 };
    if area.is_empty() { area } else { area.grown(overhang(element) + slack + 1) }
}

/// Everything that it draws itself.
fn drawn(element: Element) -> Vec<Area> {
    let mut areas = lettering(element);
    areas.extend(paints_a_box(element).then(|| outer(element)));
    areas
}

/// Where its text colour and font show.
pub fn lettering(element: Element) -> Vec<Area> {
    let size = css::longest(element, "font-size");
    let mut areas = Vec::new();
    if element.is_pseudo() || element.is_control() || matches!(element.tag(), "svg" | "summary") {
        areas.push(outer(element));
    }
    if element.value("display") == "list-item" && element.is_seen() {
        let area = element.visible_area();
        let bottom = area.bottom.min(area.top + 4 * size);
        areas.push(Area { left: area.left - 3 * size, right: area.left + size, bottom, ..area });
    }
    // Italics and accents reach out of a line's box, and an ellipsis follows the last whole word.
    let slack = size / 4 + 1 + css::spread(element, "text-shadow");
    areas.extend(element.text_area().filter(|text| !text.is_empty()).map(|text| text.grown(slack)));
    areas
}

/// Whether its edges may be anywhere in its box.
fn is_shapeless(element: Element) -> bool {
    element.is_pseudo()
        || element.value("display") == "inline" && !element.is_opaque()
        || element.value("border-radius").contains('%')
        || element.lineage().any(|outer| {
            outer.has("transform") && !outer.value("transform").starts_with("matrix(1, 0, 0, 1,")
        })
}

fn edges(element: Element) -> Vec<Area> {
    if is_shapeless(element) {
        return vec![outer(element)];
    }
    let shadow = css::spread(element, "box-shadow");
    let is_filled =
        element.has("background-color") && !element.value("box-shadow").contains("inset");
    let depth = css::longest(element, "border-width") + if is_filled { 0 } else { shadow } + 2;
    let mut areas: Vec<Area> =
        outer(element).without(element.visible_area().grown(-depth)).collect();
    areas.extend(if element.has("border-radius") { corners(element) } else { Vec::new() });
    areas
}

fn corners(element: Element) -> Vec<Area> {
    if is_shapeless(element) {
        return vec![outer(element)];
    }
    let (area, around) = (element.area(), outer(element));
    let radius = css::longest(element, "border-radius").min(area.width()).min(area.height());
    let inner = area.grown(-(radius + overhang(element) + 2));
    [
        Area { right: inner.left, bottom: inner.top, ..around },
        Area { left: inner.right, bottom: inner.top, ..around },
        Area { right: inner.left, top: inner.bottom, ..around },
        Area { left: inner.right, top: inner.bottom, ..around },
    ]
    .map(|corner| corner.overlap(around))
    .to_vec()
}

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
    pub depth: Depth,
}

/// The numbers are those of elements of the later map.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Behind the element's own image, and all that is painted later.
    Under(usize),
    /// Over the element's own image, and behind all that is painted later.
    Over(usize),
    Front,
}

impl Depth {
    pub fn of(self, areas: impl IntoIterator<Item = Area>) -> Vec<Reach> {
        areas.into_iter().map(|area| Reach { area, depth: self }).collect()
    }

    fn over(element: Element) -> Self {
        match element.parent() {
            // One in the flow has only its owner's box to go by, so the owner's images go over it.
            Some(owner) if element.is_pseudo() && !element.has("position") => {
                Self::Over(owner.index)
            }
            _ => Self::Over(element.index),
        }
    }

    /// In front, unless the areas are so loose that an image inside the element may lie in them.
    fn of_ink(element: Element, is_loose: bool) -> Self {
        if is_loose || element.is_pseudo() { Self::over(element) } else { Self::Front }
    }
}

/// Whether it shows pixels that its box and style do not describe.
pub fn hides_what_is_behind(element: Element) -> bool {
    let has_image = element.value("background-image").contains("image(");
    is_embedded(element) || has_image && !element.is_control() && !element.is_pseudo()
}

pub fn is_embedded(element: Element) -> bool {
    element.is_opaque() || element.tag() == "svg"
}

pub fn of_effect(effect: &Effect, canvas: Area) -> Vec<Reach> {
    let (pair, paints) = match *effect {
        Effect::Added { element, .. } => return Depth::Front.of(element.subtree().flat_map(drawn)),
        Effect::Removed { parent, element } => {
            let areas = element.subtree().flat_map(drawn).map(|area| area.moved(parent.offset()));
            // What was in the flow has given its place to whatever followed it.
            let floated = matches!(element.value("position"), "absolute" | "fixed");
            return if floated { Depth::Front } else { Depth::Over(parent.new.index) }.of(areas);
        }
        Effect::Restyled { pair, paints, .. } => (pair, paints),
    };
    let element = pair.new;
    let is_root = matches!(element.tag(), "html" | "body") && element.lineage().count() <= 2;
    let is_shapeless = is_shapeless(pair.old) || is_shapeless(element);
    let whole = || both(pair, |side| vec![outer(side)]);
    let (under, over) = (Depth::Under(element.index), Depth::over(element));
    match paints {
        Paints::Nothing if element.is_control() => over.of(whole()),
        Paints::Nothing => Vec::new(),
        Paints::Text => Depth::of_ink(element, holds_elements(element)).of(both(pair, lettering)),
        Paints::Backdrop if is_root => under.of([canvas]),
        Paints::Background if is_root => over.of([canvas]),
        Paints::Backdrop if !element.is_pseudo() => {
            under.of(both(pair, |side| vec![side.visible_area().grown(1)]))
        }
        Paints::Backdrop | Paints::Background | Paints::Box => over.of(whole()),
        Paints::Corners => Depth::of_ink(element, is_shapeless).of(both(pair, corners)),
        Paints::Edges => Depth::of_ink(element, is_shapeless).of(both(pair, edges)),
        Paints::Subtree => over.of(both(pair, |side| side.subtree().flat_map(drawn).collect())),
    }
}

fn holds_elements(element: Element) -> bool {
    element.children().any(|child| !child.is_pseudo())
}

/// What can differ, even after its move is allowed for, when an element is moved or resized.
pub fn of_reflow(pair: Pair) -> Vec<Reach> {
    let element = pair.new;
    if !pair.is_seen_in_both() {
        let sides = [pair.old, element].into_iter();
        return Depth::Front.of(sides.flat_map(|side| side.subtree().flat_map(drawn)));
    }
    let under =
        if element.is_pseudo() { Depth::over(element) } else { Depth::Under(element.index) };
    let ink =
        if is_embedded(element) { under } else { Depth::of_ink(element, holds_elements(element)) };
    let mut reach = ink.of(both(pair, lettering));
    // What it gained or lost, and the frame around what it kept.
    let (old, new) = (pair.old.visible_area().moved(pair.offset()), element.visible_area());
    reach.extend(under.of(old.grown(1).without(new).chain(new.grown(1).without(old))));
    if paints_a_box(element) {
        reach.extend(under.of(both(pair, edges)));
        if element.has("background-image") || is_see_through(element) {
            reach.extend(under.of([new]));
        }
    }
    reach
}

/// Whether it draws anything besides text.
pub fn paints_a_box(element: Element) -> bool {
    let properties =
        ["background-color", "background-image", "border-width", "box-shadow", "outline-style"];
    element.is_seen()
        && (is_embedded(element)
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
    let slack = if is_loose { css::longest(element, "font-size") / 2 } else { 0 };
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
    let has_glyphs = element.is_pseudo() && !matches!(element.value("content"), "\"\"" | "\" \"");
    if has_glyphs || element.is_control() || matches!(element.tag(), "svg" | "summary") {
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

/// The largest radius of its corners.
pub fn radius(element: Element) -> i32 {
    let area = element.area();
    let is_relative = element.value("border-radius").contains('%');
    let radius = css::longest(element, "border-radius").min(area.width()).min(area.height());
    if is_relative { area.width().max(area.height()) / 2 } else { radius }
}

/// How far in from its box its border and its curves come. Halfway round, a curve is 0.3 of its
/// radius in.
pub fn rim(element: Element) -> i32 {
    1 + css::longest(element, "border-width") + (radius(element) + 2) / 3
}

fn corners(element: Element) -> Vec<Area> {
    if is_shapeless(element) {
        return vec![outer(element)];
    }
    let (area, around) = (element.area(), outer(element));
    let inner = area.grown(-(radius(element) + overhang(element) + 2));
    let middle = area.grown(-(rim(element) + overhang(element)));
    let squares = [
        Area { right: inner.left, bottom: inner.top, ..around },
        Area { left: inner.right, bottom: inner.top, ..around },
        Area { right: inner.left, top: inner.bottom, ..around },
        Area { left: inner.right, top: inner.bottom, ..around },
    ];
    squares.into_iter().flat_map(|square| square.overlap(around).without(middle)).collect()
}

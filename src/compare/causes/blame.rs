//! Why a declaration applies to an element in one map and not in the other.

use super::{
    cause::Cause,
    css,
    edits::{Edit, declarations},
    pairing::{Pair, Pairing},
};
use crate::compare::{Area, map::Element};

/// An edit to its rule, or a class that an ancestor gained or lost. `None` if the reason is the
/// element's own: its classes, its state or its `style` attribute.
pub fn origin<'a>(pairing: &Pairing<'a>, pair: Pair<'a>, edit: Edit) -> Option<Cause> {
    let selector = &edit.rule.selector;
    let is_variable = edit.property.starts_with("--");
    // Of an element out of sight, only the first class is recorded.
    let lacks = |a: Element, b: Element| {
        b.is_seen() && a.classes().any(|class| !b.has_class(class) && mentions(selector, class))
    };
    let mut lineage = pair.new.lineage().filter_map(|element| pairing.of_new(element));
    if let Some(toggled) =
        lineage.find(|pair| lacks(pair.old, pair.new) || lacks(pair.new, pair.old))
    {
        let is_theme = is_variable || matches!(pair.new.tag(), "html" | "body");
        return (is_theme || toggled.new.index != pair.new.index).then(|| Cause::classes(toggled));
    }
    let other_side = if edit.removed { pairing.new } else { pairing.old };
    let namesakes: Vec<_> =
        other_side.rules.iter().filter(|rule| rule.selector == *selector).collect();
    let declarations: Vec<_> = (edit.rule.declarations.iter())
        // Which variables a map keeps depends on the page, so each is a cause of its own.
        .filter(|(name, _)| name == edit.property || !(is_variable || name.starts_with("--")))
        .filter(|declaration| !namesakes.iter().any(|rule| rule.declarations.contains(declaration)))
        .cloned()
        .collect();
    let is_edited =
        !selector.is_empty() && declarations.iter().any(|(name, _)| name == edit.property);
    is_edited.then(|| Cause::Rule {
        selector: selector.clone(),
        declarations,
        removed: edit.removed,
    })
}

fn mentions(selector: &str, class: &str) -> bool {
    let goes_on = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    let (selector, name) = (selector.replace('\\', ""), format!(".{class}"));
    selector.split(&name).skip(1).any(|rest| !rest.starts_with(goes_on))
}

/// Whether an added or removed neighbour changes what its rule matches.
pub fn counts_siblings(edit: Edit) -> bool {
    let parts = [":nth-", ":first-", ":last-", ":only-", ":has(", " + ", " ~ "];
    parts.iter().any(|part| edit.rule.selector.contains(part))
}

/// Browsers report these as lengths, after working them out from the sizes of boxes.
pub fn follows_layout(pair: Pair, property: &str) -> bool {
    if !matches!(property, "margin" | "padding" | "transform") {
        return false;
    }
    let mut given = declarations(pair.new).filter(|(_, name, _)| css::sets(name, property));
    let is_relative =
        given.any(|(.., value)| ["auto", "%", "var("].iter().any(|part| value.contains(part)));
    // The browser's own rules, and those of a closed sheet, centre things too.
    let is_centred = |side: Element| {
        side.parent().is_some_and(|parent| {
            let (inner, outer) = (side.area(), parent.area());
            ((inner.left - outer.left) - (outer.right - inner.right)).abs() <= 1
        })
    };
    let room = |side: Element| side.parent().map(|parent| parent.area().width());
    let upright = |side: Element| {
        let sides: Vec<f32> = css::numbers(side.value("margin")).collect();
        (sides.first().copied(), sides.get(2).or(sides.first()).copied())
    };
    let is_recentred = property == "margin"
        && is_centred(pair.old)
        && is_centred(pair.new)
        && room(pair.old) != room(pair.new)
        && upright(pair.old) == upright(pair.new);
    is_relative || is_recentred
}

/// Scripts measure the layout and write what they find into `style`. Such a length is an effect.
pub fn is_measured_by_script<'a>(
    pairing: &Pairing<'a>,
    pair: Pair<'a>,
    edit: Edit,
    values: [&str; 2],
) -> bool {
    let length =
        |value: &str| value.trim_end_matches(" !important").strip_suffix("px")?.parse::<f32>().ok();
    let [Some(old), Some(new)] = values.map(length) else {
        return false;
    };
    if !edit.rule.selector.is_empty() || css::paints(edit.property) != css::Paints::Nothing {
        return false;
    }
    let growth = (new - old) * pair.new.map.scale;
    let grew_alike = |other: Pair, side: fn(Area) -> i32| {
        ((side(other.new.area()) - side(other.old.area())) as f32 - growth).abs() < 1.0
    };
    let parent = pair.new.parent().and_then(|parent| pairing.of_new(parent));
    let is_apart = |other: &Pair| {
        other.new.node().end <= pair.new.index || other.new.index >= pair.new.node().end
    };
    // People write whole and half pixels.
    (old * 2.0).fract() != 0.0
        || (new * 2.0).fract() != 0.0
        // Our own capture forces heights like this, to unfold an app shell.
|| values.iter().all(|value| value.ends_with("!important"))
|| matches!(pair.new.tag(), "canvas" | "svg")
        || match edit.property {
            "width"
                if parent.is_some_and(|parent| {
                    !parent.new.has("display") && grew_alike(parent, |area| area.width())
                }) =>
            {
                true
            }
            "min-height" | "max-height" => pairing
                .pairs()
                .filter(is_apart)
                .any(|other| grew_alike(other, |area| area.height())),
            _ => pair.new.value("position") == "absolute" && parent.is_some_and(Pair::is_resized),
        }
}

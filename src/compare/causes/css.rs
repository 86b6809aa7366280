//! What we need to know about CSS properties.

use crate::compare::map::Element;

/// Where a change to a property can show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Paints {
    /// Nowhere of itself: it only moves things.
    Nothing,
    Text,
    /// Behind everything in the element, its own image too.
    Backdrop,
    Background,
    Corners,
    Edges,
    /// Anywhere in the element's box.
    Box,
    /// Anywhere in the element or its descendants.
    Subtree,
}

const PLACING: [&str; 34] = [
    "width",
    "height",
    "min",
    "max",
    "inline-size",
    "block-size",
    "aspect-ratio",
    "box-sizing",
    "margin",
    "padding",
    "inset",
    "top",
    "right",
    "bottom",
    "left",
    "position",
    "display",
    "float",
    "clear",
    "flex",
    "grid",
    "gap",
    "row-gap",
    "column-gap",
    "align",
    "justify",
    "place",
    "order",
    "vertical-align",
    "table-layout",
    "border-spacing",
    "text-indent",
    "word-break",
    "overflow-wrap",
];

const INHERITED: [&str; 11] = [
    "color",
    "font",
    "line-height",
    "letter-spacing",
    "text-align",
    "text-transform",
    "text-shadow",
    "white-space",
    "visibility",
    "fill",
    "stroke",
];

/// Whether `property` is `family` or one of its longhands.
fn is_of(property: &str, family: &str) -> bool {
    property.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}

fn is_any_of(property: &str, families: &[&str]) -> bool {
    families.iter().any(|family| is_of(property, family))
}

pub fn is_inherited(property: &str) -> bool {
    is_any_of(property, &INHERITED)
}

pub fn paints(property: &str) -> Paints {
    match property {
        "visibility" => Paints::Subtree,
        "content" => Paints::Box,
        "background-color" => Paints::Backdrop,
        "border-radius" => Paints::Corners,
        "border-width" | "border-style" | "border-color" | "box-shadow" => Paints::Edges,
        _ if is_of(property, "outline") => Paints::Edges,
        _ if is_of(property, "background") => Paints::Background,
        _ if is_inherited(property) => Paints::Text,
        _ if is_any_of(property, &PLACING) => Paints::Nothing,
        _ => Paints::Subtree,
    }
}

/// Whether a change to it can move or resize anything.
pub fn can_move_things(property: &str) -> bool {
    let only_paints = [
        "background",
        "outline",
        "box-shadow",
        "text-shadow",
        "text-decoration",
        "opacity",
        "filter",
        "border-radius",
        "border-style",
        "fill",
        "stroke",
        "z-index",
        "visibility",
        "object",
    ];
    !property.ends_with("color") && !is_any_of(property, &only_paints)
}

/// Whether declaring `declared` gives a value to the recorded property `computed`.
pub fn sets(declared: &str, computed: &str) -> bool {
    let declared = declared.strip_prefix("-webkit-").unwrap_or(declared);
    if let (true, Some(aspect)) = (is_of(declared, "border"), computed.strip_prefix("border-")) {
        let last = declared.rsplit('-').next().unwrap_or_default();
        let sides = ["border", "top", "right", "bottom", "left", "inline", "block", "start", "end"];
        return last == aspect || (aspect != "radius" && sides.contains(&last));
    }
    is_of(computed, declared)
        || (is_of(declared, computed)
            && !is_any_of(computed, &["color", "content", "transform", "fill", "stroke"]))
        || (declared, computed) == ("font", "line-height")
        || declared == "all"
}

/// The numbers in a value, with their signs.
pub fn numbers(value: &str) -> impl Iterator<Item = f32> {
    (value.split(|c: char| !(c.is_ascii_digit() || c == '.' || c == '-')))
        .filter_map(|part| part.parse().ok())
}

/// The sizes of a computed value's lengths, in picture pixels.
fn lengths(element: Element, property: &str) -> impl Iterator<Item = f32> {
    let words = element.value(property).split([' ', ',', '(', ')']);
    let lengths = words.filter_map(|word| word.strip_suffix("px")?.parse::<f32>().ok());
    lengths.map(move |length| (length.abs() * element.map.scale).min(1e6))
}

pub fn longest(element: Element, property: &str) -> i32 {
    lengths(element, property).fold(0.0, f32::max).ceil() as i32
}

/// How far from its edge a shadow or a blur can be seen. A blur fades out at 1.5 times its radius.
pub fn spread(element: Element, property: &str) -> i32 {
    let lengths: Vec<f32> = lengths(element, property).collect();
    let reach = match property {
        "box-shadow" => lengths
            .as_chunks()
            .0
            .iter()
            .map(|[x, y, blur, grow]| x.max(*y) + 1.5 * blur + grow)
            .fold(0.0, f32::max),
        _ => lengths.iter().sum::<f32>() * 1.5,
    };
    reach.ceil().min(500.0) as i32
}

/// The red, green and blue of a colour that lets nothing through.
pub fn solid_colour(value: &str) -> Option<[u8; 3]> {
    let channels = value.strip_prefix("rgb(")?.strip_suffix(')')?.split(", ");
    channels.map(|part| part.parse::<u8>().ok()).collect::<Option<Vec<u8>>>()?.try_into().ok()
}

/// A value as a person would write it.
pub fn readable(value: &str) -> String {
    let mut words = String::new();
    let mut rest = value.trim_end_matches("!important").trim_end();
    while let Some((start, length)) =
        rest.find("rgb(").and_then(|start| Some((start, rest[start..].find(')')? + 1)))
    {
        let colour = &rest[start..start + length];
        words += &rest[..start];
        words += &solid_colour(colour)
            .map_or(colour.to_owned(), |[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}"));
        rest = &rest[start + length..];
    }
    (words + rest).replace("rgba(0, 0, 0, 0)", "transparent")
}

//! An account of what moved where, from the boxes of paired elements.

use super::{
    css,
    pairing::{Pair, Pairing},
    reach,
};
use crate::compare::{Area, area::Offset, map::Element, motion::Step};

/// The later map's elements, roughly from back to front.
pub fn painting_order<'a>(pairing: &Pairing<'a>) -> Vec<Element<'a>> {
    let mut layers = vec![0; pairing.new.nodes.len()];
    for element in pairing.new.elements() {
        let floats = matches!(element.value("position"), "absolute" | "fixed" | "sticky");
        layers[element.index] =
            element.parent().map_or(0, |parent| layers[parent.index]) + u32::from(floats);
    }
    let mut order: Vec<Element> = pairing.new.elements().collect();
    order.sort_by_key(|element| layers[element.index]);
    order
}

/// What is drawn, where it was and where it is.
struct Piece {
    old: Area,
    new: Area,
    offset: Offset,
    /// How what lies behind it moved.
    backdrop: Offset,
}

pub fn steps(pairing: &Pairing, order: &[Element]) -> Vec<Step> {
    if !pairing.pairs().any(Pair::has_stirred) {
        return Vec::new();
    }
    let mut backdrops = vec![(0, 0); pairing.new.nodes.len()];
    let mut pieces = Vec::new();
    for &element in order {
        let mut backdrop = element.parent().map_or((0, 0), |parent| backdrops[parent.index]);
        if let Some(pair) =
            pairing.of_new(pairing.new.element(element.index)).filter(|pair| pair.is_seen_in_both())
        {
            let (old, new, offset) = (pair.old, pair.new, pair.offset());
            let is_page = matches!(new.tag(), "html" | "body");
            if (reach::paints_a_box(new) && !is_page) || new.is_pseudo() {
                pieces.push(Piece { old: extent(old), new: extent(new), offset, backdrop });
                backdrop = if new.is_pseudo() { backdrop } else { offset };
            }
            if let (Some(old), Some(new)) = (old.text_area(), new.text_area()) {
                pieces.push(Piece {
                    old: old.grown(1),
                    new: new.grown(1),
                    offset: new.offset_from(old),
                    backdrop,
                });
            }
        }
        backdrops[element.index] = backdrop;
    }
    // Where something moved off, its backdrop shows. What has moved in is compared after that.
    let mut steps = Vec::new();
    for piece in &pieces {
        if piece.offset != piece.backdrop {
            steps.push(Step::Uncovered(piece.old.moved(piece.backdrop)));
        }
        steps.push(Step::Moved(piece.new, piece.offset));
    }
    steps
}

/// Its box and shadow, with no slack: a neighbour may have moved otherwise.
fn extent(element: Element) -> Area {
    element.visible_area().grown(css::spread(element, "box-shadow"))
}

//! Whether things moved where it shows, and whether an effect can have set that off.

use super::{pairing::Pairing, reach, tracing::Effect};
use crate::compare::{Area, Picture, map::Element, mask::Mask};

/// Which elements moved or changed size.
pub struct Reflow {
    /// For each index of the later map, how many elements before it did.
    stirred_before: Vec<usize>,
    is_visible: bool,
}

impl Reflow {
    pub fn of(pairing: &Pairing, in_place: &Mask, (before, after): (&Picture, &Picture)) -> Self {
        let mut stirred_before = vec![0];
        let mut is_visible = before.area() != after.area();
        let shows = |side: Element| {
            let mut areas = reach::lettering(side)
                .into_iter()
                .chain(reach::paints_a_box(side).then(|| side.visible_area()));
            areas.any(|area| in_place.points_in(area).next().is_some())
        };
        for element in pairing.new.elements() {
            let stirred = pairing.of_new(element).filter(|pair| pair.has_stirred());
            is_visible =
                is_visible || stirred.is_some_and(|pair| shows(pair.old) || shows(pair.new));
            stirred_before.push(stirred_before[element.index] + usize::from(stirred.is_some()));
        }
        Self { stirred_before, is_visible }
    }

    /// If the effect can have pushed things about, and things near it did move: where it is.
    pub fn set_off_by(&self, effect: &Effect) -> Option<Area> {
        let (around, area) = match *effect {
            Effect::Restyled { can_move_things: false, .. } => return None,
            Effect::Restyled { pair, .. } => {
                (pair.new.parent().unwrap_or(pair.new), pair.new.area())
            }
            Effect::Added { parent, element } | Effect::Removed { parent, element } => {
                (parent.new, element.area())
            }
        };
        // A margin can reach through its parent's edge, so the parent's next neighbour counts too.
        let end = (around.node().end + 1).min(self.stirred_before.len() - 1);
        let has_stirred =
            |from: usize, to: usize| self.stirred_before[to] > self.stirred_before[from];
        let is_near = has_stirred(around.index, end)
            || around.lineage().any(|outer| has_stirred(outer.index, outer.index + 1));
        (self.is_visible && is_near).then_some(area)
    }
}

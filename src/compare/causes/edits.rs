//! How an element's styling differs between two maps: in what it is told, and in what comes of it.

use super::{css, pairing::Pair};
use crate::compare::map::{Element, Rule};

/// A declaration that applies to an element on one side only.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub rule: &'a Rule,
    pub property: &'a str,
    pub value: &'a str,
    pub removed: bool,
    /// Another rule says the same on the other side, as when a generated class is renamed.
    pub is_restated: bool,
}

pub struct Edits<'a> {
    /// The likeliest to have won the cascade come first.
    pub declared: Vec<Edit<'a>>,
    /// Recorded properties whose computed values differ. Those that others follow come first.
    pub computed: Vec<&'a str>,
}

const LEADERS: [&str; 8] = [
    "font-size",
    "color",
    "display",
    "border-width",
    "outline-style",
    "position",
    "text-decoration-line",
    "background-image",
];

impl<'a> Edits<'a> {
    pub fn of(pair: Pair<'a>) -> Self {
        let mut declared = one_sided(pair.new, pair.old, false);
        declared.extend(one_sided(pair.old, pair.new, true));
        declared.sort_by_key(|edit| {
            (edit.is_restated, edit.removed, !edit.value.ends_with("!important"))
        });

        let mut computed: Vec<&str> = recorded(pair).filter(|name| pair.differs_in(name)).collect();
        computed.sort_by_key(|name| {
            LEADERS.iter().position(|leader| leader == name).unwrap_or(LEADERS.len())
        });
        Self { declared, computed }
    }

    pub fn setting(&self, computed: &str) -> Option<Edit<'a>> {
        self.declared.iter().copied().find(|edit| css::sets(edit.property, computed))
    }
}

/// The properties whose computed values both maps have.
pub fn recorded<'a>(pair: Pair<'a>) -> impl Iterator<Item = &'a str> {
    let names = pair.new.map.defaults.keys().map(String::as_str);
    names.filter(move |name| pair.old.map.defaults.contains_key(*name))
}

/// Every declaration that applies to an element, the last first.
pub fn declarations<'a>(
    element: Element<'a>,
) -> impl Iterator<Item = (&'a Rule, &'a str, &'a str)> {
    element.rules().rev().flat_map(|rule| {
        rule.declarations
            .iter()
            .rev()
            .map(move |(property, value)| (rule, &property[..], &value[..]))
    })
}

/// The value that an element is most likely given for a property, by exactly that name.
pub fn declared_value<'a>(element: Element<'a>, property: &str) -> Option<&'a str> {
    let values = declarations(element).filter(|(_, name, _)| *name == property);
    values.map(|(.., value)| value).min_by_key(|value| !value.ends_with("!important"))
}

fn one_sided<'a>(here: Element<'a>, there: Element<'a>, removed: bool) -> Vec<Edit<'a>> {
    let is_shared = |rule: &Rule| {
        there
            .rules()
            .any(|other| other.selector == rule.selector && other.declarations == rule.declarations)
    };
    let mut edits = Vec::new();
    for rule in here.rules().rev().filter(|rule| !is_shared(rule)) {
        for (property, value) in &rule.declarations {
            let alike: Vec<&Rule> = declarations(there)
                .filter_map(|(rule, name, other)| {
                    (name == property && other == value).then_some(rule)
                })
                .collect();
            if !alike.iter().any(|other| other.selector == rule.selector) {
                edits.push(Edit { rule, property, value, removed, is_restated: !alike.is_empty() });
            }
        }
    }
    edits
}

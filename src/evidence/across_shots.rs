//! What the changed shots of a run have in common: their causes, and their machines.

use super::{Cause, Machine};
use crate::results::{Group, Shot, Status};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

fn changed(shots: &[Shot]) -> impl Iterator<Item = &Shot> {
    shots.iter().filter(|shot| shot.status == Status::Changed)
}

/// The changed shots by cause, largest group first. A shot with two causes is in both groups.
pub fn groups(shots: &[Shot]) -> Vec<Group> {
    let mut members = BTreeMap::<&str, Vec<(&Shot, &Cause)>>::new();
    for shot in changed(shots) {
        for cause in &shot.evidence.causes {
            members.entry(&cause.group).or_default().push((shot, cause));
        }
    }
    let mut groups: Vec<Group> = (members.into_iter())
        .map(|(id, members)| {
            let first = members[0].1;
            let all_agree = members.iter().all(|(_, cause)| cause.summary == first.summary);
            let is_exact = all_agree || first.shared_summary.is_empty();
            Group {
                id: id.to_owned(),
                summary: if is_exact { &first.summary } else { &first.shared_summary }.clone(),
                shots: members.iter().map(|(shot, _)| shot.id.clone()).collect(),
            }
        })
        .collect();
    groups.sort_by_key(|group| Reverse(group.shots.len()));
    groups
}

/// One sentence, if changed shots have baselines from another kind of machine.
pub fn machine_notice(shots: &[Shot]) -> Option<String> {
    let mut count = 0;
    let mut differences = BTreeSet::new();
    for shot in changed(shots) {
        if let (Some(then), Some(now)) = (&shot.evidence.baseline_machine, &shot.evidence.machine) {
            let found = differences_between(then, now);
            count += usize::from(!found.is_empty());
            differences.extend(found);
        }
    }
    let subject = match count {
        0 => return None,
        1 => "1 changed shot has a baseline".to_owned(),
        _ => format!("{count} changed shots have baselines"),
    };
    let differences: Vec<String> = differences.into_iter().map(|(_, words)| words).collect();
    Some(format!(
        "{subject} from another machine: {}. That alone can change pixels. Run where the baselines \
         were made, or approve that machine's report with `stillframe approve --from`.",
        differences.join("; ")
    ))
}

/// Each with its rank, the weightiest first. What either side does not know is no difference.
fn differences_between(then: &Machine, now: &Machine) -> Vec<(usize, String)> {
    [
        ("OS", &then.os, &now.os),
        ("architecture", &then.architecture, &now.architecture),
        ("browser", &then.browser, &now.browser),
        ("fonts", &then.fonts, &now.fonts),
    ]
    .into_iter()
    .enumerate()
    .filter(|(_, (_, then, now))| then != now && !then.is_empty() && !now.is_empty())
    .map(|(rank, (what, then, now))| match what {
        "fonts" => (rank, "the fonts differ".to_owned()),
        _ => (rank, format!("the {what} was {then} and is now {now}")),
    })
    .collect()
}

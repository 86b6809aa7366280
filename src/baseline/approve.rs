//! Which shots `approve` and `update` take, and what they say about it.

use super::{
    decisions::{Decision, Decisions},
    replace::{Baselines, Side},
};
use crate::{
    globs::Globs,
    layout::Layout,
    refuse,
    report::{
        Report, approvable, plain,
        words::{counted, listed},
    },
    results::{Results, Shot, Status},
};
use anyhow::Result;
use indexmap::IndexMap;
use std::path::Path;

const SHOWN: usize = 10;

/// The shots that any one of these takes.
#[derive(Debug, Default)]
pub struct Selection {
    pub all: bool,
    pub only: Vec<String>,
    pub groups: Vec<String>,
}

/// Makes the selected pictures the baselines, and returns the text to print.
pub fn approve(layout: &Layout, report: &Report, selection: &Selection) -> Result<String> {
    let results = &report.results;
    let baselines = Baselines { folder: &layout.baselines, report };
    let mut decisions = Decisions::load(layout, baselines)?;

    let mut asked: Vec<&Shot> = Vec::new();
    if selection.all {
        asked.extend(&results.shots);
    }
    for pattern in &selection.only {
        asked.extend(matching(results, pattern)?);
    }
    let mut members = Vec::new();
    for id in &selection.groups {
        if !results.groups.iter().any(|group| group.id == *id) {
            let known = results.groups.iter().map(|g| format!("{}  {}", g.id, g.summary));
            let count = counted(results.groups.len(), "group");
            refuse!(
                "no group is named {}. The report has {count}{}",
                plain(id),
                listed(known, SHOWN)
            );
        }
        members.extend(decisions.decide_group(results, id, Decision::Approved));
    }

    // Why each shot is left as it is, or `None` to take it.
    let mut fates: IndexMap<&str, (&Shot, Option<String>)> = IndexMap::new();
    for shot in members {
        fates.insert(&shot.id, (shot, obstacle_to_group(shot, &decisions)));
    }
    for shot in asked {
        let obstacle = match shot.status {
            Status::Passed | Status::Created | Status::Skipped => continue,
            status if !status.can_be_approved() => {
                Some(format!("it is {}, which cannot be approved", status.name()))
            }
            _ if selection.only.contains(&shot.id) => None,
            _ => (decisions.about(shot) == Decision::Rejected).then(|| REJECTED.to_owned()),
        };
        fates.insert(&shot.id, (shot, obstacle));
    }

    let taken = fates.values().filter(|(_, obstacle)| obstacle.is_none()).map(|(shot, _)| *shot);
    let mut text = take(baselines, taken)?;
    if !selection.groups.is_empty() {
        decisions.save()?;
    }
    let left: Vec<String> = (fates.iter())
        .filter_map(|(id, (_, obstacle))| Some(format!("{id}: {}", obstacle.as_ref()?)))
        .collect();
    if !left.is_empty() {
        text += &format!("\nLeft {} alone:{}", counted(left.len(), "shot"), listed(&left, SHOWN));
    }
    Ok(text)
}

/// Approves all that a run found changed or new, and returns the text to print, if any.
pub fn update(
    layout: &Layout,
    report_dir: &Path,
    results: &Results,
    force: bool,
) -> Result<String> {
    if approvable(results).next().is_none() {
        return Ok(String::new());
    }
    let foreign = approvable(results).find_map(|shot| {
        let (old, new) =
            (shot.evidence.baseline_machine.as_ref()?, shot.evidence.machine.as_ref()?);
        (old.os != new.os || old.architecture != new.architecture).then_some((old, new))
    });
    if let (Some((old, new)), false) = (foreign, force) {
        let [old, new] = [old, new].map(|of| plain(&format!("{} {}", of.os, of.architecture)));
        refuse!(
            "no baseline was changed: they were taken on {old}, and pictures from this machine, \
             {new}, would not match there. Approve that machine's own pictures with `stillframe \
             approve --from <its report>`, or replace them anyway with --force"
        );
    }
    let report = Report::with_results(report_dir, results.clone())?;
    take(Baselines { folder: &layout.baselines, report: &report }, approvable(results))
}

const REJECTED: &str = "it was rejected in review. Give --only its exact id to approve it anyway";

fn obstacle_to_group(shot: &Shot, decisions: &Decisions) -> Option<String> {
    match decisions.about(shot) {
        Decision::Approved => None,
        Decision::Rejected => Some(REJECTED.into()),
        Decision::Undecided if !shot.evidence.unexplained.is_empty() => {
            Some("it has a change that no group explains. Look at it, then use --only".into())
        }
        Decision::Undecided => {
            let others: Vec<String> = (shot.evidence.causes.iter())
                .filter(|cause| decisions.groups.get(&cause.group) != Some(&Decision::Approved))
                .map(|cause| format!("--group {} ({})", cause.group, cause.summary))
                .collect();
            Some(format!("it also needs {}", others.join(" and ")))
        }
    }
}

/// An exact id names that shot alone, even if it holds a `*`.
fn matching<'r>(results: &'r Results, pattern: &str) -> Result<Vec<&'r Shot>> {
    let shots: Vec<&Shot> = match results.shots.iter().find(|shot| shot.id == pattern) {
        Some(shot) => vec![shot],
        None => {
            let globs = Globs::new([pattern]);
            results.shots.iter().filter(|shot| globs.matches(&shot.id)).collect()
        }
    };
    let pattern = plain(pattern);
    if shots.is_empty() {
        let ids: Vec<&str> = approvable(results).map(|shot| shot.id.as_str()).collect();
        let count = counted(ids.len(), "shot");
        refuse!("--only {pattern} matches no shot. {count} can be approved{}", listed(ids, SHOWN));
    }
    if !shots.iter().any(|shot| shot.status.can_be_approved()) {
        let found = shots.iter().map(|shot| format!("{}: {}", shot.id, shot.status.name()));
        refuse!(
            "--only {pattern} matches no changed or new shot, and others cannot be approved:{}",
            listed(found, SHOWN)
        );
    }
    Ok(shots)
}

fn take<'r>(baselines: Baselines, shots: impl Iterator<Item = &'r Shot>) -> Result<String> {
    let wanted: Vec<_> = shots.map(|shot| (shot, Side::After)).collect();
    let written = baselines.replace(&wanted)?;
    let folder = plain(&baselines.folder.to_string_lossy());
    let approved = format!("Approved {} into {folder}", counted(written, "shot"));
    Ok(match (written, wanted.len() - written) {
        (0, 0) => "Nothing to approve".into(),
        (0, same) => format!("Nothing to do: {} already approved", counted(same, "shot")),
        (_, 0) => approved,
        (_, same) => format!("{approved} ({same} more already approved)"),
    })
}

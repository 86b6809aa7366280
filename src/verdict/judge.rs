//! Turns a decided trial into its result, with the pictures that back it.

use super::{
    Trial,
    rule::Finding,
    trial::{Pictures, Verdict},
};
use crate::{
    baseline::file::Photo,
    capture::Capture,
    evidence::{self, Machine},
    files,
    plan::Shot,
    redact::Redactor,
    results::{self, Status},
};
use anyhow::{Context, Result};
use std::{collections::HashSet, fs, path::PathBuf};

pub struct Judge {
    pub baselines: PathBuf,
    pub report: PathBuf,
    /// The folders of the projects whose first pictures are recorded without review.
    pub recording: HashSet<String>,
    pub redactor: Redactor,
}

/// The result of a shot that has not been loaded.
pub fn untried(shot: &Shot, redactor: &Redactor) -> results::Shot {
    results::Shot {
        id: shot.id.clone(),
        project: shot.site.project.name.clone(),
        page: shot.page_name.clone(),
        viewport: shot.look.viewport_name.clone(),
        variant: shot.look.variant.clone(),
        url: redactor.text(shot.url().as_str()),
        status: if shot.page.skip.is_some() { Status::Skipped } else { Status::NotRun },
        message: shot.page.skip.clone(),
        file: shot.file.clone(),
        position: shot.position,
        ..results::Shot::default()
    }
}

impl Judge {
    /// Fails only when a file cannot be written.
    pub fn conclude(&self, trial: &mut Trial, machine: Machine) -> Result<results::Shot> {
        trial.is_reported = true;
        let shot = &*trial.shot;
        let mut result = untried(shot, &self.redactor);
        result.attempts = trial.loads;
        result.duration_ms = trial.spent.as_millis() as u64;
        let pictures = std::mem::take(&mut *trial.pictures);
        match trial.verdict.take().context("the trial is not decided")? {
            Verdict::Skipped(reason) => {
                (result.status, result.message) = (Status::Skipped, Some(reason))
            }
            Verdict::Error(error) => {
                (result.status, result.message, result.log) =
                    (Status::Error, Some(error.message), error.log);
                if let Some(png) = &error.picture {
                    result.evidence = evidence::failure(&self.report, &shot.file, png)?;
                }
            }
            Verdict::Found(finding) => {
                self.record(finding, shot, pictures, machine, &mut result)?;
                if let (Status::Passed, Some(error)) = (result.status, trial.errors.first()) {
                    (result.flaky, result.message) =
                        (true, Some(format!("passed on a retry, after: {error}")));
                }
            }
        }
        let log = &mut result.log;
        for text in result
            .message
            .iter_mut()
            .chain(&mut log.failed_requests)
            .chain(&mut log.page_errors)
            .chain(&mut log.notes)
        {
            *text = self.redactor.text(text);
        }
        Ok(result)
    }

    fn record(
        &self,
        finding: Finding,
        shot: &Shot,
        pictures: Pictures,
        machine: Machine,
        result: &mut results::Shot,
    ) -> Result<()> {
        let Pictures { baseline, matching, different, third } = pictures;
        let (report, file, tolerance) = (&*self.report, &*shot.file, shot.look.settings.tolerance);
        result.log = different
            .as_ref()
            .or(matching.as_ref())
            .map(|capture| capture.log.clone())
            .unwrap_or_default();
        let photo = |capture: Option<Capture>| -> Result<Photo> {
            let Capture { png, element_map, abandoned, .. } =
                capture.context("the picture is missing")?;
            Ok(Photo {
                png,
                element_map,
                machine: machine.clone(),
                abandoned: abandoned.into_iter().map(|(digest, _)| digest).collect(),
            })
        };
        (result.status, result.evidence) = match (finding, &baseline) {
            (Finding::Matches, _) | (Finding::MatchesButOnce, None) => {
                (Status::Passed, Default::default())
            }
            (Finding::MatchesButOnce, Some(baseline)) => {
                (result.flaky, result.message) =
                    (true, Some("one load differed, and the next two matched".into()));
                (
                    Status::Passed,
                    evidence::odd(report, file, baseline, &photo(different)?, tolerance)?,
                )
            }
            (Finding::Unstable, _) => {
                result.message = Some("separate loads disagree with each other".into());
                (
                    Status::Unstable,
                    evidence::unstable(
                        report,
                        file,
                        &photo(different)?,
                        &photo(third.or(matching))?,
                        tolerance,
                    )?,
                )
            }
            (Finding::Differs, Some(baseline)) => (
                Status::Changed,
                evidence::changed(report, file, baseline, &photo(different)?, tolerance)?,
            ),
            (Finding::Differs, None) => {
                (Status::New, evidence::new(report, file, &photo(different)?)?)
            }
        };
        let target = self.baselines.join(file);
        // Another run may have recorded it meanwhile, and a run never changes a baseline.
        if let (Status::New, Some(actual)) = (result.status, &result.evidence.actual)
            && self.recording.contains(shot.folder())
            && !target.exists()
        {
            files::write_atomically(&target, &fs::read(report.join(actual))?)?;
            result.status = Status::Created;
        }
        Ok(())
    }
}

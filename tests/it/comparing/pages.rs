//! Small pages in two versions, shot by the real binary.

use crate::support::{Outcome, Project, Site};
use serde_json::Value;

const START: &str = "<!doctype html><style>body{margin:8px;font:16px sans-serif}</style>";

pub const SMALL: &str = "viewports: {v: 400x300}";

/// A page's name and its HTML, in which `«old¦new»` is whatever differs between the versions.
pub type Page<'a> = (&'a str, &'a str);

pub struct Versions {
    pub site: Site,
    pub project: Project,
    pages: Vec<(String, String)>,
}

impl Versions {
    /// `settings` are keys for the suite, its viewports among them.
    pub fn of(pages: &[Page], settings: &str) -> Self {
        let site = Site::start();
        let paths: Vec<String> = pages.iter().map(|(name, _)| format!("/{name}")).collect();
        let project = Project::with_suite(&format!(
            "{settings}\nprojects:\n  - {{name: p, base_url: '{}', pages: {paths:?}}}",
            site.url
        ));
        let pages =
            paths.into_iter().zip(pages).map(|(path, (_, html))| (path, format!("{START}{html}")));
        Self { site, project, pages: pages.collect() }
    }

    /// Serves version 0 or 1, and runs.
    pub fn run(&self, version: usize) -> Outcome {
        for (path, html) in &self.pages {
            let parts =
                html.split(['«', '»']).map(|part| part.split('¦').nth(version).unwrap_or(part));
            self.site.put(path, parts.collect::<String>());
        }
        self.project.run()
    }

    pub fn record_and_change(&self) -> Outcome {
        self.run(0).all("created");
        self.run(1).all("changed")
    }
}

/// One field of each of a shot's causes, sorted.
pub fn of_causes<'a>(shot: &'a Value, field: &str) -> Vec<&'a str> {
    let causes = shot["causes"].as_array().into_iter().flatten();
    let mut found: Vec<&str> = causes.map(|cause| cause[field].as_str().unwrap()).collect();
    found.sort_unstable();
    found
}

/// A picture whose left half has this colour.
pub fn picture(colour: [u8; 3]) -> Vec<u8> {
    super::canvas::Canvas::written(120, 80).with([0, 0, 60, 80], colour).png()
}

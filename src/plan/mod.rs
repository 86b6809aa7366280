//! From pages, sitemaps and stories to shots: expand, filter, shard and shuffle.

mod fetch;
mod names;
mod order;
mod servers;
mod site;
mod sitemap;
mod storybook;

pub use order::{shard, shuffled_units};
pub use site::Site;

use crate::{
    baseline,
    globs::Globs,
    layout::Layout,
    manifest::{self, Look, MAX_SHOTS, Page, Project, Suite, did_you_mean},
    refuse,
};
use anyhow::{Context, Result};
use servers::Servers;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};
use url::Url;

/// One page at one viewport in one variant.
pub struct Shot {
    pub id: String,
    pub page_name: String,
    /// The baseline's path below the suite's baseline folder.
    pub file: String,
    /// Its place among the selected shots, in manifest order.
    pub position: usize,
    pub site: Arc<Site>,
    pub page: Arc<Page>,
    pub look: Look,
}

impl Shot {
    pub fn url(&self) -> Url {
        match &self.page.story {
            Some(id) => storybook::story_url(&self.site, id, &self.look.settings),
            None => self.site.url(&self.page.path),
        }
    }

    pub fn launch(&self) -> crate::browser::Launch {
        self.look.launch(&self.site.project.launch)
    }

    /// The folder that holds its project's baselines.
    pub fn folder(&self) -> &str {
        folder_of(&self.file)
    }
}

pub fn folder_of(file: &str) -> &str {
    file.split('/').next().unwrap_or(file)
}

#[derive(Default)]
pub struct Selection {
    pub only: Vec<String>,
    pub projects: Vec<String>,
    /// The ids that failed last time, under `--last-failed`.
    pub failed: Option<HashSet<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Starts a project's server only if its pages cannot be known without it.
    Listing,
    Running,
}

pub struct Plan {
    /// In manifest order.
    pub shots: Vec<Arc<Shot>>,
    /// Baselines that no shot owns, selected or not.
    pub orphans: Vec<String>,
    /// The folders of all the suite's projects.
    pub folders: HashSet<String>,
    pub servers: Servers,
}

pub async fn build(
    suite: &Suite,
    layout: &Layout,
    selection: &Selection,
    purpose: Purpose,
) -> Result<Plan> {
    let names = || suite.projects.iter().map(|project| project.name.as_str());
    if let Some(unknown) =
        selection.projects.iter().find(|wanted| !names().any(|name| name == *wanted))
    {
        refuse!("there is no project `{unknown}`; {}", did_you_mean(unknown, names()));
    }
    let (projects, left_out): (Vec<_>, Vec<_>) =
        suite.projects.iter().partition(|project| selection.may_include(&project.name));

    let mut servers = Servers::default();
    let mut shots = Vec::new();
    for project in projects {
        let needs_server =
            purpose == Purpose::Running || project.sitemap.is_some() || project.storybook.is_some();
        let site = servers.site_for(project, &layout.folder, &suite.source, needs_server).await?;
        let site = Arc::new(site);
        let found = discover(&site).await.with_context(|| format!("project {}", project.name))?;
        expand(suite, &site, found, &mut shots)?;
    }

    let owned = shots.iter().map(|shot| shot.file.clone()).collect();
    let unread: HashSet<_> =
        left_out.iter().map(|project| names::file_part(&project.name)).collect();
    let mut orphans = baseline::orphans(&layout.baselines, &owned)?;
    orphans.retain(|file| !unread.contains(folder_of(file)));
    let shots = selection.apply(shots)?;
    Ok(Plan { shots, orphans, folders: names().map(names::file_part).collect(), servers })
}

async fn discover(site: &Site) -> Result<Vec<Page>> {
    let Project { sitemap, storybook, looks, place, .. } = &*site.project;
    let mut pages = Vec::new();
    if let Some(wanted) = sitemap {
        let paths = sitemap::paths(site, wanted).await?.into_iter();
        pages.extend(paths.map(|path| Page {
            path,
            place: place.join("sitemap"),
            looks: looks.clone(),
            ..Page::default()
        }));
    }
    if let Some(wanted) = storybook {
        let ids = storybook::story_ids(site, wanted).await?.into_iter();
        pages.extend(ids.map(|id| Page {
            name: Some(id.clone()),
            story: Some(id),
            place: place.join("storybook"),
            looks: looks.clone(),
            ..Page::default()
        }));
    }
    Ok(pages)
}

fn expand(
    suite: &Suite,
    site: &Arc<Site>,
    discovered: Vec<Page>,
    shots: &mut Vec<Shot>,
) -> Result<()> {
    let (project, source) = (&site.project, &suite.source);
    let name_of = |page: &Page| {
        page.name.clone().unwrap_or_else(|| names::from_path(&source.redactor.path(&page.path)))
    };
    // A page that the manifest lists replaces the same page from a sitemap.
    let mut listed: HashSet<String> = project.pages.iter().map(|page| name_of(page)).collect();
    let discovered = discovered
        .into_iter()
        .filter(|page| page.story.is_some() || listed.insert(name_of(page)))
        .map(Arc::new);

    let mut owners: HashMap<String, Arc<Page>> = HashMap::new();
    for page in project.pages.iter().cloned().chain(discovered) {
        let page_name = name_of(&page);
        for look in page.looks.iter() {
            let id = names::join(&project.name, &page_name, look, str::to_owned);
            if let Some(first) = owners.insert(id.clone(), page.clone()) {
                let cure = format!(
                    "the first is at {}; give one of them a `name` of its own",
                    source.position(&first.place)
                );
                return Err(
                    source.refusal(page.place.mistake(format!("two shots have the id {id}"), cure))
                );
            }
            if shots.len() == MAX_SHOTS {
                return Err(source.refusal(manifest::too_many_shots(&page.place)));
            }
            let file = names::join(&project.name, &page_name, look, names::file_part) + ".png";
            if file.len() - folder_of(&file).len() - 1 > names::LONGEST_FILE {
                let problem = format!(
                    "the file name of {id} is past the limit of {} bytes",
                    names::LONGEST_FILE
                );
                let cure = "shorten the name of the page, its viewport or its variant";
                return Err(source.refusal(page.place.mistake(problem, cure)));
            }
            shots.push(Shot {
                id,
                page_name: page_name.clone(),
                file,
                position: 0,
                site: site.clone(),
                page: page.clone(),
                look: look.clone(),
            });
        }
    }
    Ok(())
}

impl Selection {
    /// A project that cannot be selected is not asked for its pages, so it need not be up.
    fn may_include(&self, project: &str) -> bool {
        let prefix = format!("{project}/");
        let may_match = |glob: &String| {
            let literal = glob.split('*').next().unwrap_or_default();
            literal.starts_with(&prefix) || prefix.starts_with(literal)
        };
        (self.projects.is_empty() || self.projects.iter().any(|name| name == project))
            && (self.only.is_empty() || self.only.iter().any(may_match))
    }

    fn apply(&self, mut shots: Vec<Shot>) -> Result<Vec<Arc<Shot>>> {
        let example = shots.first().map_or("site/index@desktop".to_owned(), |shot| shot.id.clone());
        let only = Globs::new(&self.only);
        shots.retain(|shot| only.admits(&shot.id));
        if shots.is_empty() && !only.is_empty() {
            refuse!(
                "--only matches no shot. It must match a whole id, such as {example}; `*` stands for any text. `stillframe list` prints them"
            );
        }
        if let Some(failed) = &self.failed {
            // A serial group's shots depend on those before them.
            let serial = |shot: &Shot| {
                shot.page.group.as_ref().filter(|group| group.serial).map(Arc::as_ptr)
            };
            let groups: HashSet<_> =
                shots.iter().filter(|shot| failed.contains(&shot.id)).filter_map(serial).collect();
            shots.retain(|shot| {
                failed.contains(&shot.id)
                    || serial(shot).is_some_and(|group| groups.contains(&group))
            });
            if shots.is_empty() {
                refuse!(
                    "--last-failed selects no shot, since none of these failed in the last run"
                );
            }
        }
        Ok(shots
            .into_iter()
            .enumerate()
            .map(|(position, shot)| Arc::new(Shot { position, ..shot }))
            .collect())
    }
}

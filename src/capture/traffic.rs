//! A load's requests: which to wait for, which to give up on, and which went wrong.

use crate::{
    browser::{Failure, Request, Resource, Rules},
    globs::Globs,
    redact::request_url,
    results::PageLog,
};
use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};
use tokio::time::Instant;

/// Of each kind, so that a page in a loop cannot fill the report.
const MAX_LOG_LINES: usize = 20;
/// An address that is asked this often, and has used up our patience between them, is a poll.
const POLL_REQUESTS: usize = 3;

struct Flight {
    request: Request,
    started: Instant,
    is_awaited: bool,
    /// Of its reply, once that has begun.
    status: Option<u16>,
}

/// All requests to one address, whatever their queries.
#[derive(Default)]
struct Endpoint {
    requests: usize,
    in_flight: usize,
    busy_since: Option<Instant>,
    spent: Duration,
}

pub struct Traffic {
    rules: Arc<Rules>,
    ignored: Globs,
    patience: Duration,
    flights: HashMap<String, Flight>,
    endpoints: HashMap<String, Endpoint>,
    /// Whole URLs, and addresses without a query, that are no longer waited for.
    polls: BTreeSet<String>,
    /// Counts the requests that were waited for, to tell whether there has been another.
    pub awaited: u64,
    pub log: PageLog,
    /// The requests that we gave up on, by digests that are the same on any host and port.
    pub abandoned: Vec<(String, String)>,
    /// The first failure of one of our own origins.
    pub outage: Option<String>,
}

impl Traffic {
    pub fn new(rules: Arc<Rules>, ignored: Globs, patience: Duration) -> Self {
        Self {
            rules,
            ignored,
            patience,
            flights: HashMap::new(),
            endpoints: HashMap::new(),
            polls: BTreeSet::new(),
            awaited: 0,
            log: PageLog::default(),
            abandoned: Vec::new(),
            outage: None,
        }
    }

    pub fn ignores(&self, url: &str) -> bool {
        self.ignored.matches_url(url)
            || self.polls.contains(url)
            || self.polls.contains(address(url))
    }

    pub fn start(&mut self, request: Request, now: Instant) {
        self.land(&request.id, now);
        let is_awaited = match request.resource {
            Resource::Page => true,
            Resource::Background => false,
            _ => !self.ignores(&request.url),
        };
        self.awaited += u64::from(is_awaited);
        if is_awaited && request.resource == Resource::Data {
            let endpoint = self.endpoints.entry(address(&request.url).to_owned()).or_default();
            endpoint.requests += 1;
            endpoint.in_flight += 1;
            endpoint.busy_since.get_or_insert(now);
        }
        self.flights
            .insert(request.id.clone(), Flight { request, started: now, is_awaited, status: None });
    }

    pub fn request(&self, id: &str) -> Option<&Request> {
        self.flights.get(id).map(|flight| &flight.request)
    }

    pub fn respond(&mut self, id: &str, status: u16) {
        if status >= 400 {
            self.note_failure(id, &format!("answered {status}"), status >= 500);
        }
        self.flights.get_mut(id).into_iter().for_each(|flight| flight.status = Some(status));
    }

    pub fn fail(&mut self, id: &str, failure: &Failure, now: Instant) {
        // An error status is all that need be said of a request.
        let is_news = |flight: &Flight| flight.status.is_none_or(|status| status < 400);
        if *failure != Failure::Cancelled && self.flights.get(id).is_some_and(is_news) {
            self.note_failure(
                id,
                &format!("failed: {failure}"),
                !matches!(failure, Failure::Forbidden(_)),
            );
        }
        self.land(id, now);
    }

    fn note_failure(&mut self, id: &str, outcome: &str, is_outage: bool) {
        let Some(request) = self.request(id).filter(|request| request.resource != Resource::Page)
        else {
            return;
        };
        // The browser asks for this by itself, and the picture does not show it.
        if self.ignored.matches_url(&request.url) || request.url.ends_with("/favicon.ico") {
            return;
        }
        let line = format!("{} {outcome}", request_url(&request.url));
        if is_outage && self.rules.is_ours(&request.url) {
            self.outage.get_or_insert_with(|| line.clone());
        }
        add_line(&mut self.log.failed_requests, line);
    }

    pub fn land(&mut self, id: &str, now: Instant) {
        self.stop_waiting(id, now);
        self.flights.remove(id);
    }

    fn stop_waiting(&mut self, id: &str, now: Instant) {
        let Some(flight) = self.flights.get_mut(id).filter(|flight| flight.is_awaited) else {
            return;
        };
        flight.is_awaited = false;
        let endpoint = self.endpoints.get_mut(address(&flight.request.url));
        if let Some(endpoint) = endpoint.filter(|_| flight.request.resource == Resource::Data) {
            endpoint.in_flight -= 1;
            if let Some(since) = endpoint.busy_since.take_if(|_| endpoint.in_flight == 0) {
                endpoint.spent += now - since;
            }
        }
    }

    /// The request that brings the owner's new document goes on.
    pub fn forget_owner(&mut self, owner: &str, is_top: bool, now: Instant) {
        let is_document = |request: &Request| {
            request.owner == owner && matches!(request.resource, Resource::Page | Resource::Frame)
        };
        let documents = self.flights.values().filter(|flight| is_document(&flight.request));
        let kept = documents.max_by_key(|flight| flight.started).map(|flight| &flight.request.id);
        let flights = self.flights.values().map(|flight| &flight.request);
        let gone: Vec<_> = flights
            .filter(|request| (is_top || request.owner == owner) && Some(&request.id) != kept)
            .map(|request| request.id.clone())
            .collect();
        gone.iter().for_each(|id| self.land(id, now));
    }

    fn awaited_flights(&self) -> impl Iterator<Item = &Flight> {
        self.flights.values().filter(|flight| flight.is_awaited)
    }

    /// The oldest request that is waited for.
    pub fn blocker(&self) -> Option<&Request> {
        self.awaited_flights().min_by_key(|flight| flight.started).map(|flight| &flight.request)
    }

    /// Whether the reply to every request that is waited for has at least begun.
    pub fn is_being_answered(&self) -> bool {
        self.blocker().is_some() && self.awaited_flights().all(|flight| flight.status.is_some())
    }

    /// Whether a request that we do not wait for is keeping the load event from firing.
    pub fn delays_load_event(&self) -> bool {
        self.flights.values().any(|flight| {
            !flight.is_awaited
                && matches!(flight.request.resource, Resource::Asset | Resource::Frame)
        })
    }

    pub fn has_flights(&self) -> bool {
        !self.flights.is_empty()
    }

    /// When we give up on it, and what is no longer waited for from then on.
    fn limit<'a>(&self, flight: &'a Flight) -> Option<(Instant, &'a str)> {
        let url = flight.request.url.as_str();
        let alone = (flight.started + self.patience, url);
        match flight.request.resource {
            Resource::Frame => Some(alone),
            Resource::Data => {
                let endpoint = self.endpoints.get(address(url)).filter(|endpoint| {
                    endpoint.requests >= POLL_REQUESTS && !endpoint.spent.is_zero()
                });
                let together = endpoint.and_then(|endpoint| {
                    Some(endpoint.busy_since? + self.patience.saturating_sub(endpoint.spent))
                });
                Some(together.filter(|at| *at < alone.0).map_or(alone, |at| (at, address(url))))
            }
            Resource::Page | Resource::Asset | Resource::Background => None,
        }
    }

    pub fn next_limit(&self) -> Option<Instant> {
        self.awaited_flights().filter_map(|flight| Some(self.limit(flight)?.0)).min()
    }

    pub fn give_up_on_overdue(&mut self, now: Instant) {
        let overdue = |flight: &Flight| {
            let (_, poll) = self.limit(flight).filter(|(at, _)| *at <= now)?;
            Some((flight.request.id.clone(), poll.to_owned()))
        };
        for (id, poll) in self.awaited_flights().filter_map(overdue).collect::<Vec<_>>() {
            self.stop_waiting(&id, now);
            self.give_up_on(&poll);
        }
    }

    /// `work` is a URL, or the name of something else that a page waits for.
    pub fn give_up_on(&mut self, work: &str) {
        if self.ignores(work) {
            return;
        }
        let shown = request_url(work);
        let note = format!(
            "Gave up on {shown} after {} s. If it is a long poll, add it to `ignore_requests` to skip the wait.",
            self.patience.as_secs_f32().round()
        );
        add_line(&mut self.log.notes, note);
        let path = match url::Url::parse(work) {
            // A blob's name is new on every load.
            Ok(url) if url.scheme() == "blob" => "blob".to_owned(),
            Ok(url) => url.path().to_owned(),
            Err(_) => work.to_owned(),
        };
        self.abandoned.push((blake3::hash(path.as_bytes()).to_hex()[..16].to_owned(), shown));
        self.polls.insert(work.to_owned());
    }
}

fn address(url: &str) -> &str {
    url.split('?').next().unwrap_or(url)
}

pub fn add_line(lines: &mut Vec<String>, line: String) {
    if lines.len() < MAX_LOG_LINES && !lines.contains(&line) {
        lines.push(line);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn traffic() -> Traffic {
        Traffic::new(Arc::default(), Globs::new(["*/ignored"]), 10 * SECOND)
    }

    fn request(id: impl ToString, url: &str, resource: Resource) -> Request {
        Request {
            id: id.to_string(),
            url: format!("http://host{url}"),
            resource,
            owner: "top".into(),
        }
    }

    #[test]
    fn gives_up_on_data_but_never_on_an_asset() {
        let (mut traffic, start) = (traffic(), Instant::now());
        traffic.start(request(1, "/poll", Resource::Data), start);
        traffic.start(request(2, "/font", Resource::Asset), start + SECOND);
        traffic.start(request(3, "/ignored?a", Resource::Asset), start);
        traffic.give_up_on_overdue(start + 60 * SECOND);
        assert_eq!(traffic.blocker().unwrap().id, "2");
        assert_eq!(traffic.abandoned.len(), 1);
        assert_eq!(traffic.next_limit(), None);
    }

    #[test]
    fn a_poll_that_is_answered_and_asks_again_runs_out_of_patience() {
        let (mut traffic, start) = (traffic(), Instant::now());
        for round in 0..3 {
            traffic.start(
                request(round, &format!("/poll?since={round}"), Resource::Data),
                start + 3 * round * SECOND,
            );
            traffic.land(&round.to_string(), start + 3 * (round + 1) * SECOND);
        }
        traffic.start(request(3, "/poll?since=3", Resource::Data), start + 9 * SECOND);
        assert_eq!(traffic.next_limit(), Some(start + 10 * SECOND));
        traffic.give_up_on_overdue(start + 10 * SECOND);
        traffic.start(request(4, "/poll?since=4", Resource::Data), start + 12 * SECOND);
        assert!(traffic.blocker().is_none());
    }

    #[test]
    fn a_server_is_waited_for_until_every_reply_has_begun() {
        let (mut traffic, start) = (traffic(), Instant::now());
        traffic.start(request(1, "/bundle.js", Resource::Asset), start);
        traffic.start(request(2, "/api", Resource::Data), start);
        traffic.respond("1", 200);
        assert!(!traffic.is_being_answered());
        traffic.respond("2", 200);
        assert!(traffic.is_being_answered());
    }

    #[test]
    fn requests_side_by_side_spend_patience_once() {
        let (mut traffic, start) = (traffic(), Instant::now());
        (0..20).for_each(|id| traffic.start(request(id, "/graphql", Resource::Data), start));
        (0..20).for_each(|id| traffic.land(&id.to_string(), start + SECOND));
        traffic.start(request(20, "/graphql", Resource::Data), start + SECOND);
        assert_eq!(traffic.next_limit(), Some(start + 10 * SECOND));
    }
}

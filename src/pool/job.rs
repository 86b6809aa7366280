//! What a worker takes from the queue, and what it says about it.

use super::scheduler::Seat;
use crate::{manifest::Group, results, verdict::Trial};
use std::sync::Arc;
use tokio::time::Instant;

/// One shot, or a group's shots in order.
pub struct Job {
    pub trials: Vec<Trial>,
    pub queued_at: Instant,
    /// It has its browser to itself.
    pub is_alone: bool,
}

impl Job {
    pub fn new(trials: Vec<Trial>) -> Self {
        Self {
            is_alone: trials.iter().any(Trial::must_run_alone),
            trials,
            queued_at: Instant::now(),
        }
    }

    pub fn group(&self) -> Option<Arc<Group>> {
        self.trials[0].shot.page.group.clone()
    }

    pub fn name(&self) -> &str {
        &self.trials[0].shot.id
    }
}

pub enum Message {
    /// A shot's result, and its number in the queue.
    Result(Seat, usize, Box<results::Shot>),
    /// The worker has started or stopped doing nothing but wait for a server.
    Waiting(Seat, bool),
    JobEnded(Seat, Remainder),
    BrowserLost(usize),
}

#[derive(Default)]
pub struct Remainder {
    /// Shots that the worker did not get to, or that need another load.
    pub unfinished: Vec<Trial>,
    pub retries: Vec<Trial>,
    /// A tab or the whole browser crashed.
    pub has_crashed: bool,
    pub has_timed_out: bool,
    pub health: Health,
    pub trouble: Option<Trouble>,
}

/// What the job's last load says about the site as a whole.
#[derive(Default)]
pub enum Health {
    #[default]
    Unknown,
    Answering,
    /// This page gave no reply, or a gateway's error, with this message.
    Unavailable(String, String),
    Unreachable(String),
}

pub enum Trouble {
    NoBrowser(String),
    /// Such as a full disk: every other shot would meet it too.
    Fatal(String),
}

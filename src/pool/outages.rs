//! Tells a site that is down from one with a few broken pages.

use super::job::Health;
use std::collections::HashSet;

/// A site is down once this many different pages in a row give no reply or a gateway's error.
/// One that has answered before gets more, since its broken pages are the last to end.
const DOWN_AFTER_PAGES: usize = 4;
const DOWN_AFTER_PAGES_ONCE_UP: usize = 40;

#[derive(Default)]
pub struct SiteState {
    pub has_answered: bool,
    pub is_down: bool,
    failing_pages: HashSet<String>,
}

impl SiteState {
    /// Returns why the site is down, at the moment when it is first known to be.
    pub fn hear(&mut self, health: Health) -> Option<String> {
        let reason = match health {
            Health::Unknown => return None,
            Health::Answering => {
                self.has_answered = true;
                self.failing_pages.clear();
                return None;
            }
            Health::Unavailable(page, reason) => {
                self.failing_pages.insert(page);
                let most =
                    if self.has_answered { DOWN_AFTER_PAGES_ONCE_UP } else { DOWN_AFTER_PAGES };
                (self.failing_pages.len() >= most).then_some(reason)?
            }
            Health::Unreachable(reason) => reason,
        };
        (!std::mem::replace(&mut self.is_down, true)).then_some(reason)
    }
}

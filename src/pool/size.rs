//! How many workers there are.

use crate::{machine, manifest::Workers};

/// What a worker's tab takes on a heavy page, with its share of a browser.
const BYTES_PER_WORKER: u64 = 150 << 20;
const BYTES_FOR_THE_REST: u64 = 512 << 20;

/// `usual` workers run at once. While some only wait for a server, others join them, up to `most`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub usual: usize,
    pub most: usize,
}

impl Size {
    pub fn on_this_machine(workers: Workers) -> Self {
        Self::new(workers, machine::cpus(), machine::memory)
    }

    fn new(workers: Workers, cpus: usize, memory: impl Fn() -> u64) -> Self {
        let fixed = |count: usize| Self { usual: count.max(1), most: count.max(1) };
        match workers {
            Workers::Count(count) => fixed(count),
            Workers::PercentOfCpus(percent) => fixed(cpus * percent / 100),
            Workers::Auto => {
                let fitting = (memory().saturating_sub(BYTES_FOR_THE_REST) / BYTES_PER_WORKER)
                    .max(1) as usize;
                let usual = (cpus * machine::LOADS_PER_CPU).min(fitting);
                Self { usual, most: (cpus * 16).min(fitting).min(128).max(usual) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_respects_both_limits() {
        assert_eq!(Size::new(Workers::Auto, 2, || 6 << 30), Size { usual: 4, most: 32 });
        assert_eq!(Size::new(Workers::Auto, 64, || 2 << 30), Size { usual: 10, most: 10 });
        assert_eq!(Size::new(Workers::Auto, 4, || 256 << 20), Size { usual: 1, most: 1 });
        assert_eq!(Size::new(Workers::PercentOfCpus(25), 2, || 0), Size { usual: 1, most: 1 });
    }
}

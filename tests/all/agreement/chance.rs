//! Seeded choices.

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct Chance {
    seed: u64,
    draws: u64,
}

impl Chance {
    pub fn new(seed: u64) -> Chance {
        Chance { seed, draws: 0 }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.draws += 1;
        (xxh3_64_with_seed(&self.draws.to_le_bytes(), self.seed) % limit as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Up to `count` of the choices, each at most once.
    pub fn sample<T>(&mut self, mut choices: Vec<T>, count: usize) -> Vec<T> {
        let mut chosen = Vec::new();
        while chosen.len() < count && !choices.is_empty() {
            chosen.push(choices.swap_remove(self.below(choices.len())));
        }
        chosen
    }
}

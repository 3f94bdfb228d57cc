//! Choices, drawn from the input eight bytes at a time.

use arbitrary::Unstructured;

/// All choices between two calls of `next_word` come from one eight-byte word of the input.
pub(super) struct ChoiceSource<'a, 'bytes> {
    input: &'a mut Unstructured<'bytes>,
    /// A pseudorandom word, used past the end of the input.
    fallback_word: u64,
    word: u64,
    /// How many of the word's bytes have been used.
    used: u32,
}

impl<'a, 'bytes> ChoiceSource<'a, 'bytes> {
    pub fn new(input: &'a mut Unstructured<'bytes>) -> Self {
        let fallback_word = splitmix64(input.arbitrary().unwrap_or(0));
        Self { input, fallback_word, word: 0, used: 0 }
    }

    /// Advances to the next word, and discards the rest of this one.
    pub fn next_word(&mut self) {
        self.fallback_word = splitmix64(self.fallback_word);
        self.word = match self.input.len() {
            0..8 => self.fallback_word,
            _ => self.input.arbitrary().unwrap_or(0),
        };
        self.used = 0;
    }

    fn next_byte(&mut self) -> u32 {
        if self.used == 8 {
            (self.word, self.used) = (splitmix64(self.word), 0);
        }
        self.used += 1;
        u32::from(self.word.to_le_bytes()[self.used as usize - 1])
    }

    /// A number below `limit`, or 0 if `limit` is 0.
    pub fn draw_below(&mut self, limit: u32) -> u32 {
        // Small choices take one byte each, so that changing a byte changes one choice.
        let bytes = limit.max(1).ilog2().saturating_sub(6).div_ceil(8) + 1;
        let fraction = (0..bytes).fold(0, |bits, _| bits << 8 | u128::from(self.next_byte()));
        ((fraction * u128::from(limit)) >> (8 * bytes)) as u32
    }

    pub fn draw_range(&mut self, low: u32, high: u32) -> u32 {
        low + self.draw_below(high.saturating_sub(low) + 1)
    }

    pub fn draw_bool(&mut self, numerator: u32, denominator: u32) -> bool {
        self.draw_below(denominator) >= denominator - numerator
    }

    pub fn choose<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.draw_below(choices.len() as u32) as usize].clone()
    }

    /// One of `choices`, with a probability proportional to its weight.
    pub fn choose_weighted<T: Copy>(&mut self, choices: &[(T, u32)]) -> T {
        let point = self.draw_below(choices.iter().map(|(_, weight)| weight).sum());
        let mut cumulative = 0;
        let chosen = choices.iter().find(|(_, weight)| {
            cumulative += weight;
            point < cumulative
        });
        chosen.expect("`point` is below the sum of the weights").0
    }

    /// One of the items, if there are any.
    pub fn choose_from<I: Iterator + Clone>(&mut self, mut items: I) -> Option<I::Item> {
        let index = self.draw_below(items.clone().count() as u32);
        items.nth(index as usize)
    }
}

/// One step of SplitMix64. It is fixed here, so that saved inputs outlive upgrades of other crates.
fn splitmix64(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

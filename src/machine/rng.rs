//! The random numbers behind every seeded game. They are our own, so no upgrade can change them.

/// Wang Yi's wyrand: one word of state, which native code can keep in a register.
#[derive(Clone, Debug)]
#[repr(transparent)]
pub struct Rng(pub(super) u64);

pub(super) const INCREMENT: u64 = 0xa076_1d64_78bd_642f;
pub(super) const SCRAMBLE: u64 = 0xe703_7ed1_a0b4_28db;

impl Rng {
    /// The generator for one numbered part (a game, a worker) of a seeded run.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(mix(mix(seed) ^ stream))
    }

    #[inline]
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(INCREMENT);
        let wide = u128::from(self.0) * u128::from(self.0 ^ SCRAMBLE);
        (wide >> 64) as u64 ^ wide as u64
    }

    /// A number from 0 up to, but without, `bound`. Its bias is at most `bound` in 2⁶⁴.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.word()) * bound as u128) >> 64) as usize
    }

    /// A number from 0 up to, but without, 1.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// The last step of SplitMix64: a bijection that spreads every bit over the word.
#[inline]
pub fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

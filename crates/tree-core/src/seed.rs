//! Random numbers that depend on position alone, never on threads or clocks.

const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

/// A SplitMix64 generator from which independent children can be derived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(u64);

impl Seed {
    /// The root of a family of generators.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    /// The generator for the `index`th part of this one's work: a forest's member, or a node's child.
    #[inline]
    pub fn child(self, index: usize) -> Self {
        Self(mix(mix(self.0) ^ (index as u64 + 1).wrapping_mul(GOLDEN_GAMMA)))
    }

    /// Draws 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        mix(self.0)
    }

    /// Draws a number from `0..bound`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// Swaps a random one of the items from there on into each of `places`, as in Fisher and Yates's shuffle.
    #[inline]
    pub fn shuffle<T>(&mut self, items: &mut [T], places: std::ops::Range<usize>) {
        places.for_each(|at| items.swap(at, at + self.below(items.len() - at)));
    }

    /// Draws a number from 0 up to 1.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }
}

#[inline]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

//! Sets of positions, which give any part of a sorted list in order without sorting it again.

#[derive(Clone, Debug)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    /// An empty set for positions below `len`.
    pub fn new(len: usize) -> Self {
        Self(vec![0; len.div_ceil(64)])
    }

    /// Replaces the content.
    #[inline]
    pub fn fill(&mut self, positions: impl IntoIterator<Item = u32>) {
        self.0.fill(0);
        positions.into_iter().for_each(|at| self.0[at as usize / 64] |= 1 << (at % 64));
    }

    #[inline]
    pub fn remove(&mut self, at: u32) {
        self.0[at as usize / 64] &= !(1 << (at % 64));
    }

    /// Visits the positions in ascending order.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(u32)) {
        for (index, mut word) in self.0.iter().copied().enumerate() {
            while word != 0 {
                visit(index as u32 * 64 + word.trailing_zeros());
                word &= word - 1;
            }
        }
    }
}

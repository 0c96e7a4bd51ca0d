//! Views of some of a node's rows.

use crate::{NodeRows, Scratch};

impl<'a> NodeRows<'a> {
    /// The node's rows in order, `len` at a time.
    pub fn chunks(&self, len: usize) -> impl Iterator<Item = NodeRows<'a>> {
        self.rows.chunks(len).zip(self.ticks.chunks(len)).map(|(rows, ticks)| self.part(rows, ticks))
    }

    /// Does `work` on the rows that have `code` in a column, of which there must be one.
    pub fn with_rows_of<T>(
        &self,
        feature: usize,
        code: u32,
        scratch: &mut Scratch,
        work: impl FnOnce(&NodeRows<'_>, &mut Scratch) -> T,
    ) -> T {
        let positions = self.gather(feature, &mut scratch.codes);
        let mut kept = 0;
        for at in 0..positions.len() {
            let matches = positions[at] == code;
            positions[kept] = at as u32;
            kept += usize::from(matches);
        }
        let (rows, ticks): (Vec<u32>, Vec<i64>) =
            positions[..kept].iter().map(|&at| (self.rows[at as usize], self.ticks[at as usize])).unzip();
        work(&self.part(&rows, &ticks), scratch)
    }

    fn part<'b>(&self, rows: &'b [u32], ticks: &'b [i64]) -> NodeRows<'b>
    where
        'a: 'b,
    {
        NodeRows { rows, ticks, total: ticks.iter().sum(), ..*self }
    }
}

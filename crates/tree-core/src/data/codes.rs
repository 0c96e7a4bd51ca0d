//! Rank codes, stored as narrowly as a column allows.

use crate::internal::pages;

/// An unsigned integer that holds a rank.
pub trait Code: Copy + Default + Into<u32> + Send + Sync {
    /// Narrows a rank that is known to fit.
    fn narrow(rank: u32) -> Self;

    /// The rank.
    #[inline(always)]
    fn widen(self) -> u32 {
        self.into()
    }
}

macro_rules! code {
    ($($width:ty),*) => {$(
        impl Code for $width {
            #[inline]
            fn narrow(rank: u32) -> Self {
                rank as Self
            }
        }
    )*};
}
code!(u8, u16, u32);

/// One code per row.
#[derive(Clone, Debug)]
pub enum Codes {
    /// Codes below 256.
    U8(Vec<u8>),
    /// Codes below 65,536.
    U16(Vec<u16>),
    /// Any codes.
    U32(Vec<u32>),
}

/// Evaluates an expression with the vector inside [`Codes`], so that its loops are compiled once per width.
#[macro_export]
macro_rules! with_codes {
    ($codes:expr, $name:ident => $body:expr) => {
        match $codes {
            $crate::data::Codes::U8($name) => $body,
            $crate::data::Codes::U16($name) => $body,
            $crate::data::Codes::U32($name) => $body,
        }
    };
}

impl Codes {
    /// Collects codes that are at most `greatest`.
    pub fn collect(greatest: usize, codes: impl Iterator<Item = u32>) -> Self {
        match greatest {
            0..=0xFF => Self::U8(pages::collect(codes.map(Code::narrow))),
            0x100..=0xFFFF => Self::U16(pages::collect(codes.map(Code::narrow))),
            _ => Self::U32(pages::collect(codes)),
        }
    }

    pub(super) fn len(&self) -> usize {
        with_codes!(self, codes => codes.len())
    }

    /// The code of one row. Loops should use [`with_codes!`] instead.
    #[inline]
    pub fn get(&self, row: usize) -> u32 {
        match self {
            Self::U8(codes) => codes[row].into(),
            Self::U16(codes) => codes[row].into(),
            Self::U32(codes) => codes[row],
        }
    }

    /// The codes of `rows`, in that order.
    pub fn select(&self, rows: &[u32]) -> Self {
        fn pick<C: Code>(codes: &[C], rows: &[u32]) -> Vec<C> {
            pages::collect(rows.iter().map(|&row| codes[row as usize]))
        }
        match self {
            Self::U8(codes) => Self::U8(pick(codes, rows)),
            Self::U16(codes) => Self::U16(pick(codes, rows)),
            Self::U32(codes) => Self::U32(pick(codes, rows)),
        }
    }
}

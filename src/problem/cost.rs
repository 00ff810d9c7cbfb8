//! The numbers in which moves are paid for.

use std::ops::Add;

/// A move's cost, or a path's. It is never negative, and its default is zero.
pub trait Cost: Copy + Default + PartialOrd + Add<Output = Self> + Into<f64> + Send + Sync {
    /// The byte that stands for exactly this cost, if there is one. A search then stores only that.
    fn to_byte(self) -> Option<u8> {
        None
    }

    /// Undoes [`to_byte`](Self::to_byte).
    fn from_byte(_byte: u8) -> Self {
        Self::default()
    }
}

macro_rules! cost {
    ($($number:ty),*) => {$(
        impl Cost for $number {
            #[inline(always)]
            fn to_byte(self) -> Option<u8> {
                Some(self as u8).filter(|&byte| Self::from(byte) == self)
            }

            #[inline(always)]
            fn from_byte(byte: u8) -> Self {
                byte.into()
            }
        }
    )*};
}

cost!(u32, f32, f64);

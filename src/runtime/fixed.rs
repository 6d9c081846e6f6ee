//! Sums that come out the same in any order.

use std::ops::AddAssign;

use bytemuck::{Pod, Zeroable};

const ONE: f64 = (1_u128 << 64) as f64;

/// A non-negative number below 2^64, with 64 bits after the point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Zeroable, Pod)]
#[repr(transparent)]
pub struct Fixed(u128);

impl Fixed {
    #[inline(always)]
    pub fn from_f64(value: f64) -> Self {
        let whole = value as u64;
        let fraction = ((value - whole as f64) * ONE) as u64;
        Self(u128::from(whole) << 64 | u128::from(fraction))
    }

    pub fn reciprocal(divisor: u32) -> Self {
        Self((1 << 64) / u128::from(divisor))
    }

    #[inline(always)]
    #[must_use]
    pub fn times(self, factor: u32) -> Self {
        Self(self.0 * u128::from(factor))
    }

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / ONE
    }
}

impl AddAssign for Fixed {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

//! The numbers in which moves are paid for.

use std::ops::Add;

/// A move's cost, or a path's. It is never negative, and its default is zero.
pub trait Cost: Copy + Default + PartialOrd + Add<Output = Self> + Into<f64> + Send + Sync {}

impl Cost for u32 {}
impl Cost for f32 {}
impl Cost for f64 {}

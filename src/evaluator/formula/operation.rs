//! The arithmetic of formulas: each operation's value and its derivatives.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Negate,
    Abs,
    Sqrt,
    Exp,
    Log,
    Tanh,
    If,
}

use Operation::*;

impl Operation {
    pub const FUNCTIONS: [(&str, Self); 8] = [
        ("abs", Abs),
        ("sqrt", Sqrt),
        ("exp", Exp),
        ("log", Log),
        ("tanh", Tanh),
        ("min", Min),
        ("max", Max),
        ("if", If),
    ];

    pub fn arity(self) -> usize {
        match self {
            Negate | Abs | Sqrt | Exp | Log | Tanh => 1,
            If => 3,
            _ => 2,
        }
    }

    /// Arguments past the arity are ignored.
    #[inline(always)]
    pub fn apply(self, [a, b, c]: [f64; 3]) -> f64 {
        // A choice made on a NaN would hide it, and the search would be ordered by accident.
        let unless_nan = |value: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { value };
        let truth = |holds: bool| unless_nan(f64::from(u8::from(holds)));
        match self {
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide => a / b,
            Power => a.powf(b),
            Min => unless_nan(a.min(b)),
            Max => unless_nan(a.max(b)),
            Less => truth(a < b),
            AtMost => truth(a <= b),
            Greater => truth(a > b),
            AtLeast => truth(a >= b),
            Equal => truth(a == b),
            Unequal => truth(a != b),
            Negate => -a,
            Abs => a.abs(),
            Sqrt => a.sqrt(),
            Exp => a.exp(),
            Log => a.ln(),
            Tanh => a.tanh(),
            If if a.is_nan() => a,
            If if a != 0.0 => b,
            If => c,
        }
    }

    /// The derivative in each argument, given the `value`. An infinite slope at 0 is taken as 0.
    #[inline(always)]
    pub fn slopes(self, [a, b, _]: [f64; 3], value: f64) -> [f64; 3] {
        match self {
            Add => [1.0, 1.0, 0.0],
            Subtract => [1.0, -1.0, 0.0],
            Multiply => [b, a, 0.0],
            Divide => [1.0 / b, -value / b, 0.0],
            Power if a == 0.0 => [f64::from(u8::from(b == 1.0)), 0.0, 0.0],
            Power => [b * value / a, value * a.abs().ln(), 0.0],
            Min | Max if value == a => [1.0, 0.0, 0.0],
            Min | Max => [0.0, 1.0, 0.0],
            Less | AtMost | Greater | AtLeast | Equal | Unequal => [0.0; 3],
            Negate => [-1.0, 0.0, 0.0],
            Abs | Sqrt if a == 0.0 => [0.0; 3],
            Abs => [a.signum(), 0.0, 0.0],
            Sqrt => [0.5 / value, 0.0, 0.0],
            Exp => [value, 0.0, 0.0],
            Log => [1.0 / a, 0.0, 0.0],
            Tanh => [1.0 - value * value, 0.0, 0.0],
            If if a != 0.0 => [0.0, 1.0, 0.0],
            If => [0.0, 0.0, 1.0],
        }
    }

    /// The result's degree in the parameters, from the arguments': 0, 1, or 2 for anything else.
    pub fn degree(self, [a, b, c]: [u8; 3]) -> u8 {
        match self {
            Add | Subtract | Negate => a.max(b),
            Multiply => (a + b).min(2),
            Divide if b == 0 => a,
            If if a == 0 => b.max(c),
            _ if a + b + c == 0 => 0,
            _ => 2,
        }
    }
}

//! The floating-point environment, and the functions of C's `<fenv.h>` that work on it.

use super::{Cell, Step, Stop, number, word};
use rustc_apfloat::{Round, Status, StatusAnd};

/// The functions that the interpreter knows, with x86-64's numbers for modes and exceptions.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FenvFunction {
    /// `fesetround`
    SetRounding,
    /// `feclearexcept`, of every exception.
    ClearExceptions,
    /// `fetestexcept`, of any of "invalid", "divide by zero" and "inexact".
    TestExceptions,
}

/// The others are left out: formats differ in when a result counts as tiny, and "overflow" always
/// comes with "inexact".
const MODELLED: [(Status, u64); 3] =
    [(Status::INVALID_OP, 0x01), (Status::DIV_BY_ZERO, 0x04), (Status::INEXACT, 0x20)];

pub(super) struct Environment {
    pub rounding: Round,
    /// `None` once they depend on an open choice, or on code that promises nothing about them.
    raised: Option<Status>,
}

impl Default for Environment {
    fn default() -> Environment {
        Environment { rounding: Round::NearestTiesToEven, raised: None }
    }
}

impl Environment {
    pub fn raise(&mut self, status: Status) {
        self.raised = self.raised.map(|raised| raised | status);
    }

    /// Raises the exceptions of a result, and gives its value.
    pub fn take<T>(&mut self, result: StatusAnd<T>) -> T {
        self.raise(result.status);
        result.value
    }

    /// From here on, any exception may or may not have been raised.
    pub fn forget_exceptions(&mut self) {
        self.raised = None;
    }

    pub fn call(&mut self, function: FenvFunction, argument: &Cell) -> Step<Cell> {
        let argument = number(argument)?;
        match function {
            FenvFunction::SetRounding => {
                self.rounding = match argument {
                    0 => Round::NearestTiesToEven,
                    0x400 => Round::TowardNegative,
                    0x800 => Round::TowardPositive,
                    0xc00 => Round::TowardZero,
                    _ => return Err(Stop::Undecided("an unknown rounding mode".into())),
                };
            }
            FenvFunction::ClearExceptions => self.raised = Some(Status::OK),
            FenvFunction::TestExceptions => {
                let Some(raised) = self.raised else { return Ok(Cell::Undef) };
                let bits = MODELLED.iter().filter(|row| raised.contains(row.0)).map(|row| row.1);
                return Ok(word(bits.sum::<u64>() & argument));
            }
        }
        Ok(word(0))
    }
}

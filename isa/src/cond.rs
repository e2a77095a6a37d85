//! Condition codes.

use crate::*;

/// A condition on the flags, numbered as in the encodings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Cond {
    O,
    No,
    B,
    Ae,
    E,
    Ne,
    Be,
    A,
    S,
    Ns,
    P,
    Np,
    L,
    Ge,
    Le,
    G,
}

impl Cond {
    pub const ALL: [Cond; 16] = {
        use Cond::*;
        [O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G]
    };

    /// The condition that holds exactly when this one does not.
    pub const fn invert(self) -> Cond {
        Cond::ALL[self as usize ^ 1]
    }

    /// The condition to test after exchanging the operands of a compare.
    /// Overflow, sign and parity have no counterpart, and are returned as they are.
    pub const fn swap(self) -> Cond {
        use Cond::*;
        match self {
            B => A,
            A => B,
            Ae => Be,
            Be => Ae,
            L => G,
            G => L,
            Ge => Le,
            Le => Ge,
            other => other,
        }
    }

    pub const fn jump(self) -> Op {
        [JO, JNO, JB, JAE, JE, JNE, JBE, JA, JS, JNS, JP, JNP, JL, JGE, JLE, JG][self as usize]
    }

    #[rustfmt::skip]
    pub const fn set(self) -> Op {
        [
            SETO, SETNO, SETB, SETAE, SETE, SETNE, SETBE, SETA,
            SETS, SETNS, SETP, SETNP, SETL, SETGE, SETLE, SETG,
        ][self as usize]
    }

    #[rustfmt::skip]
    pub const fn cmov(self) -> Op {
        [
            CMOVO, CMOVNO, CMOVB, CMOVAE, CMOVE, CMOVNE, CMOVBE, CMOVA,
            CMOVS, CMOVNS, CMOVP, CMOVNP, CMOVL, CMOVGE, CMOVLE, CMOVG,
        ][self as usize]
    }

    /// Looks up any of a condition's names, such as `nae`, `c` or `b`.
    pub fn from_name(name: &str) -> Option<Cond> {
        use Cond::*;
        let positive = name.strip_prefix('n').unwrap_or(name);
        let cond = match positive {
            "o" => O,
            "b" | "c" => B,
            "ae" => Ae,
            "e" | "z" => E,
            "be" => Be,
            "a" => A,
            "s" => S,
            "p" | "pe" => P,
            "po" => Np,
            "l" => L,
            "ge" => Ge,
            "le" => Le,
            "g" => G,
            _ => return None,
        };
        Some(if positive == name { cond } else { cond.invert() })
    }
}

/// The name of each immediate of `vcmpps`, as in `vcmpltps`.
#[rustfmt::skip]
pub const FLOAT_PREDICATES: [&str; 32] = [
    "eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord",
    "eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt", "true",
    "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
];

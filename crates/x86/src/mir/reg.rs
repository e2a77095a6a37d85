//! Registers, virtual and physical, and sets of the physical ones.

use faro_dag::Register;
use faro_isa::{Shape, Width};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Class {
    Gpr,
    Vector,
}

/// A register. 0 to 15 are the general ones in encoding order, 16 to 31 the vector ones, and the
/// rest are virtual.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reg(u32);

pub const PHYSICAL: usize = 32;
/// Sets of physical registers.
pub const GPRS: u32 = 0xffff;
pub const VECTORS: u32 = !GPRS;
pub const R12_TO_R15: u32 = 0xf000;

impl Reg {
    pub const RAX: Reg = Reg(0);
    pub const RCX: Reg = Reg(1);
    pub const RDX: Reg = Reg(2);
    pub const RBX: Reg = Reg(3);
    pub const RSP: Reg = Reg(4);
    pub const RBP: Reg = Reg(5);
    pub const RSI: Reg = Reg(6);
    pub const RDI: Reg = Reg(7);
    pub const R10: Reg = Reg(10);
    pub const R11: Reg = Reg(11);
    pub const XMM0: Reg = Reg(16);
    pub const XMM15: Reg = Reg(31);
    /// The lack of a register.
    pub const NONE: Reg = Reg(u32::MAX);

    pub const fn physical(index: usize) -> Reg {
        Reg(index as u32)
    }

    /// The virtual register `number`.
    pub fn numbered(number: u32, class: Class) -> Reg {
        Reg(PHYSICAL as u32 + 2 * number + class as u32)
    }

    pub fn is_physical(self) -> bool {
        self.0 < PHYSICAL as u32
    }

    /// A physical register's number, from 0 to 31, or a virtual one's.
    pub fn index(self) -> usize {
        if self.is_physical() { self.0 as usize } else { (self.0 as usize - PHYSICAL) / 2 }
    }

    /// A virtual register's number. That of any other is past the end of every table.
    pub fn virtual_index(self) -> usize {
        (self.0.wrapping_sub(PHYSICAL as u32) / 2) as usize
    }

    /// A physical register's bit in a set.
    pub const fn bit(self) -> u32 {
        1 << self.0
    }

    pub fn class(self) -> Class {
        let is_vector = if self.is_physical() { self.0 >= 16 } else { self.0 & 1 == 1 };
        if is_vector { Class::Vector } else { Class::Gpr }
    }

    pub fn shape(self, width: Width) -> Shape {
        match self.class() {
            Class::Gpr => Shape::Gpr(width),
            Class::Vector => Shape::Vector(width),
        }
    }

    /// A physical register as the assembler knows it.
    pub fn at(self, width: Width) -> faro_mc::Reg {
        match self.class() {
            Class::Gpr => faro_mc::Reg::gpr(self.0 as u8, width),
            Class::Vector => faro_mc::Reg::vector(self.0 as u8 - 16, width),
        }
    }
}

impl From<Register> for Reg {
    fn from(register: Register) -> Reg {
        Reg(register.0.into())
    }
}

/// The physical registers of a set, in order.
pub fn members(mut set: u32) -> impl Iterator<Item = Reg> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| Reg(set.trailing_zeros()));
        set &= set.wrapping_sub(1);
        lowest
    })
}

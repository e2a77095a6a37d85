//! What the instructions that move lanes do, byte by byte, and what they cost.
//!
//! Operands are numbered in Intel order without the destination, and every size is in bytes. A
//! *half* is 16 bytes: most ymm instructions do to each half what their xmm form does, and most
//! zmm instructions do the same four times.

use crate::{Cpu, Op, Timing, Width};

/// Every form in `tables/lanes.txt`, in its order.
pub static LANE_FORMS: &[LaneForm] = {
    use {Lanes::*, Reach::*, Side::*};
    include!(concat!(env!("OUT_DIR"), "/lanes.rs"))
};

/// Every form in `tables/lanes-avx512.txt`, in its order.
pub static AVX512_LANE_FORMS: &[LaneForm] = {
    use {Lanes::*, Reach::*, Side::*};
    include!(concat!(env!("OUT_DIR"), "/lanes_avx512.rs"))
};

/// An instruction that moves lanes, at one width and with one kind of last operand.
#[derive(Debug)]
pub struct LaneForm {
    pub op: Op,
    pub lanes: Lanes,
    /// That of the result. The rest of its register is cleared.
    pub width: Width,
    pub last: LastOperand,
    pub is_float: bool,
    /// The position in its table of the first form that does just the same.
    pub job: u8,
    timings: [Timing; Cpu::ALL.len()],
}

/// Any vector operand that is last may also be a folded load. `Memory` is for the forms whose cost
/// is not that of a load and then the instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LastOperand {
    Vector,
    Memory,
    Gpr,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Side {
    Low,
    High,
}

/// The bytes among which a permutation chooses.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reach {
    /// The low eight of each half. The others stay.
    LowQuad,
    HighQuad,
    Half,
    /// A ymm register, or each half of a zmm one.
    Whole,
}

/// A way to move lanes. A number is the size of an element.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Lanes {
    /// The lowest element, then zeros.
    Lowest(u8),
    /// The lowest element, everywhere.
    Broadcast(u8),
    /// One element of each pair, twice.
    Duplicate(u8, Side),
    /// The low elements, zero-extended from one size to the other.
    Extend(u8, u8),
    /// The low bytes of each element, from one size to the other.
    Truncate(u8, u8),
    /// Each element from the operand that its bit of the immediate names.
    Blend(u8),
    /// The same by the bits of a mask register.
    BlendMasked(u8),
    /// Each byte from the operand that the sign of its control byte names.
    BlendBytes,
    /// Each element from the place that its field of the immediate names.
    Permute(u8, Reach),
    /// Like `Permute` in a half, but the half's high eight bytes come from the second operand.
    Shuffle(u8),
    /// One side of each half of both operands, interleaved.
    Unpack(u8, Side),
    /// Toward one side of each element, filling with zeros. The immediate counts bytes for a whole
    /// half, and otherwise bits.
    Shift(u8, Side),
    /// Each half of the first operand above that of the second, shifted down by the immediate.
    Align,
    /// All of the first operand above all of the second, shifted down by so many elements.
    AlignWhole(u8),
    /// The first operand, with the lowest element of the second at the place of the immediate.
    Insert(u8),
    /// `vinsertps`: any dword to any place, then zeros in any places.
    InsertAndZero,
    /// The part that the immediate names, of an operand of this size.
    Extract(u8),
    /// Each half from any half of two operands, or zero.
    PermuteHalves,
    /// Any two blocks of 16 bytes from the first operand, then any two from the second.
    ShuffleBlocks,
    /// Each byte from the place in its half that its control byte names, or zero.
    LookUpBytes,
    /// Each element from the place that its control element names.
    LookUp(u8),
    /// The same from two operands, with the control between them.
    LookUpTwo(u8),
    /// With a control of bytes that are 0 or 255.
    And,
    Or,
    /// Elements of twice this size from both operands, narrowed with unsigned saturation.
    Pack(u8),
}

/// Where one byte of a result comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Route {
    Zero,
    Byte {
        operand: u8,
        index: u8,
    },
    /// The byte, provided that the high side of its element is zero.
    Narrowed {
        operand: u8,
        index: u8,
    },
    /// The byte in the same place of either operand, provided that the other's is zero.
    Either,
    /// Not a whole byte of any operand.
    Mixed,
}

impl LaneForm {
    pub fn timing(&self, cpu: Cpu) -> Timing {
        self.timings[cpu as usize]
    }

    /// The form of an instruction that works on vector registers, or else any of that width.
    pub fn of(op: Op, width: Width) -> Option<&'static LaneForm> {
        let forms = LANE_FORMS.iter().filter(|form| form.op == op && form.width == width);
        forms.min_by_key(|form| form.last != LastOperand::Vector)
    }

    /// The bytes of an operand that the instruction may read.
    pub fn operand_bytes(&self, operand: usize) -> usize {
        let width = self.width.bytes() as usize;
        match self.lanes {
            Lanes::Lowest(size) | Lanes::Broadcast(size) | Lanes::Extract(size) => size.into(),
            Lanes::Duplicate(8, Side::Low) if width == 16 => 8,
            Lanes::Extend(from, to) => width / usize::from(to / from),
            Lanes::Truncate(from, to) => width * usize::from(from / to),
            Lanes::Insert(size) if operand == 1 => size.into(),
            Lanes::BlendMasked(_) if operand == 2 => 8,
            _ => width,
        }
    }

    /// Where the byte at a place in the whole register comes from. `control` is the value of the
    /// operand that [`Lanes::control_operand`] names, if there is one.
    #[inline(always)]
    pub const fn route(&self, at: u8, immediate: u8, control: &[u8]) -> Route {
        let width = self.width.bytes() as u8;
        if at < width { self.lanes.route(width, at, immediate, control) } else { Route::Zero }
    }
}

impl PartialEq for LaneForm {
    fn eq(&self, other: &LaneForm) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Reach {
    pub const fn bytes(self) -> u8 {
        match self {
            Reach::LowQuad | Reach::HighQuad => 8,
            Reach::Half => 16,
            Reach::Whole => 32,
        }
    }

    /// Whether the byte at this place is chosen, rather than left alone.
    pub const fn covers(self, at: u8) -> bool {
        match self {
            Reach::LowQuad => at & 8 == 0,
            Reach::HighQuad => at & 8 != 0,
            Reach::Half | Reach::Whole => true,
        }
    }

    /// The lowest bit and the mask of the immediate's field for the element at a place. Fields
    /// follow one another and wrap round, so eight dwords share four fields.
    pub const fn field(self, size: u8, at: u8) -> (u8, u8) {
        let choices = self.bytes() >> size.ilog2();
        let bits = choices.ilog2() as u8;
        (((at >> size.ilog2()) * bits) % 8, choices - 1)
    }
}

impl Lanes {
    pub const fn operand_count(self) -> usize {
        use Lanes::*;
        match self {
            Lowest(_) | Broadcast(_) | Duplicate(..) | Extend(..) | Truncate(..) | Permute(..)
            | Shift(..) | Extract(_) => 1,
            BlendBytes | BlendMasked(_) | LookUpTwo(_) => 3,
            _ => 2,
        }
    }

    pub const fn has_immediate(self) -> bool {
        use Lanes::*;
        matches!(
            self,
            Blend(_)
                | Permute(..)
                | Shuffle(_)
                | Shift(..)
                | Align
                | AlignWhole(_)
                | Insert(_)
                | InsertAndZero
                | Extract(_)
                | PermuteHalves
                | ShuffleBlocks
        )
    }

    /// The operand that steers the bytes of the others.
    pub const fn control_operand(self) -> Option<usize> {
        match self {
            Lanes::LookUp(_) => Some(0),
            Lanes::LookUpBytes | Lanes::LookUpTwo(_) | Lanes::And => Some(1),
            Lanes::BlendBytes | Lanes::BlendMasked(_) => Some(2),
            _ => None,
        }
    }

    #[inline(always)]
    const fn route(self, width: u8, at: u8, immediate: u8, control: &[u8]) -> Route {
        const fn byte(operand: u8, index: u8) -> Route {
            Route::Byte { operand, index }
        }
        /// The place that a field of the immediate names.
        const fn chosen(size: u8, reach: Reach, at: u8, immediate: u8) -> u8 {
            let (shift, mask) = reach.field(size, at);
            (at & !(reach.bytes() - 1)) + (immediate >> shift & mask) * size + (at & (size - 1))
        }
        /// The place that an element of the control names, among more than any instruction has.
        const fn looked_up(size: u8, at: u8, control: &[u8]) -> u8 {
            control[(at & !(size - 1)) as usize].wrapping_mul(size) + (at & (size - 1))
        }
        let (half, place) = (at & !15, at & 15);
        match self {
            Lanes::Lowest(size) if at < size => byte(0, at),
            Lanes::Broadcast(size) => byte(0, at & (size - 1)),
            Lanes::Duplicate(size, side) => byte(0, at & !size | (side as u8 * size)),
            Lanes::Extend(from, to) if at & (to - 1) < from => {
                byte(0, (at >> to.ilog2()) * from + (at & (to - 1)))
            }
            Lanes::Lowest(_) | Lanes::Extend(..) => Route::Zero,
            Lanes::Truncate(from, to) => byte(0, (at >> to.ilog2()) * from + (at & (to - 1))),
            Lanes::Blend(size) => byte(immediate >> ((at >> size.ilog2()) % 8) & 1, at),
            Lanes::BlendMasked(size) => {
                let element = at >> size.ilog2();
                byte(control[element as usize / 8] >> (element % 8) & 1, at)
            }
            Lanes::BlendBytes => byte(control[at as usize] >> 7, at),
            Lanes::Permute(size, reach) if reach.covers(at) => {
                byte(0, chosen(size, reach, at, immediate))
            }
            Lanes::Permute(..) => byte(0, at),
            Lanes::Shuffle(size) => byte(place / 8, chosen(size, Reach::Half, at, immediate)),
            Lanes::Unpack(size, side) => {
                let element = place >> size.ilog2();
                byte(element % 2, half + 8 * side as u8 + element / 2 * size + (at & (size - 1)))
            }
            Lanes::Shift(size, _) if size < 16 && !immediate.is_multiple_of(8) => Route::Mixed,
            Lanes::Shift(size, side) => {
                let count = if size < 16 { immediate / 8 } else { immediate };
                let inside = at & (size - 1);
                match side {
                    Side::High if count <= inside => byte(0, at - count),
                    Side::Low if count < size - inside => byte(0, at + count),
                    _ => Route::Zero,
                }
            }
            Lanes::Align => match place.saturating_add(immediate) {
                from @ 0..32 => byte(1 - from / 16, half + from % 16),
                _ => Route::Zero,
            },
            Lanes::AlignWhole(size) => {
                let from = at + (immediate.wrapping_mul(size) & (width - 1));
                byte((from < width) as u8, from & (width - 1))
            }
            Lanes::Insert(size) => {
                let is_inserted = at & !(size - 1) == immediate.wrapping_mul(size) & (width - 1);
                if is_inserted { byte(1, at & (size - 1)) } else { byte(0, at) }
            }
            Lanes::InsertAndZero if immediate >> (at / 4) & 1 != 0 => Route::Zero,
            Lanes::InsertAndZero if at / 4 == immediate >> 4 & 3 => {
                byte(1, (immediate >> 6) * 4 + at % 4)
            }
            Lanes::InsertAndZero => byte(0, at),
            Lanes::Extract(size) => byte(0, (immediate.wrapping_mul(width) & (size - 1)) + at),
            Lanes::PermuteHalves => match immediate >> (half / 4) {
                field if field & 8 != 0 => Route::Zero,
                field => byte(field >> 1 & 1, (field & 1) * 16 + place),
            },
            Lanes::ShuffleBlocks => byte(at / 32, (immediate >> (half / 8) & 3) * 16 + place),
            Lanes::LookUpBytes => match control[at as usize] {
                steer @ ..0x80 => byte(0, half + steer % 16),
                _ => Route::Zero,
            },
            Lanes::LookUp(size) => byte(1, looked_up(size, at, control) & (width - 1)),
            Lanes::LookUpTwo(size) => {
                let from = looked_up(size, at, control);
                byte(if from & width == 0 { 0 } else { 2 }, from & (width - 1))
            }
            Lanes::And => match control[at as usize] {
                0 => Route::Zero,
                0xff => byte(0, at),
                _ => Route::Mixed,
            },
            Lanes::Or => Route::Either,
            Lanes::Pack(size) => Route::Narrowed {
                operand: place / 8,
                index: half + 2 * (at & 7 & !(size - 1)) + (at & (size - 1)),
            },
        }
    }
}

//! Remembers recent encodings. Most instructions recur but for their numbers and symbols, and looking
//! one up takes a fraction of the time that choosing its form and encoding it do.

use std::cell::Cell;

use faro_isa::form::class;

use super::encode::{Encoding, encode};
use crate::{Error, Inst, Operand, RegName};

const LOG2_ENTRIES: u32 = 10;

/// All that an encoding's layout depends on: the mnemonic with the operands' kinds and registers,
/// then the memory operand with the sizes that its displacement and the immediate fit.
type Key = [u64; 2];

/// Empty until the first instruction, as iced's tables take half a millisecond to build.
#[derive(Default)]
pub(super) struct Encoder(Option<Memo>);

struct Memo {
    encoder: iced_x86::Encoder,
    /// Indexed by the key's hash.
    entries: Vec<Entry>,
}

/// One cache line: the other passes evict the table between functions, so a look-up costs what it loads.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Entry {
    key: Key,
    encoding: Encoding,
}

/// The key of no instruction.
const VACANT: Key = [u64::MAX; 2];

thread_local! {
    /// No entry depends on a module, so a thread's next one can use the same table.
    static SPARE: Cell<Option<Memo>> = const { Cell::new(None) };
}

impl Memo {
    #[cold]
    fn take() -> Memo {
        SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| Memo {
            encoder: iced_x86::Encoder::new(64),
            entries: vec![Entry { key: VACANT, encoding: Encoding::default() }; 1 << LOG2_ENTRIES],
        })
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        if let Some(memo) = self.0.take() {
            _ = SPARE.try_with(|spare| spare.set(Some(memo)));
        }
    }
}

impl Encoder {
    #[inline]
    pub fn encode(&mut self, inst: &Inst) -> Result<&Encoding, Error> {
        let memo = self.0.get_or_insert_with(Memo::take);
        let (key, displacement, immediate) = split(inst).unwrap_or((VACANT, 0, 0));
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let entry =
            &mut memo.entries[(key.into_iter().fold(0, mix) >> (64 - LOG2_ENTRIES)) as usize];
        if key[0] == VACANT[0] || entry.key != key {
            let encoding = encode(&mut memo.encoder, inst)?;
            *entry =
                Entry { key: if encoding.scales_displacement { VACANT } else { key }, encoding };
        } else {
            entry.encoding.set_numbers(displacement, immediate);
            debug_assert!(
                encode(&mut memo.encoder, inst).is_ok_and(|fresh| fresh == entry.encoding),
                "the remembered encoding of {inst:?} is wrong"
            );
        }
        Ok(&entry.encoding)
    }
}

/// The key, the displacement and the immediate. `None` for the few instructions with two immediates
/// or two addresses, and for those with decorations.
#[inline]
fn split(inst: &Inst) -> Option<(Key, i64, i64)> {
    const MEMORY: u8 = 0xf0;
    const IMMEDIATE: u8 = 0xf1;
    const SYMBOL: u8 = 0xf2;
    const TARGET: u8 = 0xf3;
    const ABSENT: u8 = 0xff;
    const _: () = assert!(RegName::COUNT <= MEMORY, "no register has these bytes");
    if !inst.decorations.is_empty() {
        return None;
    }

    let (mut shape, mut displacement, mut immediate) = (u64::from(inst.op.to_u16()), None, None);
    let mut rest = 0;
    for operand in inst.operands() {
        let kind = match *operand {
            Operand::Reg(reg) => reg.index(),
            Operand::Mem(ref mem) => {
                let [base, index, segment] = [mem.base, mem.index, mem.segment]
                    .map(|reg| reg.map_or(ABSENT, RegName::index));
                let reloc = mem.symbol.map_or(ABSENT, |_| mem.reloc as u8);
                let size = u8::from(mem.displacement != 0)
                    + u8::from(i8::try_from(mem.displacement).is_err());
                rest = u64::from_le_bytes([
                    base, index, segment, mem.scale, mem.bytes, reloc, size, 0,
                ]);
                displacement.replace(mem.displacement.into()).is_none().then_some(MEMORY)?
            }
            Operand::Imm(value) => immediate.replace(value).is_none().then_some(IMMEDIATE)?,
            Operand::Symbol(_) => SYMBOL,
            Operand::Target(_) => TARGET,
        };
        shape = shape << 8 | u64::from(kind);
    }
    // A mnemonic needs fewer than 13 bits, which leaves room for the count and the classes.
    let classes = immediate.map_or(0, |value| Operand::Imm(value).class() >> class::ONE.ilog2());
    let shape = (shape << 3 | inst.operands().len() as u64) << 16 | classes;
    Some(([shape, rest], displacement.unwrap_or(0), immediate.unwrap_or(0)))
}

const _: () = assert!(faro_isa::Op::COUNT < 1 << 13 && size_of::<Entry>() == 64);

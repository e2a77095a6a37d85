//! Remembers recent encodings. Most instructions recur but for their symbols, and looking one up
//! takes a fraction of the time that choosing its form and encoding it do.

use super::encode::{Encoding, encode};
use crate::{Error, Inst, Operand, Reg};

const LOG2_ENTRIES: u32 = 10;

/// All that an encoding depends on: the mnemonic with the operands' kinds and registers, the memory
/// operand, and the immediate.
type Key = [u64; 3];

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
const VACANT: Key = [u64::MAX; 3];

impl Encoder {
    #[inline]
    pub fn encode(&mut self, inst: &Inst) -> Result<&Encoding, Error> {
        let memo = self.0.get_or_insert_with(|| Memo {
            encoder: iced_x86::Encoder::new(64),
            entries: vec![Entry { key: VACANT, encoding: Encoding::default() }; 1 << LOG2_ENTRIES],
        });
        let key = key(inst).unwrap_or(VACANT);
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let entry =
            &mut memo.entries[(key.into_iter().fold(0, mix) >> (64 - LOG2_ENTRIES)) as usize];
        if key[0] == VACANT[0] || entry.key != key {
            *entry = Entry { key, encoding: encode(&mut memo.encoder, inst)? };
        }
        Ok(&entry.encoding)
    }
}

/// `None` for the few instructions with two immediates or two addresses.
#[inline]
fn key(inst: &Inst) -> Option<Key> {
    // No register has these bytes.
    const MEMORY: u8 = 0xf0;
    const IMMEDIATE: u8 = 0xf1;
    const SYMBOL: u8 = 0xf2;
    const TARGET: u8 = 0xf3;
    const ABSENT: u8 = 0xff;
    let byte = |reg: Reg| (reg.kind as u8) << 4 | reg.number;

    let (mut shape, mut memory, mut immediate) = (u64::from(inst.op.to_u16()), None, None);
    let mut address_rest = [0; 2];
    for operand in inst.operands() {
        let kind = match *operand {
            Operand::Reg(reg) => byte(reg),
            Operand::Mem(ref mem) => {
                let [base, index, segment] =
                    [mem.base, mem.index, mem.segment].map(|reg| reg.map_or(ABSENT, byte));
                let [a, b, c, d] = mem.displacement.to_le_bytes();
                address_rest = [segment, mem.symbol.map_or(ABSENT, |_| mem.reloc as u8)];
                let word = u64::from_le_bytes([a, b, c, d, base, index, mem.scale, mem.bytes]);
                memory.replace(word).is_none().then_some(MEMORY)?
            }
            Operand::Imm(value) => {
                immediate.replace(value as u64).is_none().then_some(IMMEDIATE)?
            }
            Operand::Symbol(_) => SYMBOL,
            Operand::Target(_) => TARGET,
        };
        shape = shape << 8 | u64::from(kind);
    }
    // A mnemonic needs fewer than 13 bits, which leaves room for the count.
    let shape = (shape << 3 | inst.operands().len() as u64) << 16
        | u64::from(u16::from_le_bytes(address_rest));
    Some([shape, memory.unwrap_or(0), immediate.unwrap_or(0)])
}

const _: () = assert!(faro_isa::Op::COUNT < 1 << 13 && size_of::<Entry>() == 64);

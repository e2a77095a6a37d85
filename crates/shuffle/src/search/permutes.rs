//! Moves whose immediate or control can fetch each element from anywhere within a reach.
//!
//! Such an instruction leaves the order of its operand open. Trying every order is too slow, so
//! each [`Layout`] proposes the one that some cheap earlier instruction would give.

use super::estimate::estimate;
use super::menu::InstructionChoice;
use super::moves::Moves;
use super::want::{HIGH_HALF, LOW_HALF, Profile, WantedBytes, places, repeated};
use crate::Control;
use faro_isa::{Lanes, Reach, Width};

#[derive(Clone, Copy)]
enum Layout {
    /// Each byte where its source has it: the operand is a source, a blend, or moved halves.
    Natural,
    /// In each half the lowest source's bytes, then the others': the operand is a `vshufps` or a
    /// `vshufpd`.
    BySource,
    /// Each byte where an unpack of two sources puts it.
    Interleaved,
    /// The top of one source, then the bottom of another: the operand is a `vpalignr`.
    Aligned,
    /// The blocks of this size that each half of the result needs, side by side: the operand is
    /// any shuffle of such blocks.
    Gathered(u8),
}

impl Layout {
    /// The place in the operand that it proposes for each byte of data.
    fn homes(self, p: &Profile) -> Option<WantedBytes> {
        match self {
            Layout::Natural => Some(p.want),
            Layout::BySource => {
                let lowest = p.sources.iter().map(|&source| p.first(source) / 32).min()?;
                Some(WantedBytes(
                    p.want.0.map(|byte| byte & !8 | if byte / 32 == lowest { 0 } else { 8 }),
                ))
            }
            Layout::Interleaved => {
                Some(WantedBytes(p.want.0.map(|byte| byte & 16 | (byte % 8 * 2))))
            }
            Layout::Aligned => {
                let &[first, second] = &p.sources[..] else { return None };
                let [a, b] = [first, second].map(|source| {
                    places(source).fold(0u16, |read, at| read | 1 << (p.want.0[at] % 16))
                });
                let (bottom, top) = (a.min(b), a.max(b));
                let start = top.trailing_zeros();
                (bottom >> start == 0)
                    .then(|| WantedBytes(p.want.0.map(|byte| byte.wrapping_sub(start as u8))))
            }
            Layout::Gathered(size) => {
                let (mut homes, slots) = (p.want, u32::from(16 / size));
                for half in [LOW_HALF, HIGH_HALF] {
                    let blocks = blocks_read(p, half, size);
                    if blocks.count_ones() > slots {
                        return None;
                    }
                    let lowest = (blocks.trailing_zeros() << size.ilog2()) / 32;
                    for at in places(p.data & half) {
                        let byte = p.want.0[at];
                        let rank = (blocks & ((1 << (byte >> size.ilog2())) - 1)).count_ones();
                        let gap = if u32::from(byte / 32) == lowest {
                            0
                        } else {
                            slots - blocks.count_ones()
                        };
                        homes.0[at] = (rank + gap) as u8 * size + (byte & (size - 1));
                    }
                }
                Some(homes)
            }
        }
    }
}

/// A bit for each block of the sources, of 4 bytes or more, that some places read.
pub fn blocks_read(p: &Profile, mask: u32, size: u8) -> u64 {
    places(p.data & mask).fold(0, |blocks, at| blocks | 1 << (p.want.0[at] >> size.ilog2()))
}

/// The wanted bytes that one choice of an instruction moves: an element, or the same element of
/// both halves. Spare bytes are free.
#[derive(Clone, Copy, PartialEq)]
struct Cell(u64);

impl Cell {
    const FREE: Cell = Cell(u64::MAX);

    fn union(self, other: Cell) -> Option<Cell> {
        const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        let nonzero = |bytes: u64| (((bytes & LOW_BITS) + LOW_BITS) | bytes) & !LOW_BITS;
        let clash = nonzero(!self.0) & nonzero(!other.0) & nonzero(self.0 ^ other.0);
        (clash == 0).then_some(Cell(self.0 & other.0))
    }
}

/// How an instruction's choices divide a register into cells.
#[derive(Clone, Copy)]
struct Grid {
    size: u8,
    reach: Reach,
    /// Whether one choice serves both halves.
    is_shared: bool,
    /// Whether the high side of each half comes from a second operand.
    is_binary: bool,
    cells: usize,
}

/// The place in its reach from which each cell is fetched, unless it is free.
type InstructionChoices = [Option<u8>; 8];

impl Grid {
    fn choices(self) -> usize {
        usize::from(self.reach.bytes() >> self.size.ilog2())
    }

    fn places(self, cell: usize) -> u32 {
        let element = ((1 << self.size) - 1) << (cell * usize::from(self.size));
        if self.is_shared { repeated(element, 16) } else { element }
    }

    /// The word that a cell lies in, its lowest bit there, and a mask of as many bits as it has.
    fn position(self, cell: usize) -> (usize, usize, u64) {
        let start = cell * usize::from(self.size);
        (start / 8, start % 8 * 8, u64::MAX >> (64 - 8 * self.size))
    }

    fn read(self, want: &WantedBytes, cell: usize) -> Cell {
        let (word, shift, mask) = self.position(cell);
        let element = |word: usize| u64::from_le_bytes(want.0.as_chunks().0[word]) >> shift | !mask;
        Cell(element(word) & if self.is_shared { element(word + 2).rotate_left(32) } else { !0 })
    }

    /// The cell must be free.
    fn write(self, want: &mut WantedBytes, cell: usize, Cell(bytes): Cell) {
        let (word, shift, mask) = self.position(cell);
        let mut put = |word: usize, element: u64| {
            let own = &mut want.0.as_chunks_mut().0[word];
            *own = (u64::from_le_bytes(*own) & !((!element & mask) << shift)).to_le_bytes();
        };
        put(word, bytes);
        if self.is_shared {
            put(word + 2, bytes >> 32);
        }
    }

    /// Gives each cell its home if that is vacant, and then the rest the nearest vacancy.
    fn arrange(
        self,
        p: &Profile,
        homes: &WantedBytes,
    ) -> Option<([WantedBytes; 2], InstructionChoices)> {
        let (size, within) = (usize::from(self.size), self.choices() - 1);
        let mut operands = [[Cell::FREE; 8]; 2];
        let mut choices: InstructionChoices = [None; 8];
        for is_spilling in [false, true] {
            for cell in 0..self.cells {
                let (data, start) = (p.data & self.places(cell), (cell * size) as u8);
                if choices[cell].is_some()
                    || (data == 0 && (!is_spilling || p.zero & self.places(cell) == 0))
                {
                    continue;
                }
                let is_chosen = self.reach.covers(start);
                let home = match places(data).next() {
                    Some(at) if is_chosen => usize::from(homes.0[at] >> self.size.ilog2()) & within,
                    _ => cell & within,
                };
                let operand = &mut operands[usize::from(self.is_binary && start & 8 != 0)];
                let content = self.read(&p.want, cell);
                let tried = if is_spilling && is_chosen { within } else { 0 };
                choices[cell] = (0..=tried).map(|distance| home ^ distance).find_map(|choice| {
                    let slot = &mut operand[cell & !within | choice];
                    *slot = slot.union(content)?;
                    Some(choice as u8)
                });
                if is_spilling {
                    choices[cell]?;
                }
            }
        }
        let mut wants = [WantedBytes::FREE; 2];
        for (want, cells) in wants.iter_mut().zip(operands) {
            let used = cells.into_iter().enumerate().filter(|&(_, content)| content != Cell::FREE);
            used.for_each(|(cell, content)| self.write(want, cell, content));
        }
        Some((wants, choices))
    }

    /// A free cell of a splat joins the splat. Any other stays where it is.
    fn immediate(self, choices: &InstructionChoices) -> u8 {
        let is_chosen = |cell: &usize| self.reach.covers(*cell as u8 * self.size);
        let mut made = (0..self.cells).filter(is_chosen).filter_map(|cell| choices[cell]);
        let splat = made.next().filter(|&first| made.all(|choice| choice == first));
        (0..self.cells).filter(is_chosen).fold(0, |immediate, cell| {
            let (shift, mask) = self.reach.field(self.size, cell as u8 * self.size);
            immediate | choices[cell].or(splat).unwrap_or(cell as u8 & mask) << shift
        })
    }
}

impl<'a> Moves<'a, '_> {
    pub fn permute(&mut self, instruction: &'a InstructionChoice, size: u8, reach: Reach) {
        let p = self.profile;
        let is_binary = instruction.form.lanes == Lanes::Shuffle(size);
        let helps = match reach {
            Reach::Whole => p.crossing != 0 || (size == 4 && p.grain == 4 && p.moved != 0),
            Reach::Half => {
                p.moved != 0
                    && (p.grain >= size || (size == 4 && !is_binary && p.sources.len() == 2))
            }
            Reach::LowQuad => p.grain == 2 && p.moved != 0 && p.moved & 0xff00_ff00 == 0,
            Reach::HighQuad => p.grain == 2 && p.moved != 0 && p.moved & 0x00ff_00ff == 0,
        };
        if !helps {
            return;
        }
        let is_wide = instruction.form.width == Width::B256;
        let is_shared = is_wide && reach != Reach::Whole && size < 8;
        let cells = (if is_wide && !is_shared { 32 } else { 16 }) >> size.ilog2();
        let grid = Grid { size, reach, is_shared, is_binary, cells };
        let layouts: &[Layout] = match p.sources.len() {
            _ if size == 2 => &[Layout::Natural],
            1 => &[Layout::Natural],
            _ if p.grain < size && reach == Reach::Half => &[Layout::Natural, Layout::Interleaved],
            _ => &[Layout::Natural, Layout::BySource],
        };
        for layout in layouts {
            let Some((wants, choices)) = layout.homes(p).and_then(|homes| grid.arrange(p, &homes))
            else {
                continue;
            };
            // Finer work is better left to one `vpshufb`, unless it is just a blend or an unpack.
            if reach == Reach::Half
                && p.grain < size
                && estimate(self.setting, &wants[0]).total() > instruction.cost.total() + 100
            {
                continue;
            }
            if instruction.form.lanes == Lanes::LookUp(4) {
                self.push(instruction, 0, &wants[..1], Some(dword_control(&choices)));
            } else {
                self.push(
                    instruction,
                    grid.immediate(&choices),
                    &wants[..1 + usize::from(is_binary)],
                    None,
                );
            }
        }
    }

    pub fn look_up_bytes(&mut self, instruction: &'a InstructionChoice) {
        let p = self.profile;
        if p.moved | self.zeros() == 0 {
            return;
        }
        self.look_up_from(instruction, Layout::Natural);
        if p.sources.len() > 1 || p.crossing != 0 {
            self.look_up_from(instruction, Layout::Gathered(8));
            self.look_up_from(instruction, Layout::Gathered(4));
            self.look_up_from(instruction, Layout::Aligned);
        }
    }

    fn look_up_from(&mut self, instruction: &'a InstructionChoice, layout: Layout) -> Option<()> {
        let p = self.profile;
        let homes = layout.homes(p)?;
        let (mut want, mut control) = (WantedBytes::FREE, Control::new(p.width()));
        for at in places(p.data) {
            let home = homes.0[at] % 16;
            want.put(at & 16 | usize::from(home), p.want.0[at])?;
            control.set(at, home);
        }
        places(self.zeros()).for_each(|at| control.set(at, 0x80));
        self.push(instruction, 0, &[want], Some(control));
        Some(())
    }
}

fn dword_control(choices: &InstructionChoices) -> Control {
    let mut control = Control::new(Width::B256);
    for (cell, choice) in choices.iter().enumerate() {
        if let Some(choice) = *choice {
            control.set(4 * cell, choice);
            (1..4).for_each(|byte| control.set(4 * cell + byte, 0));
        }
    }
    control
}

//! Guesses what a want will cost, from its profile alone.
//!
//! The guess only orders moves, so a wrong one costs speed and never correctness. It is exact for
//! most wants of one instruction, and otherwise errs on the low side.

use super::Setting;
use super::menu::InstructionChoices;
use super::merges::blend_mask;
use super::pattern::Pattern;
use super::permutes::blocks_read;
use super::want::{HIGH_HALF, LOW_HALF, Profile, SOURCE, WantedBytes, elements_touched, repeated};
use crate::{Cost, Source};
use faro_isa::Reach;

const LOW_QUADS: u32 = 0x00ff_00ff;

pub(super) fn estimate(setting: &Setting, want: &WantedBytes) -> Cost {
    if let Some((_, cost)) = setting.ready_made(want) {
        return cost;
    }
    let p = &Profile::of(want);
    let menu = setting.menu;
    // A half that is all zeros comes free with an xmm instruction or a move of halves.
    let is_spare = |half: u32| p.data & half == 0 && (half == HIGH_HALF || p.crossing != 0);
    let spare = [LOW_HALF, HIGH_HALF].into_iter().filter(|&half| is_spare(half)).sum::<u32>();
    let guess = Guess { setting, choices: menu.choices(p.width()), p, zeros: p.zero & !spare };

    let (mut fetch, mut is_all_memory) = (Cost::NONE, true);
    for &source in &p.sources {
        let source = setting.source_of(p.first(source));
        is_all_memory &= matches!(source, Source::Memory { .. });
        fetch = fetch.beside(match source {
            Source::Register { .. } => Cost::NONE,
            Source::Memory { .. } => menu.load,
            Source::Gpr { .. } => menu.from_gpr,
        });
    }
    let whole = fetch.then(if is_all_memory && guess.is_one_load() {
        Cost::NONE
    } else if p.crossing == 0 {
        guess.in_lane(&p.sources)
    } else {
        guess.across_lanes(is_all_memory)
    });
    guess.by_insertion().map_or(whole, |cost| cost.or(whole))
}

struct Guess<'a> {
    setting: &'a Setting<'a>,
    choices: &'a InstructionChoices,
    p: &'a Profile,
    /// The zeros that take work.
    zeros: u32,
}

impl Guess<'_> {
    /// With a scalar inserted last, straight from memory or a general register.
    fn by_insertion(&self) -> Option<Cost> {
        let (p, menu) = (self.p, self.setting.menu);
        if !p.is_narrow() {
            return None;
        }
        p.sources.iter().rev().find_map(|&source| {
            let (bytes, insertion) = match self.setting.source_of(p.first(source)) {
                Source::Gpr { bytes } => (bytes, menu.insert_gpr),
                Source::Memory { bytes: bytes @ ..=8 } => (bytes, menu.insert_memory),
                _ => return None,
            };
            let is_one_element = elements_touched(source, bytes).count_ones() == bytes.into();
            is_one_element.then(|| estimate(self.setting, &p.want.only(!source)).then(insertion))
        })
    }

    /// Whether it is a run of bytes from one source, once or repeated.
    fn is_one_load(&self) -> bool {
        let p = self.p;
        let (first, start) = (p.first(p.data), p.data.trailing_zeros() as u8);
        let repeats = |period: u8| {
            let base = first.wrapping_sub(start & (period - 1));
            start & (period - 1) <= first % 32
                && p.data & p.want.differs(&WantedBytes::run(base, period), !0) == 0
        };
        self.zeros == 0 && p.sources.len() == 1 && [32, 16, 8, 4, 2, 1].into_iter().any(repeats)
    }

    /// The cheapest instruction that always does just what is wanted. `Reach::Whole` takes those that
    /// cross halves, and `Reach::Half` the others, as if each way were in the right half.
    fn fixed(&self, ways: &[u32], reach: Reach) -> Option<Cost> {
        let p = self.p;
        let (compared, patterns) = if reach == Reach::Whole {
            (31, &self.choices.crossing)
        } else {
            (15, &self.choices.in_lane)
        };
        let is_one_way = |places: u32| ways.iter().filter(|&way| way & places != 0).count() <= 1;
        let is_pure =
            |places: u32| is_one_way(places) && (p.data & places == 0 || self.zeros & places == 0);
        let mut best: Option<Cost> = None;
        // One byte rules out most patterns.
        let last = p.data.ilog2() as usize;
        let is_near =
            |pattern: &Pattern| (pattern.indices.0[last] ^ p.want.0[last]) & compared == 0;
        for &(pattern, cost) in patterns.iter().filter(|(pattern, _)| is_near(pattern)) {
            let [first, second] = pattern.operands;
            let astray = p.want.differs(&pattern.indices, compared) | !(first | second);
            if p.data & astray == 0 && is_pure(first) && is_pure(second) {
                let needs_zero = self.zeros & (first | second) != 0;
                let cost = cost.then(if needs_zero { self.setting.menu.zero } else { Cost::NONE });
                best = Some(best.map_or(cost, |best| best.or(cost)));
            }
        }
        best
    }

    /// Whether both halves move the data of a mask alike.
    fn is_uniform(&self, mask: u32) -> bool {
        let both = mask & mask.rotate_left(16);
        let want = &self.p.want;
        both == 0 || both & want.differs(&want.with_halves_swapped(), 15) == 0
    }

    /// Whether a shuffle with an immediate can move the data of one way and make these zeros.
    fn has_immediate(&self, way: u32, zeros: u32) -> bool {
        let p = self.p;
        let rotation = p.rotation_of(way);
        let is_rotation = way & !p.rotated_by(rotation) == 0;
        if zeros != 0 {
            let is_filled = |filled: u32| way & filled == 0 && zeros & !filled == 0;
            let is_shift = |size: u8| {
                let (down, up) = (rotation, 16 - rotation);
                (down < size && is_filled(repeated(((1 << down) - 1) << (size - down), size)))
                    || (up < size && is_filled(repeated((1 << up) - 1, size)))
            };
            let is_insertion = p.is_narrow()
                && p.grain >= 4
                && elements_touched(way & p.moved, 4).count_ones() == 4;
            return is_insertion || (is_rotation && [2, 4, 8, 16].into_iter().any(is_shift));
        }
        let grain = if way == p.data { p.grain } else { p.want.only(way).grain() };
        let stays_in = |quads: u32| {
            way & p.moved & !quads == 0 && way & p.want.differs(&WantedBytes::PLACES, 8) == 0
        };
        is_rotation
            || grain == 8
            || (self.is_uniform(way)
                && (grain == 4 || (grain == 2 && (stays_in(LOW_QUADS) || stays_in(!LOW_QUADS)))))
    }

    /// Putting one way in place, with these zeros.
    fn arrange(&self, way: u32, zeros: u32) -> Cost {
        let choices = self.choices;
        if way & self.p.moved != 0 {
            if self.has_immediate(way, zeros) { choices.shuffle } else { choices.look_up }
        } else if zeros == 0 {
            Cost::NONE
        } else {
            self.blend(way, zeros)
                .map_or(choices.and, |blend| blend.then(self.setting.menu.zero).or(choices.and))
        }
    }

    fn blend(&self, first: u32, second: u32) -> Option<Cost> {
        let dwords = blend_mask(first, second, 4).map(|_| self.choices.blend_dwords);
        dwords.or_else(|| blend_mask(first, second, 2).map(|_| self.choices.blend_words))
    }

    /// As if each way were one register with its halves where they are needed.
    fn in_lane(&self, ways: &[u32]) -> Cost {
        let (p, choices) = (self.p, self.choices);
        let mut best = match *ways {
            [way] => self.arrange(way, self.zeros),
            _ => self.apart(ways),
        };
        if p.moved | self.zeros == 0 || best.total() <= choices.shuffle.total() {
            return best;
        }
        if ways.len() <= 2 {
            best = self.fixed(ways, Reach::Half).map_or(best, |fixed| fixed.or(best));
        }
        if let [first, second] = *ways {
            let parts_at = |places: u32| {
                (first & places == 0 && second & !places == 0)
                    || (second & places == 0 && first & !places == 0)
            };
            let rotation = p.rotation_of(p.data);
            let is_align = parts_at(repeated((1 << (16 - rotation)) - 1, 16))
                && p.rotated_by(rotation) == p.data;
            let has_immediate =
                self.zeros == 0 && (p.grain == 8 || (p.grain == 4 && self.is_uniform(p.data)));
            let is_insertion = p.is_narrow()
                && p.grain >= 4
                && ways
                    .iter()
                    .any(|&way| p.moved & !way == 0 && elements_touched(way, 4).count_ones() == 4);
            if (self.zeros == 0 && is_align)
                || (has_immediate && parts_at(LOW_QUADS))
                || is_insertion
            {
                return choices.shuffle.or(best);
            }
            // Gather what is needed of both into one register, then put it in order.
            if p.grain >= 4 || self.fits_in_blocks(4) {
                let last = if has_immediate { choices.shuffle } else { choices.look_up };
                best = best.or(choices.blend_dwords.then(last));
            }
        }
        best
    }

    /// Each way put in place on its own, then all merged.
    fn apart(&self, ways: &[u32]) -> Cost {
        let (p, choices, menu) = (self.p, self.choices, self.setting.menu);
        let (mut blended, mut cleared, mut merges) = (Cost::NONE, Cost::NONE, Cost::NONE);
        let (mut rest, mut zeros, mut has_control) = (p.data, self.zeros, false);
        for &way in ways {
            rest &= !way;
            let is_zeroing = way & p.moved != 0 || rest == 0;
            let mut own =
                self.arrange(way, if is_zeroing { std::mem::take(&mut zeros) } else { 0 });
            // Ways that are blended can share one control.
            if own == choices.look_up && std::mem::replace(&mut has_control, true) {
                own.work -= menu.control.work;
            }
            blended = blended.beside(own);
            cleared =
                cleared.beside(if way & p.moved == 0 { choices.and } else { choices.look_up });
            if rest != 0 {
                merges = merges.then(self.blend(rest, way).unwrap_or(choices.blend_bytes));
            }
        }
        let ored = (1..ways.len()).fold(cleared, |cost, _| cost.then(choices.or));
        blended.then(merges).or(ored)
    }

    /// Whether the blocks that each half of the result reads fit in a half.
    fn fits_in_blocks(&self, size: u8) -> bool {
        [LOW_HALF, HIGH_HALF]
            .iter()
            .all(|&half| blocks_read(self.p, half, size).count_ones() <= (16 / size).into())
    }

    /// Bringing the blocks that are read into one register, for a permutation of such blocks.
    fn gathering(&self, size: u8, permute: Cost) -> Cost {
        let (p, choices) = (self.p, self.choices);
        let blocks = |source: u32| {
            let read = blocks_read(
                p,
                source & repeated(1, p.grain.min(size)) | source & source.wrapping_neg(),
                size,
            );
            read >> (usize::from(p.first(source) & SOURCE) >> size.ilog2())
        };
        let (mut cost, mut taken) = (Cost::NONE, blocks(p.sources[0]));
        for own in p.sources[1..].iter().map(|&source| blocks(source)) {
            let per_half = 16 / u32::from(size);
            let fits_beside = |shift: u32| {
                [own, taken].iter().all(|blocks| {
                    (blocks >> shift & ((1 << per_half) - 1)).count_ones() <= per_half / 2
                })
            };
            cost = cost.then(if own & taken == 0 {
                choices.blend_dwords
            } else if fits_beside(0) && fits_beside(per_half) {
                choices.shuffle
            } else {
                // The source needs a shuffle of its own, beside the others' permutation.
                let work = choices.shuffle.work.max(permute.work - self.setting.menu.control.work);
                Cost::work(work).then(choices.blend_dwords)
            });
            taken |= own;
        }
        cost
    }

    fn across_lanes(&self, is_all_memory: bool) -> Cost {
        let (p, menu) = (self.p, self.setting.menu);
        let ways = p.paired_halves();
        let one_move = if is_all_memory {
            menu.load
        } else if p.is_narrow() {
            menu.extract_half
        } else if p.crossing & LOW_HALF == 0 {
            menu.insert_half
        } else {
            menu.permute_halves
        };
        let more_moves = ways.iter().filter(|&way| way & p.crossing != 0).count() as u32 - 1;
        let halves = one_move.then(Cost::work(more_moves * one_move.work / 2));
        let mut best = halves.then(self.in_lane(&ways));
        if p.sources.len() == 1 {
            best = self.fixed(&p.sources, Reach::Whole).map_or(best, |fixed| fixed.or(best));
        }
        for (size, permute) in [(8, menu.permute_quads), (4, menu.permute_dwords)] {
            let rest = if p.grain < size {
                if p.grain >= 4 { self.choices.shuffle } else { self.choices.look_up }
            } else if self.zeros != 0 {
                self.choices.and
            } else {
                Cost::NONE
            };
            // Finer work comes before the permutation if each block is from one half, or after it.
            let is_by_block = elements_touched(p.crossing, size) & p.data == p.crossing;
            let cost = permute.then(rest);
            if cost.total() < best.total() && (is_by_block || self.fits_in_blocks(size)) {
                best = best.or(self.gathering(size, permute).then(cost));
            }
        }
        best
    }
}

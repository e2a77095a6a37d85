//! The instructions that always do the same: loads, splats, extensions, unpacks and packs. What each
//! does is worked out when faro is built.

use super::want::WantedBytes;
use faro_isa::{LANE_FORMS, LaneForm, Lanes, Route, Side, Width};

/// For each of [`LANE_FORMS`], its pattern if it has no immediate and no control.
pub static PATTERNS: [Option<Pattern>; LANE_FORMS.len()] = {
    let (mut patterns, mut number) = ([const { None }; LANE_FORMS.len()], 0);
    while number < patterns.len() {
        patterns[number] = Pattern::of(&LANE_FORMS[number]);
        number += 1;
    }
    patterns
};

pub struct Pattern {
    pub routes: [Route; 32],
    /// The index in its operand of each byte.
    pub indices: WantedBytes,
    /// The places that each operand fills. The others are zero.
    pub operands: [u32; 2],
    /// Whether any byte changes halves.
    pub crosses: bool,
}

/// The position in [`LANE_FORMS`] of a ymm unpack, by its side and the logarithm of its size.
const UNPACKS: [[usize; 4]; 2] = {
    let (mut positions, mut number) = ([[0; 4]; 2], 0);
    while number < LANE_FORMS.len() {
        if let (Lanes::Unpack(size, side), Width::B256) =
            (LANE_FORMS[number].lanes, LANE_FORMS[number].width)
        {
            positions[side as usize][size.ilog2() as usize] = number;
        }
        number += 1;
    }
    positions
};

impl Pattern {
    /// On ymm registers.
    pub fn of_unpack(size: u8, side: Side) -> &'static Pattern {
        let pattern = &PATTERNS[UNPACKS[side as usize][size.ilog2() as usize]];
        pattern.as_ref().expect("an unpack has a pattern")
    }

    const fn of(form: &LaneForm) -> Option<Pattern> {
        let lanes = form.lanes;
        if lanes.has_immediate() || lanes.control_operand().is_some() || matches!(lanes, Lanes::Or)
        {
            return None;
        }
        let mut pattern = Pattern {
            routes: [Route::Zero; 32],
            indices: WantedBytes::FREE,
            operands: [0; 2],
            crosses: false,
        };
        let mut at = 0;
        while at < 32 {
            let route = form.route(at as u8, 0, &[]);
            if let Route::Byte { operand, index } | Route::Narrowed { operand, index } = route {
                pattern.indices.0[at] = index;
                pattern.operands[operand as usize] |= 1 << at;
                pattern.crosses |= index as usize / 16 != at / 16;
            }
            pattern.routes[at] = route;
            at += 1;
        }
        Some(pattern)
    }
}

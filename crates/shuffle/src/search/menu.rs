//! The instructions on the menu for one tuning, each at its price.

use super::pattern::{PATTERNS, Pattern};
use crate::{Cost, LoopContext, Tuning};
use faro_isa::{LANE_FORMS, LaneForm, Lanes, LastOperand, Reach, Side, Width};

/// Enough to break a tie toward an instruction of the data's own domain, and no more.
const OTHER_DOMAIN: u32 = 2;
/// Of two plans that keep the processor as busy, the shorter is better.
const FETCHING: u32 = 10;
/// Outside loops, a load that is an instruction of its own also has to be decoded each time.
const DECODING: u32 = 30;
/// Latency counts this many times less where iterations overlap.
const HIDDEN_LATENCY: u32 = 4;
/// A register that is cleared when it is renamed.
const ZEROING: Cost = Cost::work(125);
/// A constant in a general register, and its move to a mask register.
const MASKING: Cost = Cost::work(345);
/// A constant that is made before its loop only takes up a register.
const HOISTED: Cost = Cost::work(50);

#[derive(Clone, Copy)]
pub struct InstructionChoice {
    pub form: &'static LaneForm,
    pub cost: Cost,
    /// For an instruction with no immediate and no control.
    pub pattern: Option<&'static Pattern>,
}

/// The choices at one width, and the prices that estimates are made of.
pub struct InstructionChoices {
    pub all: Vec<InstructionChoice>,
    /// Those of `all` that merge two sides in place.
    pub merges: Vec<InstructionChoice>,
    /// Each pattern on registers that stays in its halves, with its whole price.
    pub in_lane: Vec<(&'static Pattern, Cost)>,
    /// The same for the other patterns.
    pub crossing: Vec<(&'static Pattern, Cost)>,
    /// An in-lane shuffle with an immediate.
    pub shuffle: Cost,
    pub blend_dwords: Cost,
    pub blend_words: Cost,
    pub or: Cost,
    /// These three include their controls.
    pub blend_bytes: Cost,
    pub and: Cost,
    pub look_up: Cost,
}

pub struct Menu {
    pub narrow: InstructionChoices,
    pub wide: InstructionChoices,
    pub zero: Cost,
    pub control: Cost,
    pub mask: Cost,
    pub load: Cost,
    pub from_gpr: Cost,
    pub insert_gpr: Cost,
    pub insert_memory: Cost,
    pub extract_half: Cost,
    pub insert_half: Cost,
    pub permute_halves: Cost,
    pub permute_quads: Cost,
    /// With its control.
    pub permute_dwords: Cost,
}

impl Menu {
    pub fn new(tuning: Tuning) -> Menu {
        let load = Cost::work(plain_load(tuning).work);
        let (zero, control, mask, load) = if tuning.context == LoopContext::Straight {
            (ZEROING, load, MASKING, load.then(Cost::work(DECODING)))
        } else {
            (HOISTED, HOISTED, HOISTED, load)
        };
        let narrow = InstructionChoices::new(tuning, Width::B128, control);
        let wide = InstructionChoices::new(tuning, Width::B256, control);
        Menu {
            zero,
            control,
            mask,
            load,
            from_gpr: price(&narrow.all, Lanes::Lowest(4), LastOperand::Gpr),
            insert_gpr: price(&narrow.all, Lanes::Insert(4), LastOperand::Gpr),
            insert_memory: price(&narrow.all, Lanes::Insert(4), LastOperand::Memory),
            extract_half: in_registers(&narrow.all, Lanes::Extract(32)),
            insert_half: in_registers(&wide.all, Lanes::Insert(16)),
            permute_halves: in_registers(&wide.all, Lanes::PermuteHalves),
            permute_quads: in_registers(&wide.all, Lanes::Permute(8, Reach::Whole)),
            permute_dwords: in_registers(&wide.all, Lanes::LookUp(4)).then(control),
            narrow,
            wide,
        }
    }

    pub fn choices(&self, width: Width) -> &InstructionChoices {
        if width == Width::B128 { &self.narrow } else { &self.wide }
    }
}

impl InstructionChoice {
    pub fn is_merge(&self) -> bool {
        matches!(self.form.lanes, Lanes::Blend(_) | Lanes::BlendBytes | Lanes::Or)
    }
}

impl InstructionChoices {
    /// Of forms that do the same, only the cheapest is on the menu.
    fn new(tuning: Tuning, width: Width, control: Cost) -> InstructionChoices {
        let mut all: Vec<InstructionChoice> = Vec::with_capacity(LANE_FORMS.len());
        let mut positions = [0; LANE_FORMS.len()];
        for (number, form) in LANE_FORMS.iter().enumerate().filter(|(_, form)| form.width == width)
        {
            let pattern = PATTERNS[number].as_ref();
            let own = InstructionChoice { form, cost: cost_of(form, tuning), pattern };
            if usize::from(form.job) == number {
                positions[number] = all.len();
                all.push(own);
            } else if let same = &mut all[positions[usize::from(form.job)]]
                && own.cost.total() < same.cost.total()
            {
                *same = own;
            }
        }
        let price = |lanes| in_registers(&all, lanes);
        let and = price(Lanes::And).then(control);
        let (mut in_lane, mut crossing) = (Vec::new(), Vec::new());
        for InstructionChoice { form, cost, pattern } in
            all.iter().filter(|instruction| instruction.form.last == LastOperand::Vector)
        {
            let Some(pattern) = *pattern else { continue };
            let clearing = if matches!(form.lanes, Lanes::Pack(_)) { and } else { Cost::NONE };
            let list = if pattern.crosses { &mut crossing } else { &mut in_lane };
            list.push((pattern, clearing.then(*cost)));
        }
        InstructionChoices {
            merges: all.iter().copied().filter(InstructionChoice::is_merge).collect(),
            in_lane,
            crossing,
            and,
            shuffle: price(Lanes::Permute(4, Reach::Half)).or(price(Lanes::Unpack(4, Side::Low))),
            blend_dwords: price(Lanes::Blend(4)),
            blend_words: price(Lanes::Blend(2)),
            or: price(Lanes::Or),
            blend_bytes: price(Lanes::BlendBytes).then(control),
            look_up: price(Lanes::LookUpBytes).then(control),
            all,
        }
    }
}

fn price(choices: &[InstructionChoice], lanes: Lanes, last: LastOperand) -> Cost {
    let instruction = choices
        .iter()
        .find(|instruction| instruction.form.last == last && instruction.form.lanes == lanes);
    instruction.expect("lanes.txt has the forms that estimates rest on").cost
}

fn in_registers(choices: &[InstructionChoice], lanes: Lanes) -> Cost {
    price(choices, lanes, LastOperand::Vector)
}

fn plain_load(tuning: Tuning) -> Cost {
    let form = LANE_FORMS.iter().find(|form| form.lanes == Lanes::Lowest(32));
    form.expect("lanes.txt has a whole load").timing(tuning.cpu).into()
}

/// Every plan waits for its memory once, so only the latency beyond a plain load's counts.
pub fn cost_of(form: &LaneForm, tuning: Tuning) -> Cost {
    let mut cost = Cost::from(form.timing(tuning.cpu));
    if form.last == LastOperand::Memory {
        let merges = form.lanes.operand_count() > 1;
        let beyond = cost.latency.saturating_sub(plain_load(tuning).latency);
        // The loads of a loop run ahead of its other work.
        cost.latency = (if tuning.context == LoopContext::Straight { beyond } else { 0 })
            .max(if merges { 100 } else { 0 });
        // A model may count a load and a merge as one operation, but they take two ports.
        cost.work += if merges && form.timing(tuning.cpu).uops == 1 { 100 } else { 0 };
        if !merges && tuning.context == LoopContext::Straight {
            cost.work += DECODING;
        }
    }
    // Only the general register takes that long to arrive, and a chain of insertions does not wait for it.
    if form.last == LastOperand::Gpr && form.lanes.operand_count() > 1 {
        cost.latency = 100;
    }
    if tuning.context == LoopContext::Overlapped {
        cost.latency /= HIDDEN_LATENCY;
    }
    cost.then(Cost::work(
        FETCHING + if form.is_float == tuning.is_float { 0 } else { OTHER_DOMAIN },
    ))
}

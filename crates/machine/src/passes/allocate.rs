//! Has regalloc2 assign the registers that are still open, and writes the result as allocated code.
//!
//! When optimising, `spill` has made the values fit, and `coalesce` has usually chosen a register for
//! each that crosses blocks. regalloc2 then sees only the [`locals`], and the [`moves`] follow from
//! the registers. If either needs a live range split, regalloc2 gets the [`whole`] function, with the
//! choices as [`constraints`], and adds moves or spills of its own. Without optimisation its quick
//! allocator does all the work.

mod constraints;
mod locals;
mod moves;
mod whole;
mod write;

use faro_dag::Refusal;
use faro_isa::{Reg, RegClass, RegSet};
use regalloc2 as ra;

use crate::analysis::choices::Choices;
use crate::analysis::low_vectors::{LOW_VECTOR, low_operands};
use crate::ir::allocated;
use crate::ir::inst::Opcode;
use crate::ir::ssa::{self, RegOperandExt, allocator_set};
use locals::Locals;
use whole::{BlockLists, View};

/// Using one of these costs a push and a pop, unless the function's convention says otherwise.
const USUALLY_SAVED: RegSet = RegSet::of(&ssa::CALLEE_SAVED);
/// These need no prefix, and with few to choose from, equal code mostly gets equal registers.
const FIRST_GPRS: RegSet = RegSet::of(&[Reg::RAX, Reg::RCX, Reg::RDX]);
/// These often need a longer prefix.
const HIGH_VECTORS: RegSet = RegSet::xmm(8..=31);
/// These always need the longest prefix.
const EVEX_VECTORS: RegSet = RegSet::xmm(16..=31);

/// Memory that is reused from one function to the next.
#[derive(Default)]
pub struct Allocator {
    context: ra::Ctx,
    lists: BlockLists,
    locals: Locals,
}

/// Leaves `function` empty.
pub fn run(
    function: &mut ssa::Function,
    allocator: &mut Allocator,
    allocated: &mut allocated::Function,
) -> Result<(), Refusal> {
    let mut allocatable = function.info.frame_kind.allocatable();
    if function.info.vector_width.is_none() {
        allocatable -= RegSet::of_class(RegClass::Vector);
    }
    let environment = environment(function, allocatable);
    let check = |function: &ssa::Function, lists: &mut BlockLists, output: &ra::Output| {
        lists.fill(function);
        let view = View { function, lists, allocatable, clobbers: ssa::Function::clobbers };
        let mut checker = ra::checker::Checker::new(&view, &environment);
        checker.prepare(output);
        checker.run().expect("regalloc2's checker accepts the allocation");
    };
    if let Some(choices) = function.choices.take() {
        let narrowed = narrow_environment(function, &choices, &environment);
        let offered = narrowed.as_ref().unwrap_or(&environment);
        let regs = allocator.locals.assign(function, &choices, offered, &mut allocator.context);
        if let Some(settled) =
            regs.and_then(|regs| moves::find(function, &choices, regs, &environment))
        {
            if function.info.options.verifies {
                // The checker would take a copy within one register to overwrite its source.
                constraints::remove_copies(function, &choices);
                check(function, &mut allocator.lists, &settled.as_output(function));
            }
            write::write(function, &settled, allocated);
            return Ok(());
        }
        constraints::impose(function, &choices);
    }
    allocator.whole_function(function, allocatable, &environment)?;
    if function.info.options.verifies {
        check(function, &mut allocator.lists, &allocator.context.output);
    }
    write::write(function, &allocator.context.output, allocated);
    Ok(())
}

fn options(algorithm: ra::Algorithm) -> ra::RegallocOptions {
    ra::RegallocOptions { verbose_log: false, validate_ssa: false, algorithm }
}

impl Allocator {
    /// Leaves the answer in the context's output.
    fn whole_function(
        &mut self,
        function: &mut ssa::Function,
        allocatable: RegSet,
        environment: &ra::MachineEnv,
    ) -> Result<(), Refusal> {
        function.renumber();
        for index in low_operands(function) {
            let operand = &mut function.operands[index];
            if operand.fixed().is_none() {
                *operand =
                    ra::Operand::new(operand.vreg(), LOW_VECTOR, operand.kind(), operand.pos());
            }
        }
        self.lists.fill(function);
        let view = View {
            function,
            lists: &self.lists,
            allocatable,
            clobbers: ssa::Function::crossed_clobbers,
        };
        let algorithm =
            if function.info.optimizes() { ra::Algorithm::Ion } else { ra::Algorithm::Fastalloc };
        match ra::run_with_ctx(&view, environment, &options(algorithm), &mut self.context) {
            Ok(_) => Ok(()),
            Err(ra::RegAllocError::TooManyLiveRegs)
                if let Some(asm) = function
                    .code
                    .insts
                    .iter()
                    .find(|inst| matches!(inst.opcode, Opcode::Asm(_))) =>
            {
                let message = "inline assembly needs more registers than there are".into();
                Err(Refusal { location: asm.location, message })
            }
            Err(error) => panic!("regalloc2: {error}"),
        }
    }
}

fn environment(function: &ssa::Function, allocatable: RegSet) -> ra::MachineEnv {
    let optimizes = function.info.optimizes();
    let mut cheap = allocatable - (USUALLY_SAVED & function.info.callee_saved);
    if optimizes {
        let has_32 = !(allocatable & EVEX_VECTORS).is_empty();
        cheap -= if has_32 { EVEX_VECTORS } else { HIGH_VECTORS };
    }
    // The quick allocator would hand out saved registers first, so it gets them only if it must.
    let needs_dear = || {
        let mut fixed = function.operands.iter().filter_map(|operand| operand.fixed());
        !function.info.asms.is_empty() || fixed.any(|reg| !cheap.contains(reg))
    };
    let dear = if optimizes || needs_dear() { allocatable - cheap } else { RegSet::EMPTY };
    let by_class = |set| RegClass::ALL.map(|class| allocator_set(set & RegSet::of_class(class)));
    ra::MachineEnv {
        preferred_regs_by_class: by_class(cheap),
        non_preferred_regs_by_class: by_class(dear),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

/// regalloc2 has two tiers of registers, and starts anywhere within each. If the function has room
/// without those that are yet to be saved, the first tier is free to hold only [`FIRST_GPRS`].
fn narrow_environment(
    function: &ssa::Function,
    choices: &Choices,
    whole: &ra::MachineEnv,
) -> Option<ra::MachineEnv> {
    /// For what instructions clobber, and for the gaps that no range fits.
    const SPARE_REGISTERS: usize = 2;
    let (gpr, allocatable) = (RegClass::Gpr as usize, function.info.frame_kind.allocatable());
    let saved = allocatable & USUALLY_SAVED & function.info.callee_saved;
    let unsaved: RegSet = saved.iter().filter(|&reg| choices.timelines.is_untouched(reg)).collect();
    let usable = (allocatable & RegSet::GPRS) - unsaved;
    if !unsaved.is_empty() && function.peak_pressure[gpr] + SPARE_REGISTERS > usable.len() {
        return None;
    }
    let first = usable & FIRST_GPRS;
    let mut narrow = whole.clone();
    narrow.preferred_regs_by_class[gpr] = allocator_set(first);
    narrow.non_preferred_regs_by_class[gpr] = allocator_set(usable - first);
    Some(narrow)
}

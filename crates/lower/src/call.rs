//! Describes calls and signatures to the target, which assigns them to registers.

use faro_dag::{CallSite, Convention, Passed, Passing, Sign, Signature, Tail, Type, Unwind, Value};
use faro_ir::verdicts::CALL_ATTRIBUTES;
use faro_ir::{
    self as ir, Attr, Attrs, Callee, CallingConvention, Intrinsic, Result, Scope, bail, ensure,
};
use smallvec::SmallVec;

use crate::values::each_part;
use crate::{Lowering, unsupported};

/// The 32-bit conventions, which all mean C on x86-64.
const LIKE_C: [u16; 3] = [64, 65, 70];

fn convention(convention: CallingConvention, is_variadic: bool) -> Result<Convention> {
    Ok(match convention {
        // Their registers are not those that a `va_list` describes, or include rax.
        CallingConvention::PRESERVE_NONE
        | CallingConvention::SWIFT
        | CallingConvention::SWIFT_TAIL
            if is_variadic =>
        {
            bail!("variable arguments are not supported under `{convention}`")
        }
        CallingConvention::C | CallingConvention::SYSV64 => Convention::C,
        CallingConvention::FAST => Convention::Fast,
        CallingConvention::COLD => Convention::Cold,
        CallingConvention::PRESERVE_MOST => Convention::PreserveMost,
        CallingConvention::PRESERVE_ALL => Convention::PreserveAll,
        CallingConvention::PRESERVE_NONE => Convention::PreserveNone,
        CallingConvention::WIN64 => Convention::Win64,
        CallingConvention::SWIFT => Convention::Swift,
        CallingConvention::SWIFT_TAIL => Convention::SwiftTail,
        // Only the caller knows how many arguments there are to pop.
        CallingConvention::TAIL if is_variadic => Convention::Fast,
        CallingConvention::TAIL => Convention::Tail,
        CallingConvention(number) if LIKE_C.contains(&number) => Convention::C,
        _ => bail!("the calling convention `{convention}` is not supported"),
    })
}

/// How a value is passed, given its attributes at the call and at the callee.
fn passing(scope: Scope, own: Attrs, callee: Attrs) -> Result<Passing> {
    let has = |attr| own.has(attr) || callee.has(attr);
    if let Some(attr) = own.refused().chain(callee.refused()).next() {
        return unsupported(attr.keyword().as_bytes());
    }
    Ok(if has(Attr::ByVal) {
        let Some(ty) = own.ty.or(callee.ty) else { bail!("`byval` needs a type") };
        let align = own.stack_align.or(own.align).or(callee.align).unwrap_or(scope.align(ty));
        Passing::ByValue { bytes: scope.size(ty), align: align.bytes() }
    } else if has(Attr::StructRet) {
        Passing::ResultAddress
    } else if has(Attr::Nest) {
        Passing::Nest
    } else if has(Attr::SwiftSelf) {
        Passing::SwiftSelf
    } else if has(Attr::SwiftAsync) {
        Passing::SwiftAsync
    } else if has(Attr::SwiftError) {
        Passing::SwiftError
    } else if has(Attr::ZeroExt) {
        Passing::Extended(Sign::Unsigned)
    } else if has(Attr::SignExt) {
        Passing::Extended(Sign::Signed)
    } else {
        Passing::Plain
    })
}

fn push_passed<const N: usize>(
    scope: Scope,
    ty: ir::Type,
    how: Passing,
    list: &mut SmallVec<[Passed; N]>,
) {
    let is_aggregate = scope.is_aggregate(ty);
    each_part(scope, ty, 0, &mut |ty, offset| {
        list.push(Passed { ty, how: if is_aggregate { Passing::Field(offset as _) } else { how } });
    });
}

pub fn own_signature(f: &ir::Function) -> Result<Signature> {
    let mut signature = Signature {
        convention: convention(f.header.convention, f.variadic)?,
        ..Default::default()
    };
    for (index, &ty) in f.params.iter().enumerate() {
        let attrs = f.header.param_attrs.get(index);
        push_passed(f.scope, ty, passing(f.scope, attrs, attrs)?, &mut signature.parameters);
    }
    let how = passing(f.scope, f.header.result_attrs, f.header.result_attrs)?;
    push_passed(f.scope, f.result, how, &mut signature.results);
    signature.named = f.variadic.then_some(signature.parameters.len());
    Ok(signature)
}

impl Lowering<'_> {
    /// A `call`, `invoke` or `callbr`.
    pub(crate) fn call(
        &mut self,
        inst: ir::Inst,
        i: &ir::Instruction,
        call: &ir::Call,
    ) -> Result<()> {
        match call.callee {
            Callee::Asm(asm) => return self.inline_asm(inst, i, call, asm),
            _ if matches!(i.op, ir::Op::CallBr(_)) => bail!("`callbr` must call inline assembly"),
            Callee::Intrinsic(intrinsic, name) => {
                let is_trap = matches!(
                    intrinsic,
                    Intrinsic::Trap | Intrinsic::DebugTrap | Intrinsic::UbsanTrap
                );
                if is_trap && self.f.scope.string_attr(call.attrs, "trap-func-name").is_some() {
                    return unsupported(b"trap-func-name");
                }
                match intrinsic {
                    Intrinsic::Trap | Intrinsic::DebugTrap if call.attrs.has(Attr::NoMerge) => {
                        let stem = format!("{}.nomerge", intrinsic.stem());
                        let trap = { self.b.target }.intrinsic(&mut self.b, &stem, &[], &[]);
                        ensure!(trap.is_some(), "`nomerge` on a trap is not supported");
                    }
                    _ => self.intrinsic(inst, i, intrinsic, self.f.scope.bytes(name))?,
                }
            }
            Callee::Value(callee) => {
                if !self.inline_builtin(inst, i, call, callee) {
                    self.plain_call(inst, i, call, callee)?;
                }
            }
        }
        if let ir::Op::Invoke(_) = i.op {
            self.continue_in(i.blocks[0]);
        }
        Ok(())
    }

    fn plain_call(
        &mut self,
        inst: ir::Inst,
        i: &ir::Instruction,
        call: &ir::Call,
        callee: ir::Value,
    ) -> Result<()> {
        let header = self.f.callee_header(call);
        let has =
            |attr| call.attrs.has(attr) || header.is_some_and(|header| header.attrs.has(attr));
        self.check_call(call, header, callee)?;
        let signature = self.call_signature(i, call, header)?;

        let callee = match self.f.global(callee) {
            Some(global) => self.global_address(global),
            None => self.value(callee),
        };
        let arguments = self.parts(i.operands);
        let unwinds = match i.op {
            ir::Op::Invoke(_) => Some((self.edge_to(i.blocks[1]), self.clauses_of(i.blocks[1])?)),
            _ => None,
        };
        let tail = match call.tail {
            Some(ir::TailKind::MustTail) => {
                self.leave_frame();
                Tail::Must
            }
            Some(ir::TailKind::Tail) if self.may_tail_call(inst, &signature.results) => {
                self.check_any_guard();
                Tail::May
            }
            _ => Tail::No,
        };
        let site = CallSite {
            callee,
            signature: &signature,
            arguments: &arguments,
            tail,
            unwind: unwinds.as_ref().map(|(edge, clauses)| Unwind {
                pad: edge.target,
                arguments: &edge.arguments,
                clauses: *clauses,
            }),
            returns_twice: has(Attr::ReturnsTwice),
            no_merge: has(Attr::NoMerge),
        };
        if has(Attr::Cold) || has(Attr::NoReturn) {
            self.b.mark_cold();
        }
        if site.unwind.is_some() {
            self.save_stack_for_pad();
        }
        self.make_call(inst, &site);
        let is_defined = |attrs: Attrs| attrs.has(Attr::NoUndef);
        if i.ty == ir::Type::I1
            && (is_defined(call.result_attrs)
                || header.is_some_and(|own| is_defined(own.result_attrs)))
            && let Some(result) = self.definitions.lone_part(ir::Value::Inst(inst))
        {
            let result = self.never_poison(result);
            self.define(inst, &[result]);
        }
        Ok(())
    }

    /// Refuses what would change how the call is made.
    fn check_call(
        &self,
        call: &ir::Call,
        header: Option<&ir::Header>,
        callee: ir::Value,
    ) -> Result<()> {
        let scope = self.f.scope;
        if let Some(bundle) = self.f.bundles(call).first() {
            bail!(
                "the operand bundle `{}` is not supported",
                scope.bytes(bundle.tag).escape_ascii()
            );
        }
        let declared = header.map_or(Attrs::default(), |header| header.attrs);
        let mut strings = scope.string_attrs(call.attrs).chain(scope.string_attrs(declared));
        if let Some((key, _)) = strings.find(|(key, value)| CALL_ATTRIBUTES.refuses(key, value)) {
            return unsupported(key);
        }
        let is_untracked = call.attrs.has(Attr::NoCfCheck) && self.f.global(callee).is_none();
        ensure!(
            !(is_untracked && self.linking.tracks_branches),
            "`nocf_check` on an indirect call is not supported"
        );
        Ok(())
    }

    fn call_signature(
        &self,
        i: &ir::Instruction,
        call: &ir::Call,
        header: Option<&ir::Header>,
    ) -> Result<Signature> {
        let scope = self.f.scope;
        let (_, named, is_variadic) = scope.signature(call.signature).expect("a function type");
        let mut signature = Signature {
            convention: convention(call.convention, is_variadic)?,
            ..Default::default()
        };
        let mut named_parts = 0;
        for (index, (&operand, &own)) in
            i.operands.iter().zip(self.f.argument_attrs(call)).enumerate()
        {
            let declared = match header {
                Some(header) if index < named.len() => header.param_attrs.get(index),
                _ => own,
            };
            let how = passing(scope, own, declared)?;
            push_passed(scope, self.f.type_of(operand), how, &mut signature.parameters);
            if index < named.len() {
                named_parts = signature.parameters.len();
            }
        }
        signature.named = is_variadic.then_some(named_parts);
        let declared = header.map_or(call.result_attrs, |header| header.result_attrs);
        push_passed(
            scope,
            i.ty,
            passing(scope, call.result_attrs, declared)?,
            &mut signature.results,
        );
        Ok(signature)
    }

    fn make_call(&mut self, inst: ir::Inst, site: &CallSite) {
        match { self.b.target }.call(&mut self.b, site) {
            Some(results) => self.define(inst, &results),
            None => self.has_left = true,
        }
    }

    /// Calls a runtime function that does all of `inst`, and so may be its tail call.
    pub(crate) fn delegate(
        &mut self,
        inst: ir::Inst,
        name: &'static str,
        result: Type,
        arguments: &[Value],
    ) {
        let signature = Signature {
            parameters: arguments.iter().map(|&x| Passed::plain(self.b.ty(x))).collect(),
            results: (result != Type::VOID).then_some(Passed::plain(result)).into_iter().collect(),
            ..Default::default()
        };
        // Only the marker promises that a pointer is not into this frame.
        let call = self.f.inst(inst).op.call().map(|call| self.f.body.call(call));
        let marker = call.and_then(|call| call.tail);
        let needs_no_frame = match marker {
            Some(marker) => marker != ir::TailKind::NoTail,
            None => result.is_float(),
        };
        let is_tail = needs_no_frame && self.may_tail_call(inst, &signature.results);
        let site = CallSite {
            callee: self.b.runtime_address(name),
            signature: &signature,
            arguments,
            tail: if is_tail { Tail::May } else { Tail::No },
            unwind: None,
            returns_twice: false,
            no_merge: call.is_some_and(|call| self.f.call_has(call, Attr::NoMerge)),
        };
        self.make_call(inst, &site);
    }
}

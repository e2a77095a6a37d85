//! Calls: arguments against the signature, attributes, and the signatures of intrinsics.

use smallvec::SmallVec;

use super::types::check_operand_type;
use crate::{
    Attr, Attrs, Call, Callee, Constant, Constrained, Function, Intrinsic, Op, Result, Scope, Type,
    TypeKind, TypePattern, Value,
};

#[inline(never)]
pub(super) fn check(
    f: &Function,
    op: Op,
    result: Type,
    arguments: &[Value],
    call: &Call,
) -> Result<()> {
    let scope = f.scope;
    let Some((_, params, variadic)) = scope.signature(call.signature) else {
        bail!("a call needs a function type");
    };
    let (expected, found) = (params.len(), arguments.len());
    ensure!(
        found == expected || variadic && found > expected,
        "the call has {found} arguments, but its type has {expected}"
    );
    let is_intrinsic = matches!(call.callee, Callee::Intrinsic(..));
    for (index, (&argument, &attrs)) in arguments.iter().zip(f.argument_attrs(call)).enumerate() {
        let ty = f.type_of(argument);
        if let Some(&param) = params.get(index) {
            ensure!(
                ty == param,
                "argument {} is `{}`, not `{}`",
                index + 1,
                scope.display(ty),
                scope.display(param)
            );
        }
        if !(is_intrinsic && matches!(ty, Type::METADATA | Type::TOKEN)) {
            check_operand_type(scope, ty)?;
        }
        check_param_attrs(scope, attrs, ty)?;
    }
    ensure!(
        !matches!(op, Op::CallBr(_)) || matches!(call.callee, Callee::Asm(_)),
        "`callbr` can only call inline assembly"
    );
    if matches!(op, Op::Invoke(_)) {
        ensure!(f.header.personality.is_some(), "`invoke` needs a personality");
    }
    match call.callee {
        Callee::Value(callee) => ensure!(
            matches!(scope.kind(f.type_of(callee)), TypeKind::Pointer { .. }),
            "the callee must be a pointer"
        ),
        Callee::Intrinsic(intrinsic, name) => {
            let name = scope.bytes(name);
            ensure!(
                fits_intrinsic(f, result, arguments, intrinsic, name),
                "`{}` cannot be called as `{}`, or an argument must be a constant",
                name.escape_ascii(),
                scope.display(call.signature)
            );
        }
        Callee::Asm(_) => {}
    }
    Ok(())
}

/// The attributes of a parameter or an argument must suit its type.
#[inline(always)]
pub(super) fn check_param_attrs(scope: Scope, attrs: Attrs, ty: Type) -> Result<()> {
    const OF_POINTERS: [Attr; 3] = [Attr::ByVal, Attr::StructRet, Attr::ElementType];
    if !OF_POINTERS.iter().any(|&attr| attrs.has(attr)) {
        return Ok(());
    }
    for attr in OF_POINTERS {
        ensure!(
            !attrs.has(attr) || matches!(scope.kind(ty), TypeKind::Pointer { .. }),
            "`{}` needs a pointer",
            attr.keyword()
        );
    }
    ensure!(
        !attrs.has(Attr::ByVal)
            || attrs.ty.is_some_and(|ty| scope.is_sized(ty) && scope.size(ty) < 1 << 31),
        "`byval` needs a type with a size, of less than 2 GiB"
    );
    Ok(())
}

fn fits_intrinsic(
    f: &Function,
    result: Type,
    arguments: &[Value],
    intrinsic: Intrinsic,
    name: &[u8],
) -> bool {
    let scope = f.scope;
    let mut types = SmallVec::<[Type; 8]>::new();
    types.push(result);
    arguments.iter().for_each(|&argument| types.push(f.type_of(argument)));
    let mut patterns = intrinsic.signature();
    if intrinsic == Intrinsic::Constrained
        && let Some(operation) = Constrained::from_name(name)
    {
        while types.last() == Some(&Type::METADATA) {
            types.pop();
        }
        patterns = match operation {
            Constrained::Binary(op) if op.is_float() => Intrinsic::Pow.signature(),
            Constrained::Binary(_) => return false,
            Constrained::Cast(op) => {
                return matches!(types[..], [to, from] if scope.check_cast(op, from, to).is_ok());
            }
            Constrained::Compare { .. } if arguments.len() < 3 => return false,
            Constrained::Compare { .. } => {
                &[TypePattern::MaskOf(1), TypePattern::Float, TypePattern::Same(1)]
            }
            Constrained::Intrinsic(intrinsic) => intrinsic.signature(),
        };
    }
    let (patterns, is_open) = match patterns {
        [fixed @ .., TypePattern::Rest] => (fixed, true),
        fixed => (fixed, false),
    };
    let site = Site { f, types: &types, arguments };
    (types.len() == patterns.len() || is_open && types.len() > patterns.len())
        && patterns
            .iter()
            .enumerate()
            .all(|(position, &pattern)| site.fits(pattern, types[position], position))
        && site.fits_further_rules(intrinsic)
}

/// A call of an intrinsic: the result's type and the arguments', as patterns number them.
struct Site<'a> {
    f: &'a Function<'a>,
    types: &'a [Type],
    arguments: &'a [Value],
}

impl Site<'_> {
    fn fits(&self, pattern: TypePattern, ty: Type, position: usize) -> bool {
        let scope = self.f.scope;
        let is_vector = scope.lanes(ty).is_some();
        let shaped_like = |other: usize| scope.lanes(ty) == scope.lanes(self.types[other]);
        match pattern {
            TypePattern::Void => ty == Type::VOID,
            TypePattern::Any | TypePattern::Rest => true,
            TypePattern::Bits(bits) => scope.kind(ty) == TypeKind::Int(bits),
            TypePattern::Imm => self.f.unsigned(self.arguments[position - 1]).is_some(),
            TypePattern::Ptr => scope.is_pointer(ty) && !is_vector,
            TypePattern::Word => scope.is_int(ty) && !is_vector,
            TypePattern::Int => scope.is_int(ty),
            TypePattern::Float => scope.is_float(ty),
            TypePattern::Vector => is_vector,
            TypePattern::IntVector => scope.is_int(ty) && is_vector,
            TypePattern::FloatVector => scope.is_float(ty) && is_vector,
            TypePattern::Meta => {
                matches!(self.f.constant(self.arguments[position - 1]), Some(Constant::Metadata(_)))
            }
            TypePattern::Same(other) => ty == self.types[other],
            TypePattern::Lane(other) => ty == scope.scalar(self.types[other]),
            TypePattern::MaskOf(other) => scope.scalar(ty) == Type::I1 && shaped_like(other),
            TypePattern::IntsOf(other) => scope.is_int(ty) && shaped_like(other),
            TypePattern::PtrsOf(other) => scope.is_pointer(ty) && shaped_like(other),
            TypePattern::Pair(&first, &second) => matches!(
                scope.kind(ty),
                TypeKind::Struct { fields: &[a, b], .. }
                    if self.fits(first, a, position) && self.fits(second, b, position)
            ),
        }
    }

    /// The rules on widths, lengths and immediates that patterns do not express.
    fn fits_further_rules(&self, intrinsic: Intrinsic) -> bool {
        let scope = self.f.scope;
        let ty = |position: usize| self.types[position];
        let width = |position| u64::from(scope.bits(scope.scalar(ty(position))));
        let lanes = |ty| u64::from(scope.lanes(ty).unwrap_or(1));
        let imm =
            |position: usize| self.f.unsigned(self.arguments[position - 1]).unwrap_or(u64::MAX);
        let is_part = |part, whole, at: u64| {
            scope.scalar(part) == scope.scalar(whole)
                && at.saturating_add(lanes(part)) <= lanes(whole)
        };
        let is_half = |half, whole| is_part(half, whole, 0) && 2 * lanes(half) == lanes(whole);
        match intrinsic {
            Intrinsic::Bswap => width(0) % 16 == 0,
            Intrinsic::SCmp | Intrinsic::UCmp => width(0) >= 2,
            Intrinsic::Prefetch => imm(2) < 2 && imm(3) < 4 && imm(4) < 2,
            Intrinsic::IsFpClass => imm(2) < 1 << 10,
            Intrinsic::PtrMask => width(2) == 64,
            Intrinsic::SMulFix
            | Intrinsic::SMulFixSat
            | Intrinsic::SDivFix
            | Intrinsic::SDivFixSat => imm(3) < width(0),
            Intrinsic::UMulFix
            | Intrinsic::UMulFixSat
            | Intrinsic::UDivFix
            | Intrinsic::UDivFixSat => imm(3) <= width(0),
            Intrinsic::VectorExtract => is_part(ty(0), ty(1), imm(2)),
            Intrinsic::VectorInsert => is_part(ty(2), ty(0), imm(3)),
            Intrinsic::VectorSplice => u64::from((imm(3) as i32).unsigned_abs()) <= lanes(ty(0)),
            Intrinsic::VectorSpliceLeft | Intrinsic::VectorSpliceRight => imm(3) <= lanes(ty(0)),
            Intrinsic::VectorInterleave2 => is_half(ty(1), ty(0)),
            Intrinsic::VectorDeinterleave2 => (0..2).all(|index| {
                scope.member(ty(0), index).is_some_and(|(half, _)| is_half(half, ty(1)))
            }),
            _ => true,
        }
    }
}

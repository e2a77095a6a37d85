//! MMX operands. No other code of faro's uses those registers, so a value is moved into one by a
//! statement just before the user's, and out by one just after.

use faro_dag::{AsmSite, Builder, Constrained, Direction, Type, Value};
use faro_mc::RegKind;

use super::constraint::AsmLocation;
use super::{lower, reinterpret};

const REGISTERS: u8 = 8;

/// Gives a register to each operand that may be in any.
pub(super) fn assign(site: &AsmSite, locations: &mut [AsmLocation]) -> Result<(), String> {
    if !locations.contains(&AsmLocation::Mmx(None)) {
        return Ok(());
    }
    let named =
        site.clobbers.iter().filter_map(|name| faro_mc::RegName::from_name(name.as_bytes()));
    let clobbered: Vec<u8> =
        named.filter(|reg| reg.kind == RegKind::Mm).map(|reg| reg.number).collect();
    // Whether the register is in use from the start, and whether it is to the end.
    let spans: Vec<(bool, bool)> = (site.operands.iter().enumerate())
        .map(|(index, operand)| {
            let is_tied = locations.contains(&AsmLocation::Tied(index));
            (operand.direction != Direction::Out || is_tied, operand.direction != Direction::In)
        })
        .collect();
    for index in 0..locations.len() {
        if locations[index] != AsmLocation::Mmx(None) {
            continue;
        }
        let holders = |number| {
            let all = locations.iter().zip(&spans);
            all.filter(move |(location, _)| **location == AsmLocation::Mmx(Some(number)))
        };
        let (starts, ends) = spans[index];
        let free = (0..REGISTERS).filter(|number| {
            let meets = |(_, other): (_, &(bool, bool))| starts && other.0 || ends && other.1;
            !clobbered.contains(number) && !holders(*number).any(meets)
        });
        let best = free.min_by_key(|&number| holders(number).count());
        let best = best.ok_or("the operands need more MMX registers than there are")?;
        locations[index] = AsmLocation::Mmx(Some(best));
    }
    Ok(())
}

pub(super) fn write(b: &mut Builder, number: u8, value: Value) {
    let bits = reinterpret(b, value, Type::I64);
    transfer(b, &format!("movq $0, %mm{number}"), Some(bits));
}

pub(super) fn read(b: &mut Builder, number: u8, ty: Type) -> Value {
    let bits = transfer(b, &format!("movq %mm{number}, $0"), None);
    reinterpret(b, bits.expect("the statement has an output"), ty)
}

/// A statement with one general register: an input if there is a `value`, or else an output.
fn transfer(b: &mut Builder, text: &str, value: Option<Value>) -> Option<Value> {
    let direction = if value.is_some() { Direction::In } else { Direction::Out };
    let site = AsmSite {
        template: text.as_bytes(),
        is_intel: false,
        aligns_stack: false,
        operands: &[Constrained {
            direction,
            codes: "r",
            ty: Type::I64,
            value,
            is_indirect: false,
        }],
        clobbers: &[],
        exits: &[],
    };
    let mut output = None;
    lower(b, &site, &mut |_, _, values| output = values.first().copied())
        .expect("the constraint is valid");
    output
}

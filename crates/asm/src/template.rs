//! Expands an inline statement's template: `$0`, `${1:k}`, `$(att$|intel$)` and the like.

use faro_isa::Width;
use faro_mc::{Mem, Operand, Reference, RegKind, RegName, Symbol, Syntax};

use crate::{Fault, Parser};

impl Parser<'_, '_> {
    pub(crate) fn expand_template(
        &mut self,
        mut template: &[u8],
        operands: &[Operand],
    ) -> Result<Vec<u8>, Fault> {
        let mut text = Vec::with_capacity(template.len() + 32);
        // Inside `$( $)`, the index of the alternative.
        let mut alternative = None;
        while let [first, rest @ ..] = template {
            let is_live =
                alternative.is_none_or(|index| index == usize::from(self.syntax == Syntax::Intel));
            let mut length = 1;
            match (first, rest) {
                (b'$', [b'$', ..]) if self.syntax == Syntax::Intel => {}
                (b'$', [b'$', ..]) => text.extend(is_live.then_some(b'$')),
                (b'$', [b'(', ..]) => alternative = Some(0),
                (b'$', [b'|', ..]) if alternative.is_none() => text.push(b'|'),
                (b'$', [b'|', ..]) => alternative = alternative.map(|index| index + 1),
                (b'$', [b')', ..]) => text.extend(alternative.take().is_none().then_some(b'}')),
                (b'$', _) => {
                    let inside;
                    if let Some(braced) = rest.strip_prefix(b"{") {
                        inside = &braced[..braced
                            .iter()
                            .position(|&byte| byte == b'}')
                            .ok_or("`${` has no `}`")?];
                        length = inside.len() + 2;
                    } else {
                        length = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
                        inside = &rest[..length];
                    }
                    if is_live {
                        self.substitute(&String::from_utf8_lossy(inside), operands, &mut text)?;
                    }
                }
                _ => {
                    text.extend(is_live.then_some(first));
                    length = 0;
                }
            }
            template = &rest[length..];
        }
        Ok(text)
    }

    fn substitute(
        &mut self,
        inside: &str,
        operands: &[Operand],
        text: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        match inside.split_once(':').unwrap_or((inside, "")) {
            ("", "uid") => {
                text.extend(self.unique_number(self.state.statements).to_string().bytes())
            }
            ("", "comment") => text.push(b'#'),
            ("", "private") => text.extend(b".L"),
            (number, modifier) => {
                let operand = number.parse().ok().and_then(|index: usize| operands.get(index));
                let operand = *operand.ok_or_else(|| format!("there is no operand `${number}`"))?;
                let unfit =
                    || format!("the modifier `{modifier}` does not apply to operand {number}");
                let (sigil, operand) =
                    modified(operand, modifier, self.syntax).ok_or_else(unfit)?;
                text.extend(sigil.bytes());
                let start = text.len();
                self.out.write_operand(text, &operand, self.syntax);
                if let Operand::Target(Reference { symbol: symbol @ Symbol::Label(_), .. }) =
                    operand
                {
                    self.state.block_labels.insert(text[start..].to_vec(), symbol);
                }
            }
        }
        Ok(())
    }
}

/// What to print for `operand` under `modifier`, and what goes in front of it.
fn modified(operand: Operand, modifier: &str, syntax: Syntax) -> Option<(&'static str, Operand)> {
    let by_syntax = |att, intel| if syntax == Syntax::Att { att } else { intel };
    let is_size = matches!(modifier, "" | "b" | "h" | "w" | "k" | "q");
    let register = |reg: RegName| Some((by_syntax("%", ""), reg.into()));
    match (operand, modifier) {
        (Operand::Reg(reg), "" | "P") => register(reg),
        (Operand::Reg(reg), "b") if reg.is_gpr() => register(reg.resized(Width::B8)),
        (Operand::Reg(reg), "h") if reg.is_gpr() && reg.number < 4 => {
            register(RegName { kind: RegKind::HighByte, ..reg })
        }
        (Operand::Reg(reg), "w") if reg.is_gpr() => register(reg.resized(Width::B16)),
        (Operand::Reg(reg), "k") if reg.is_gpr() => register(reg.resized(Width::B32)),
        (Operand::Reg(reg), "q") if reg.is_gpr() => register(reg.resized(Width::B64)),
        (Operand::Reg(reg), "x") if reg.is_vector() => register(reg.resized(Width::B128)),
        (Operand::Reg(reg), "t") if reg.is_vector() => register(reg.resized(Width::B256)),
        (Operand::Reg(reg), "g") if reg.is_vector() => register(reg.resized(Width::B512)),
        (Operand::Reg(reg), "V") if reg.is_gpr() => Some(("", reg.resized(Width::B64).into())),
        (Operand::Reg(reg), "a") if reg.is_gpr() => Some(("", Mem::at(reg, 0).into())),
        (Operand::Reg(_), "A") => Some((by_syntax("*%", ""), operand)),

        (Operand::Mem(mem), "H") => {
            Some(("", Mem { displacement: mem.displacement.checked_add(8)?, ..mem }.into()))
        }
        (Operand::Mem(mem), "P" | "c") if mem.base == Some(RegName::RIP) => {
            Some(("", Mem { base: None, ..mem }.into()))
        }
        (Operand::Mem(_), _) if is_size || matches!(modifier, "P" | "a") => Some(("", operand)),

        (Operand::Imm(_), _) if is_size => Some((by_syntax("$", ""), operand)),
        (Operand::Symbol(_), _) if is_size => Some((by_syntax("$", "offset "), operand)),
        (Operand::Imm(value), "n") => Some(("", value.wrapping_neg().into())),
        (Operand::Symbol(reference), "a") => {
            let displacement = reference.addend.try_into().ok()?;
            Some(("", Mem { displacement, ..Mem::rip(reference.symbol, reference.reloc) }.into()))
        }
        (Operand::Imm(_) | Operand::Symbol(_), "c" | "P" | "p" | "a" | "l") => Some(("", operand)),
        (Operand::Target(_), "" | "l" | "c" | "P") => Some(("", operand)),
        _ => None,
    }
}

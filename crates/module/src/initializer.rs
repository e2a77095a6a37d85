//! Writes a constant as the bytes and relocations that it is in memory.

use faro_ir::{CastOp, Const, Constant, Result, Scope, TypeKind, bail, ensure};
use faro_mc::{Fragment, Reference, Reloc};

use crate::Globals;

impl Globals<'_> {
    /// Writes the whole size of the constant's type, padding included.
    pub(crate) fn write_constant(&self, f: &mut Fragment, value: Const) -> Result<()> {
        let scope = self.module.scope();
        self.write_within(f, value, scope.size(scope.const_type(value)))
    }

    /// Writes the constant and then zeros, `room` bytes in all.
    fn write_within(&self, f: &mut Fragment, value: Const, room: u64) -> Result<()> {
        let scope = self.module.scope();
        let ty = scope.const_type(value);
        let size = scope.store_size(ty);
        let written = match (scope.constant(value), scope.kind(ty)) {
            (Constant::Zero | Constant::Undef | Constant::Poison, _) => 0,
            (Constant::Int(bits) | Constant::Float(bits), _) => {
                write_number(f, &bits.to_le_bytes()[..size as usize]);
                size
            }
            (Constant::WideInt(limbs), _) => {
                let bytes: Vec<u8> = limbs.iter().flat_map(|limb| limb.to_le_bytes()).collect();
                write_number(f, &bytes[..size as usize]);
                size
            }
            (Constant::Data(bytes), TypeKind::Array { element, .. }) => {
                match scope.size(element) as usize {
                    unit @ 2.. if f.wants_comments() => {
                        bytes.chunks(unit).for_each(|n| write_number(f, n))
                    }
                    _ => f.bytes(bytes),
                }
                size
            }
            (Constant::Aggregate(fields), TypeKind::Struct { .. }) => {
                let offsets = scope.field_offsets(ty);
                for (index, &field) in fields.iter().enumerate() {
                    self.write_within(
                        f,
                        field,
                        offsets.get(index + 1).unwrap_or(&size) - offsets[index],
                    )?;
                }
                size
            }
            (Constant::Aggregate(lanes), TypeKind::Vector { element, .. })
                if !scope.bits(element).is_multiple_of(8) =>
            {
                f.bytes(&packed_lanes(scope, lanes, scope.bits(element) as usize)?);
                size
            }
            (Constant::Aggregate(members), _) => {
                let stride = size / members.len() as u64;
                members.iter().try_for_each(|&member| self.write_within(f, member, stride))?;
                size
            }
            (Constant::Cast(CastOp::Bitcast, operand), _) => {
                self.write_within(f, operand, size)?;
                size
            }
            // An address, zero-extended.
            (Constant::Cast(CastOp::PtrToInt | CastOp::ZExt, operand), TypeKind::Int(65..))
                if scope.bits(scope.const_type(operand)) == 64 =>
            {
                self.write_within(f, operand, size)?;
                size
            }
            _ => {
                self.write_expression(f, value, size)?;
                size
            }
        };
        if room > written {
            f.zeros(room - written);
        }
        Ok(())
    }

    fn write_expression(&self, f: &mut Fragment, value: Const, size: u64) -> Result<()> {
        let result = self.evaluate(f, value)?;
        if let Some(number) = result.as_number() {
            let scope = self.module.scope();
            let bits = number as u64 & u64::MAX >> (64 - scope.bits(scope.const_type(value)));
            write_number(f, &bits.to_le_bytes()[..size as usize]);
            return Ok(());
        }
        ensure!(size.is_power_of_two(), "no relocation fills {size} bytes");
        match (result.plus, result.minus) {
            (Some((symbol, _)), None) => {
                f.address(size as u8, Reference::new(symbol, Reloc::None, result.number))
            }
            (Some((symbol, reloc)), Some(minus)) => {
                f.difference(size as u8, Reference::new(symbol, reloc, result.number), minus);
            }
            (None, _) => bail!("no relocation can negate an address"),
        }
        Ok(())
    }
}

/// Writes a little-endian number of any size, in as few directives as may be.
fn write_number(f: &mut Fragment, mut bytes: &[u8]) {
    while let Some(log2) = bytes.len().checked_ilog2() {
        let (piece, rest) = bytes.split_at(1 << log2.min(3));
        f.integer(
            piece.len() as u8,
            piece.iter().rev().fold(0, |n, &byte| n << 8 | u64::from(byte)),
        );
        bytes = rest;
    }
}

/// Lanes that are not whole bytes lie bit against bit.
fn packed_lanes(scope: Scope, lanes: &[Const], width: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; (lanes.len() * width).div_ceil(8)];
    for (index, &lane) in lanes.iter().enumerate() {
        for bit in 0..width {
            let shifted = match scope.constant(lane) {
                Constant::Int(bits) => (bits >> bit) as u8,
                Constant::WideInt(limbs) => (limbs[bit / 64] >> (bit % 64)) as u8,
                Constant::Undef | Constant::Poison => 0,
                _ => bail!("no relocation fills {width} bits"),
            };
            let position = index * width + bit;
            bytes[position / 8] |= (shifted & 1) << (position % 8);
        }
    }
    Ok(bytes)
}

//! Groups of attributes, and the lists of groups that functions and calls refer to.

use faro_ir::verdicts::KEYWORD_ATTRIBUTES;
use faro_ir::{Align, Attr, Attrs, Bytes, Interner, ParamAttrs, Result, Type, refuse};

use super::stream::{Fields, Stream, bytes, damaged, entry};

/// The attributes of a function or a call.
#[derive(Default)]
pub struct List {
    pub function: Attrs,
    pub result: Attrs,
    pub params: ParamAttrs,
}

pub struct Group {
    id: u64,
    /// 0 is the result, and all ones the function; parameters count from 1.
    owner: u32,
    attrs: Attrs,
}

/// Returns the groups sorted by id. A record is `[id, owner, (form, key, value...)...]`.
pub fn read_groups(mut stream: Stream, pool: &mut Interner, types: &[Type]) -> Result<Vec<Group>> {
    let (mut groups, mut operands) = (Vec::new(), Vec::new());
    while stream.next_record(&mut operands)?.is_some() {
        let mut fields = Fields(&operands);
        let (id, owner) = (fields.next()?, fields.next()? as u32);
        let (mut attrs, mut strings) = (Attrs::default(), Vec::new());
        while let Some(form) = fields.optional() {
            if let 3 | 4 = form {
                let key = string(&mut fields, pool)?;
                strings.push((
                    key,
                    if form == 4 { string(&mut fields, pool)? } else { Bytes::default() },
                ));
            } else {
                read_attribute(form, &mut fields, &mut attrs, types)?;
            }
        }
        pool.add_string_attrs(&mut attrs, &strings);
        groups.push(Group { id, owner, attrs });
    }
    groups.sort_by_key(|group| group.id);
    Ok(groups)
}

fn string(fields: &mut Fields, pool: &mut Interner) -> Result<Bytes> {
    let len = fields.0.iter().take_while(|&&byte| byte != 0).count();
    let text = bytes(fields.take(len as u64)?);
    fields.next().map(|_terminator| pool.bytes(&text))
}

fn read_attribute(form: u64, fields: &mut Fields, attrs: &mut Attrs, types: &[Type]) -> Result<()> {
    const ALIGN: u64 = 1;
    const STACK_ALIGN: u64 = 25;
    const DEREFERENCEABLE: u64 = 41;
    const MEMORY: u64 = 86;
    // Two bits for each kind of memory, below a byte for the version.
    const READS: u64 = 0x0055_5555_5555_5555;
    let kind = fields.next()?;
    let Some(name) = KEYWORD_ATTRIBUTES.name_of(kind) else {
        refuse!("the attribute with the number {kind} is not one of LLVM 22's");
    };
    if let Some(attr) = Attr::from_keyword(name) {
        attrs.insert(attr);
    }
    match form {
        0 | 5 => {}
        1 => match (kind, fields.next()?) {
            (ALIGN, bytes) => attrs.align = Align::new(bytes),
            (STACK_ALIGN, bytes) => attrs.stack_align = Align::new(bytes),
            (DEREFERENCEABLE, bytes) => {
                attrs.dereferenceable = bytes.try_into().unwrap_or(u16::MAX)
            }
            (MEMORY, effects) => {
                attrs.insert_memory_effects(effects & READS != 0, effects & READS << 1 != 0)
            }
            _ => {}
        },
        6 => attrs.ty = Some(*entry(types, fields.next()?, "type")?),
        7 | 8 => {
            let count = if form == 8 { fields.next()? } else { 1 };
            let width = fields.next()?;
            (0..count).try_for_each(|_| fields.skip_range(width))?;
        }
        _ => return Err(damaged("an attribute is malformed")),
    }
    Ok(())
}

/// A record is the ids of a list's groups.
pub fn read_lists(mut stream: Stream, groups: &[Group]) -> Result<Vec<List>> {
    let (mut lists, mut operands, mut params) = (Vec::new(), Vec::new(), Vec::new());
    while stream.next_record(&mut operands)?.is_some() {
        let mut list = List::default();
        params.clear();
        for id in &operands {
            let found = groups.binary_search_by_key(id, |group| group.id);
            let group = &groups[found.map_err(|_| damaged("a group of attributes is missing"))?];
            match group.owner {
                0 => list.result = group.attrs,
                u32::MAX => list.function = group.attrs,
                owner => params.push((owner - 1, group.attrs)),
            }
        }
        list.params = ParamAttrs::new(&mut params);
        lists.push(list);
    }
    Ok(lists)
}

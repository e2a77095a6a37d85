//! Decides what each symbol means that an object does not define, or defines only weakly.

use std::ffi::CString;
use std::sync::{Arc, Mutex};

use object::elf;

use crate::error::{Error, Result, quoted};
use crate::image::Instance;
use crate::object::{Binding, Home, Object, Symbol};
use crate::table::{Definition, Export, Table};
use crate::thread_locals::TlsIndex;
use crate::{Resolver, lock, process, thread_locals};

/// The most missing symbols that one message names.
const MAX_LISTED: usize = 20;

#[derive(Clone)]
pub enum Import {
    /// From an earlier module.
    Module(Export),
    /// From the resolver or the process.
    Host(Definition),
    /// `__dso_handle`, by which the C library knows the module.
    Handle,
    /// A function that is to get the handle in one of its arguments.
    WithHandle { function: u64, argument: Argument },
    /// `__start_NAME` or `__stop_NAME`: an end of the module's own sections of that name.
    Bound { section: usize, offset: u64 },
}

/// An argument, by the number of its register.
#[derive(Clone, Copy)]
pub enum Argument {
    Second = 6,
    Third = 2,
    Fourth = 1,
}

/// Indexed like the object's symbols. `None` is the object's own definition.
pub struct Imports(Vec<Option<Import>>);

impl Imports {
    /// Finds the undefined symbols. The table is not locked while the resolver runs, since that
    /// may add a module.
    pub fn find(
        object: &Object,
        table: &Mutex<Table>,
        resolver: Option<&Resolver>,
    ) -> Result<Imports> {
        let mut is_used = vec![false; object.symbols.len()];
        for relocation in object.sections.iter().flat_map(|section| section.relocations()) {
            is_used[relocation.symbol] = true;
        }
        let (mut imports, mut missing) = (vec![None; is_used.len()], Vec::new());
        for (index, symbol) in object.symbols.iter().enumerate() {
            if is_used[index] && symbol.home == Home::Undefined {
                imports[index] = find(symbol, object, table, resolver)?;
                missing.extend(imports[index].is_none().then_some(symbol.name));
            }
        }
        match missing[..] {
            [] => Ok(Imports(imports)),
            [name] => Err(Error::about(name, "is not defined")),
            _ => {
                let listed: Vec<_> =
                    missing.iter().take(MAX_LISTED).map(|name| quoted(name)).collect();
                let rest = if missing.len() > MAX_LISTED { ", ..." } else { "" };
                let count = missing.len();
                Err(Error::Link(format!(
                    "{count} symbols are not defined: {}{rest}",
                    listed.join(", ")
                )))
            }
        }
    }

    /// Refuses a second strong definition, and lets a weak one yield to any earlier definition.
    pub fn yield_to(&mut self, table: &Table, object: &Object) -> Result<()> {
        for (index, symbol) in object.exports() {
            if symbol.binding == Binding::Strong {
                if table.has_strong(symbol.name) {
                    return Err(Error::about(
                        symbol.name,
                        "is already defined by an earlier module",
                    ));
                }
            } else if let Some(earlier) = table.find(symbol.name) {
                // A linker would keep the larger of two common symbols, but the smaller is in use.
                if object.is_zeroed(symbol) && (1..symbol.size).contains(&earlier.size) {
                    let (own, other) = (symbol.size, earlier.size);
                    let problem = format!("has {own} bytes, but only {other} in an earlier module");
                    return Err(Error::about(symbol.name, &problem));
                }
                self.0[index] = Some(Import::Module(earlier.clone()));
            }
        }
        Ok(())
    }

    pub fn get(&self, symbol: usize) -> Option<&Import> {
        self.0[symbol].as_ref()
    }

    /// The earlier modules that this one uses, once each.
    pub fn dependencies(&self) -> Vec<Arc<Instance>> {
        let mut owners = Vec::new();
        for import in &self.0 {
            if let Some(Import::Module(export)) = import {
                owners.push(Arc::clone(&export.owner));
            }
        }
        // Those that go together are destroyed from the last of the list: the newest first.
        owners.sort_by_key(|owner| owner.serial());
        owners.dedup_by_key(|owner| owner.serial());
        owners
    }

    /// Whether the module can leave something with the C library under its handle.
    pub fn uses_handle(&self) -> bool {
        self.0
            .iter()
            .any(|import| matches!(import, Some(Import::Handle | Import::WithHandle { .. })))
    }
}

fn find(
    symbol: &Symbol,
    object: &Object,
    table: &Mutex<Table>,
    resolver: Option<&Resolver>,
) -> Result<Option<Import>> {
    let in_modules = || lock(table).find(symbol.name).cloned().map(Import::Module);
    if let Some(import) = in_modules().or_else(|| made_by_linker(symbol.name, object)) {
        return Ok(Some(import));
    }
    let name = CString::new(symbol.name).expect("a zero ends each name in the file");
    let mut address = resolver.and_then(|resolver| resolver(&name)).map(|pointer| pointer as u64);
    // If the resolver has added a module that defines the symbol, that module must stay too.
    if resolver.is_some()
        && let Some(import) = in_modules()
    {
        return Ok(Some(import));
    }
    address = address.or_else(|| process::find(&name));
    if symbol.binding != Binding::Weak {
        address = address.or_else(|| process::find_in_runtime(&name));
    }
    let definition = match (address, symbol.kind) {
        (None, _) if symbol.binding != Binding::Weak => return Ok(None),
        (None, elf::STT_TLS) => Definition::ThreadLocal(TlsIndex::NULL),
        (Some(address), elf::STT_TLS) => Definition::ThreadLocal(
            process::tls_index(address)
                .ok_or_else(|| Error::about(symbol.name, "is not a thread-local variable"))?,
        ),
        (address, _) => Definition::Address(address.unwrap_or(0)),
    };
    Ok(Some(Import::Host(definition)))
}

/// What a linker, its start-up files and `libc_nonshared.a` give each shared library.
fn made_by_linker(name: &[u8], object: &Object) -> Option<Import> {
    let with_handle =
        |function: *const (), argument| Import::WithHandle { function: function as u64, argument };
    Some(match name {
        b"__dso_handle" => Import::Handle,
        b"__tls_get_addr" => {
            Import::Host(Definition::Address(thread_locals::get_address as *const () as u64))
        }
        // A handler of `atexit` ignores the argument, so it does not matter what that is.
        b"atexit" | b"__cxa_atexit" => with_handle(process::__cxa_atexit as _, Argument::Third),
        b"at_quick_exit" => with_handle(process::__cxa_at_quick_exit as _, Argument::Second),
        b"pthread_atfork" => with_handle(process::__register_atfork as _, Argument::Fourth),
        b"__cxa_thread_atexit" | b"__cxa_thread_atexit_impl" => {
            with_handle(thread_locals::at_thread_exit as _, Argument::Third)
        }
        _ => return section_bound(name, object),
    })
}

fn section_bound(name: &[u8], object: &Object) -> Option<Import> {
    let start_of = name.strip_prefix(b"__start_");
    let wanted = start_of.or(name.strip_prefix(b"__stop_"))?;
    let sections = object.sections.iter().enumerate();
    let mut named =
        sections.filter(|(_, section)| section.name == wanted && section.has(elf::SHF_ALLOC));
    match start_of {
        Some(_) => named.next().map(|(section, _)| Import::Bound { section, offset: 0 }),
        None => {
            named.next_back().map(|(section, last)| Import::Bound { section, offset: last.size })
        }
    }
}

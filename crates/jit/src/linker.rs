//! The modules that may use each other's symbols, and the steps of adding one.

use std::convert::Infallible;
use std::ffi::{CStr, c_void};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use crate::error::{Error, Result};
use crate::image::{Frames, Handle, Image, Instance, Startup};
use crate::imports::{Import, Imports};
use crate::layout::Layout;
use crate::memory::Writable;
use crate::object::{self, Object};
use crate::perf::PerfMap;
use crate::relocate::Placed;
use crate::table::{Export, Name, Table};
use crate::thread_locals::{Template, TlsIndex};
use crate::{Arguments, Map, Module, gdb, lock, process};

/// Gives the address of a symbol that no module defines, or leaves it to the process.
pub type Resolver = Box<dyn Fn(&CStr) -> Option<*const c_void> + Send + Sync>;

#[derive(Default)]
pub struct Linker {
    pub resolver: Option<Resolver>,
    perf_map: Option<PerfMap>,
    table: Arc<Mutex<Table>>,
}

#[allow(unsafe_code)]
impl Linker {
    pub fn write_perf_map(&mut self) -> Result<()> {
        self.perf_map = Some(PerfMap::open()?);
        Ok(())
    }

    /// What a module that was added now would get for the name from the earlier ones.
    pub fn address(&self, name: &[u8]) -> Option<NonNull<c_void>> {
        let export = lock(&self.table).find(name).cloned()?;
        export.owner.wait_until_constructed();
        NonNull::new(export.address() as _)
    }

    /// Links an object and runs its constructors. After an error, nothing has changed.
    ///
    /// # Safety
    ///
    /// faro made the object, and its constructors, destructors and ifunc resolvers are sound to run.
    pub unsafe fn load(&self, file: Vec<u8>) -> Result<Module> {
        // SAFETY: the caller's promise.
        unsafe {
            let (module, startup) = self.link(file)?;
            module.instance.construct(&startup, Arguments::of_process());
            Ok(module)
        }
    }

    /// Loads an object, runs its `main`, and ends the process with the result.
    ///
    /// # Safety
    ///
    /// faro made the object, and all its code is sound to run.
    pub unsafe fn run(&self, file: Vec<u8>, arguments: &Arguments) -> Result<Infallible> {
        // SAFETY: the caller's promise. The module is never dropped while the program runs.
        unsafe {
            let (module, startup) = self.link(file)?;
            let main =
                module.address("main").ok_or_else(|| Error::about(b"main", "is not defined"))?;
            let module = Box::leak(Box::new(module));
            process::restore_signals();
            module.instance.construct(&startup, arguments);
            process::exit_with(main.as_ptr() as u64, arguments)
        }
    }

    /// Runs none of the module's code.
    ///
    /// # Safety
    ///
    /// faro made the object, so that its unwind table is well formed.
    unsafe fn link(&self, mut file: Vec<u8>) -> Result<(Module, Startup)> {
        let object = Object::parse(&file)?;
        let mut imports = Imports::find(&object, &self.table, self.resolver.as_ref())?;
        // Locked until the names are in, so that two threads agree on which definition is the first.
        // `imports` is declared before this, since dropping it may run a module's destructors.
        let mut table = lock(&self.table);
        imports.yield_to(&table, &object)?;

        let layout = Layout::new(&object, &imports)?;
        let mut memory = Writable::new(&layout)?;
        let handle = Arc::new(Handle::default());
        let template =
            layout.thread_block.as_ref().map(|block| Template::new(block, memory.base()));
        let placed = Placed {
            object: &object,
            imports: &imports,
            layout: &layout,
            base: memory.base(),
            handle: Arc::as_ptr(&handle) as u64,
            thread_block: template.as_ref().map_or(TlsIndex::NULL, |template| template.start()),
        };
        placed.fill(memory.bytes())?;
        let startup = placed.startup(memory.bytes());
        let mapping = memory.protect(&layout.protections)?;
        if let Some(perf_map) = &self.perf_map {
            perf_map.add(&placed);
        }

        let mut definitions = Vec::new();
        for (index, symbol) in object.exports() {
            if let Some(definition) = placed.definition(index) {
                definitions.push((
                    index,
                    Name::from(symbol.name),
                    symbol.binding,
                    definition,
                    symbol.size,
                ));
            }
        }
        let unwind_table = object.sections.iter().position(|section| section.name == b".eh_frame");
        let unwind_table = unwind_table.and_then(|index| placed.section(index));
        let base = placed.base;
        let addresses = layout.sections.iter().map(|start| start.map_or(0, |start| base + start));
        object::set_addresses(&mut file, addresses)?;
        let instance = Arc::new(Instance::new(Image {
            // SAFETY: the layout leaves zeros after the table, and an image drops this before its memory.
            _frames: unwind_table.map(|start| unsafe { Frames::register(start) }),
            _debugger: gdb::Registration::new(file),
            _thread_locals: template,
            _mapping: mapping,
            handle,
            needs_finalizing: imports.uses_handle() || !startup.destructors.is_empty(),
            dependencies: imports.dependencies(),
        }));

        let mut exports = Map::default();
        for (index, name, binding, definition, size) in definitions {
            let export = match imports.get(index) {
                Some(Import::Module(earlier)) => earlier.clone(),
                _ => Export { definition, size, owner: Arc::clone(&instance) },
            };
            table.add(name.clone(), binding, export.clone());
            exports.insert(name, (binding, export));
        }
        Ok((Module { exports, instance, table: Arc::clone(&self.table) }, startup))
    }
}

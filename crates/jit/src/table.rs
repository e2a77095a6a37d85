//! The names that live modules define.

use std::sync::Arc;

use crate::Map;
use crate::image::Instance;
use crate::object::Binding;
use crate::thread_locals::{self, TlsIndex};

pub type Name = Arc<[u8]>;

/// What a symbol stands for.
#[derive(Clone, Copy)]
pub enum Definition {
    Address(u64),
    ThreadLocal(TlsIndex),
}

/// A definition, with the module that must outlive its uses.
#[derive(Clone)]
pub struct Export {
    pub definition: Definition,
    pub size: u64,
    pub owner: Arc<Instance>,
}

impl Export {
    /// The address, on this thread.
    pub fn address(&self) -> u64 {
        match self.definition {
            Definition::Address(address) => address,
            Definition::ThreadLocal(index) => thread_locals::address(index, &self.owner),
        }
    }
}

#[derive(Default)]
pub struct Table(Map<Name, Entry>);

#[derive(Default)]
struct Entry {
    strong: Option<Export>,
    /// What the first weak definer uses. It stays until the last has gone, so that all agree.
    weak: Option<Export>,
    weak_definers: usize,
}

impl Table {
    pub fn find(&self, name: &[u8]) -> Option<&Export> {
        let entry = self.0.get(name)?;
        entry.strong.as_ref().or(entry.weak.as_ref())
    }

    pub fn has_strong(&self, name: &[u8]) -> bool {
        self.0.get(name).is_some_and(|entry| entry.strong.is_some())
    }

    pub fn add(&mut self, name: Name, binding: Binding, export: Export) {
        let entry = self.0.entry(name).or_default();
        if binding == Binding::Weak {
            entry.weak.get_or_insert(export);
            entry.weak_definers += 1;
        } else {
            entry.strong = Some(export);
        }
    }

    /// Undoes one `add`. Dropping the result may run destructors, so unlock the table first.
    #[must_use]
    pub fn remove(&mut self, name: &[u8], binding: Binding) -> Option<Export> {
        let entry = self.0.get_mut(name)?;
        let removed = if binding == Binding::Weak {
            entry.weak_definers -= 1;
            if entry.weak_definers == 0 { entry.weak.take() } else { None }
        } else {
            entry.strong.take()
        };
        if entry.strong.is_none() && entry.weak.is_none() {
            self.0.remove(name);
        }
        removed
    }
}

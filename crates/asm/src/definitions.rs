//! What one function's assembly leaves for the next: symbols, macros and sections.
//!
//! Functions are compiled side by side, so each is first assembled as if nothing came before it. Its
//! [`Footprint`] says which names it looked for. In the rare case that earlier assembly defines one
//! of those, the function is compiled again, with the [`Definitions`] so far.

use std::sync::Arc;

use faro_mc::Section;

use crate::Map;
use crate::macros::Macro;

type ByName<T> = Map<Vec<u8>, T>;

#[derive(Clone, Default)]
pub struct Definitions {
    /// With their values, if they are numbers.
    pub(crate) symbols: ByName<Option<i64>>,
    /// `None` once it is purged.
    pub(crate) macros: ByName<Option<Arc<Macro>>>,
    /// The last description of each, for a mention that gives only the name.
    pub(crate) sections: ByName<Section>,
}

/// What one fragment defined, and what it may have needed from the earlier ones.
#[derive(Default)]
pub struct Footprint {
    pub(crate) defined: Definitions,
    missed: ByName<()>,
}

impl Definitions {
    pub fn were_missed_by(&self, later: &Footprint) -> bool {
        later.missed.keys().any(|name| {
            self.symbols.contains_key(name)
                || self.macros.get(name).is_some_and(Option::is_some)
                || self.sections.contains_key(name)
        })
    }

    pub fn add(&mut self, later: Footprint) {
        self.symbols.extend(later.defined.symbols);
        self.macros.extend(later.defined.macros);
        self.sections.extend(later.defined.sections);
    }
}

impl Footprint {
    /// What `name` is in one of the tables. `earlier` is `None` while that is not known.
    pub(crate) fn find<T: Clone>(
        &mut self,
        earlier: Option<&Definitions>,
        table: fn(&Definitions) -> &ByName<T>,
        name: &[u8],
    ) -> Option<T> {
        let found = table(&self.defined).get(name).or_else(|| table(earlier?).get(name)).cloned();
        if found.is_none() && earlier.is_none() {
            self.missed.entry_ref(name).or_default();
        }
        found
    }
}

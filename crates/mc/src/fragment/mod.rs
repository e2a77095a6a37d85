//! The stream that a function or a group of globals is written to.

mod code;
mod data;
mod debug;
mod symbols;
mod unwind;

use std::sync::Arc;

use crate::item::{Item, Scope};
use crate::symbol::{Interner, Strings};
use crate::{Error, Format, Label, Landing, Section, SourceFile, Symbols, object, text};
use unwind::Frame;

pub(crate) use unwind::RELATIVE_POINTER;

enum Sink {
    Text(text::Printer),
    Object(Box<object::Assembler>),
}

/// Prints or encodes what it is given at once. One serves a thread for all its fragments.
///
/// No method fails: the first error is kept for [`Fragment::take_error`] or [`Fragment::finish`].
pub struct Fragment<'a> {
    symbols: &'a Symbols,
    number: u32,
    sink: Sink,
    names: Interner,
    temporaries: u32,
    marks: u32,
    section: Option<Section>,
    shared: Shared,
    constants: Interner,
    frame: Option<Frame>,
    /// Where each stretch of code with one landing starts.
    call_sites: Vec<(Label, Option<Landing>)>,
    error: Option<Error>,
}

/// What a fragment needs the module to define, once for all fragments.
#[derive(Default)]
pub(crate) struct Shared {
    /// The contents of each constant, in the order of their numbers.
    pub constants: Strings,
    /// The globals that unwind tables reach through a pointer.
    pub pointers: Vec<u32>,
    /// The files of its locations, which the module numbers in order of appearance.
    pub files: Vec<Arc<SourceFile>>,
    /// The compilation unit whose line table has them.
    pub unit: u32,
    pub needs_executable_stack: bool,
}

/// A printed or encoded fragment, ready for [`crate::Output::append`].
pub struct Finished {
    pub(crate) number: u32,
    pub(crate) shared: Shared,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Text(text::Printed),
    Object(object::Assembled),
}

impl<'a> Fragment<'a> {
    pub fn new(symbols: &'a Symbols, format: Format) -> Self {
        let sink = match format {
            Format::Assembly { syntax, comments } => {
                Sink::Text(text::Printer::new(syntax, comments))
            }
            Format::Object => Sink::Object(Box::default()),
        };
        Fragment {
            symbols,
            number: 0,
            sink,
            names: Interner::default(),
            temporaries: 0,
            marks: 0,
            section: None,
            shared: Shared::default(),
            constants: Interner::default(),
            frame: None,
            call_sites: Vec::new(),
            error: None,
        }
    }

    /// Starts afresh, in `.text`. No two fragments of a module may have the same `number`, which is
    /// the first in label names such as `.LBB3_7`. `u32::MAX` is taken.
    pub fn begin(&mut self, number: u32) {
        self.number = number;
        self.temporaries = 0;
        self.marks = 0;
        (self.section, self.frame, self.error) = (None, None, None);
        self.names.take();
        self.constants.take();
        self.shared.pointers.clear();
        self.shared.files.clear();
        self.shared.unit = 0;
        self.shared.needs_executable_stack = false;
        match &mut self.sink {
            Sink::Text(printer) => printer.clear(),
            Sink::Object(assembler) => assembler.clear(),
        }
    }

    /// Relaxes jumps and settles everything that does not depend on other fragments.
    pub fn finish(&mut self) -> Result<Finished, Error> {
        self.take_error()?;
        let content = match &mut self.sink {
            Sink::Text(printer) => Content::Text(printer.finish()),
            Sink::Object(assembler) => Content::Object(assembler.finish(self.names.take())?),
        };
        self.shared.constants = self.constants.take();
        Ok(Finished { number: self.number, shared: std::mem::take(&mut self.shared), content })
    }

    /// The first error since the last call.
    pub fn take_error(&mut self) -> Result<(), Error> {
        self.error.take().map_or(Ok(()), Err)
    }

    pub fn symbols(&self) -> &'a Symbols {
        self.symbols
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    /// Writes anything; the other methods are shorthands for this.
    #[inline]
    pub fn emit(&mut self, item: Item) {
        match item {
            Item::Section(section) => self.section = Some(section.clone()),
            _ if self.section.is_none() => self.section(&Section::TEXT),
            _ => {}
        }
        let scope =
            Scope { symbols: self.symbols, names: &self.names.strings, fragment: self.number };
        let result = match &mut self.sink {
            Sink::Text(printer) => printer.emit(item, scope),
            Sink::Object(assembler) => assembler.emit(item, scope),
        };
        if let Err(error) = result {
            self.error.get_or_insert(error);
        }
    }
}

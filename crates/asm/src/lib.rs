//! Internal to faro, with no stable API: the assembler for inline and module assembly.
//!
//! It reads the GNU dialect, in AT&T or Intel syntax, and writes to the same stream as the code
//! generator, so an object needs no outside assembler. `docs/inline-assembly.md` lists what it takes.

mod braces;
mod cursor;
mod data;
mod definitions;
mod directive;
mod expr;
mod instruction;
mod macros;
mod mnemonic;
mod operand;
mod source;
mod template;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use faro_mc::{Fragment, Section, SectionFlags, Symbol, Syntax};

use cursor::Cursor;
pub use definitions::{Definitions, Footprint};

type Map<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;

/// What is wrong with a statement.
type Fault = String;

/// A fault, and the statement that has it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Error {
    message: String,
    statement: String,
}

impl Error {
    fn new(message: impl Into<String>, statement: &[u8]) -> Error {
        const LONGEST_QUOTE: usize = 200;
        let quoted = String::from_utf8_lossy(&statement[..statement.len().min(LONGEST_QUOTE)]);
        Error { message: message.into(), statement: quoted.trim().replace(char::is_control, " ") }
    }

    /// The fault of the `.include` that led here. Only the innermost statement is quoted.
    fn into_inner_fault(self) -> Fault {
        if self.statement.starts_with(".include") {
            self.message
        } else {
            format!("in `{}`: {}", self.statement, self.message)
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "cannot assemble `{}`: {}", self.statement, self.message)
    }
}

impl std::error::Error for Error {}

/// What the inline assembly statements of one fragment share. It costs nothing to make.
#[derive(Default)]
pub struct Assembler {
    /// Where `.incbin` and `.include` look, after the current folder.
    include_folders: Arc<[PathBuf]>,
    /// For each numeric label, its last definition and its next.
    numeric_labels: Map<u64, [Option<Symbol>; 2]>,
    /// What the fragments before this one defined, if that is known yet.
    earlier: Option<Arc<Definitions>>,
    own: Footprint,
    /// The function's index among the module's globals. The functions before it count as defined.
    function: Option<u32>,
    /// The symbols that were used before they were defined.
    used_early: rustc_hash::FxHashSet<Symbol>,
    /// The labels of `asm goto`, by the names that expansion gave them.
    block_labels: Map<Vec<u8>, Symbol>,
    /// The function's section, and the one of data that the last statement ended in.
    code_section: Option<Section>,
    open_section: Option<Section>,
    /// For each `.pushsection`, the current and the previous section.
    section_stack: Vec<(Section, Option<Section>)>,
    previous_section: Option<Section>,
    statements: u32,
    expansions: u32,
    /// The bytes that macros and repetitions have made.
    expanded: u64,
}

impl Assembler {
    pub fn new(
        include_folders: Arc<[PathBuf]>,
        function: Option<u32>,
        earlier: Option<Arc<Definitions>>,
    ) -> Assembler {
        Assembler { include_folders, function, earlier, ..Assembler::default() }
    }

    /// `None` if it has assembled nothing.
    pub fn into_footprint(self) -> Option<Box<Footprint>> {
        self.code_section.map(|_| Box::new(self.own))
    }

    fn find<T: Clone>(
        &mut self,
        table: fn(&Definitions) -> &Map<Vec<u8>, T>,
        name: &[u8],
    ) -> Option<T> {
        self.own.find(self.earlier.as_deref(), table, name)
    }

    /// Assembles a module's assembly.
    pub fn module(
        &mut self,
        fragment: &mut Fragment,
        text: &[u8],
        syntax: Syntax,
    ) -> Result<(), Error> {
        self.code_section = Some(fragment.current_section());
        Parser::new(self, fragment, syntax).run(text)?;
        self.finish()
    }

    /// Assembles one inline statement, given its template as LLVM writes it.
    pub fn statement(
        &mut self,
        fragment: &mut Fragment,
        template: &[u8],
        syntax: Syntax,
        operands: &[faro_mc::Operand],
    ) -> Result<(), Error> {
        if template.is_empty() {
            return Ok(());
        }
        self.statements += 1;
        let code = self.code_section.get_or_insert_with(|| fragment.current_section()).clone();
        match self.open_section.take() {
            Some(data) => fragment.section(&data),
            None if self.section_stack.is_empty() => self.previous_section = None,
            None => {}
        }
        let mut parser = Parser::new(self, fragment, syntax);
        let text = parser
            .expand_template(template, operands)
            .map_err(|fault| Error::new(fault, template))?;
        parser.run(&text)?;
        // The function goes on in its own section, even after a `.text` that was meant to return to it.
        // A section of data stays open for the next statement.
        let last = fragment.current_section();
        let is_data = !last.flags.contains(SectionFlags::EXECUTE);
        if last != code && (is_data || self.section_stack.is_empty()) {
            fragment.section(&code);
            self.open_section = is_data.then_some(last);
        }
        Ok(())
    }

    /// Checks that every forward reference has found its label.
    pub fn finish(&self) -> Result<(), Error> {
        let awaited = self.numeric_labels.iter().filter(|(_, [_, next])| next.is_some());
        match awaited.map(|(number, _)| number).min() {
            Some(number) => Err(Error::new(
                format!("no label `{number}:` follows"),
                format!("{number}f").as_bytes(),
            )),
            None => Ok(()),
        }
    }
}

struct Parser<'a, 'f> {
    state: &'a mut Assembler,
    out: &'a mut Fragment<'f>,
    syntax: Syntax,
    /// Of macros, conditions and parentheses.
    depth: u32,
    /// Whether the instruction is a `lea` that keeps only 32 bits, so that its displacement may wrap.
    truncates_address: bool,
    /// Whether `.altmacro` is in force. As in LLVM, it ends with the statement of inline assembly.
    has_alternate_macros: bool,
}

impl<'a, 'f> Parser<'a, 'f> {
    fn new(state: &'a mut Assembler, out: &'a mut Fragment<'f>, syntax: Syntax) -> Self {
        Parser {
            state,
            out,
            syntax,
            depth: 0,
            truncates_address: false,
            has_alternate_macros: false,
        }
    }

    fn run(&mut self, text: &[u8]) -> Result<(), Error> {
        let statements = source::split(text)?;
        self.block(&statements.iter().collect::<smallvec::SmallVec<[_; 8]>>())
    }

    /// A statement that does not open a block.
    fn statement(&mut self, text: &[u8]) -> Result<(), Fault> {
        let mut cursor = Cursor::new(text);
        if let Some(number) = text
            .strip_suffix(b":")
            .and_then(|digits| str::from_utf8(digits).ok()?.trim().parse().ok())
        {
            let symbol = self.numeric_label(number, true)?;
            self.state.numeric_labels.insert(number, [Some(symbol), None]);
            self.out.define(symbol);
            return Ok(());
        }
        let name = if cursor.peek() == Some(b'{') { Default::default() } else { cursor.name()? };
        if cursor.eat(b':') {
            let symbol = self.symbol(&name);
            self.state.own.defined.symbols.insert(name.into_owned(), None);
            self.out.define(symbol);
        } else if cursor.eat(b'=') {
            self.assign(&name, &mut cursor)?;
        } else if let Some(directive) = name.strip_prefix(b".") {
            self.directive(&cursor::lowercase(directive), &mut cursor)?;
        } else {
            cursor = Cursor::new(text);
            self.instruction(&mut cursor)?;
        }
        cursor.end()?;
        self.out.take_error().map_err(|error| error.to_string())
    }

    fn symbol(&mut self, name: &[u8]) -> Symbol {
        self.state.block_labels.get(name).copied().unwrap_or_else(|| self.out.named(name))
    }

    /// What `1f` or `1b` means.
    fn numeric_label(&mut self, number: u64, is_forward: bool) -> Result<Symbol, Fault> {
        match self.state.numeric_labels.entry(number).or_default() {
            [_, next] if is_forward => Ok(*next.get_or_insert_with(|| self.out.anonymous())),
            [last, _] => last.ok_or_else(|| format!("no label `{number}:` comes before")),
        }
    }

    /// Runs `inner` one level deeper.
    fn nested<T, E>(
        &mut self,
        too_deep: impl FnOnce(Fault) -> E,
        inner: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        const MAX_DEPTH: u32 = 100;
        if self.depth == MAX_DEPTH {
            return Err(too_deep(format!("nested more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }
}

//! Prints the stream as assembly for GNU as, spelt as llc spells it.

mod directive;
mod inst;
mod name;

use std::fmt::Display;
use std::io::Write;

use crate::data::Data;
use crate::item::{Item, Scope};
use crate::{
    Binding, CfiSection, Error, Header, Image, Operand, Reference, SourceFile, Symbol, Symbols,
    Syntax, Visibility,
};

const COMMENT_COLUMN: usize = 40;

/// Prints one fragment at a time.
pub(crate) struct Printer {
    syntax: Syntax,
    comments: bool,
    in_code: bool,
    text: Vec<u8>,
    file_gaps: Vec<(usize, u32)>,
    uses: Vec<(u32, Use)>,
}

/// What a fragment does with a global whose attributes must be stated even if nothing defines it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Defines,
    Refers,
}

pub(crate) struct Printed {
    text: Vec<u8>,
    /// Where the module's number for a file goes, and the fragment's number for it.
    file_gaps: Vec<(usize, u32)>,
    uses: Vec<(u32, Use)>,
}

impl Printer {
    pub fn new(syntax: Syntax, comments: bool) -> Self {
        Printer {
            syntax,
            comments,
            in_code: true,
            text: Vec::new(),
            file_gaps: Vec::new(),
            uses: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.file_gaps.clear();
        self.uses.clear();
    }

    pub fn finish(&mut self) -> Printed {
        Printed {
            text: self.text.clone(),
            file_gaps: std::mem::take(&mut self.file_gaps),
            uses: std::mem::take(&mut self.uses),
        }
    }

    pub fn emit(&mut self, item: Item, scope: Scope) -> Result<(), Error> {
        if let Item::Section(section) = item {
            self.in_code = section.flags.contains(crate::SectionFlags::EXECUTE);
        }
        if let Item::Location(location) = item {
            self.text.extend(b"\t.loc\t");
            self.file_gaps.push((self.text.len(), location.file));
        }
        let start = self.text.len();
        if self.print(item, scope, self.syntax)? {
            // Intel syntax has no way to say that `rax` or `byte` is a symbol.
            self.text.truncate(start);
            self.text.extend(b"\t.att_syntax\n");
            self.print(item, scope, Syntax::Att)?;
            self.text.extend(b"\t.intel_syntax noprefix\n");
        }
        Ok(())
    }

    /// Returns whether Intel syntax would misread a name.
    fn print(&mut self, item: Item, scope: Scope, syntax: Syntax) -> Result<bool, Error> {
        let mut line = Line::new(&mut self.text, &mut self.uses, scope, syntax);
        line.item(item, self.in_code);
        line.error.map_or(Ok(line.is_misread), Err)
    }

    pub fn wants_comments(&self) -> bool {
        self.comments
    }

    pub fn comment(&mut self, comment: &dyn Display) {
        if !self.comments {
            return;
        }
        self.text.pop();
        let line = self.text.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let column = line.iter().fold(
            0,
            |column, &byte| {
                if byte == b'\t' { (column | 7) + 1 } else { column + 1 }
            },
        );
        self.text.resize(self.text.len() + COMMENT_COLUMN.saturating_sub(column).max(1), b' ');
        let start = self.text.len();
        write!(self.text, "# {comment}").expect("writing to memory");
        self.text[start..]
            .iter_mut()
            .filter(|byte| byte.is_ascii_control())
            .for_each(|byte| *byte = b' ');
        self.text.push(b'\n');
    }
}

/// Prints an operand for faro's own assembler to read, with nothing in front to mark its kind.
pub(crate) fn write_operand(text: &mut Vec<u8>, operand: &Operand, scope: Scope, syntax: Syntax) {
    let mut uses = Vec::new();
    let mut line = Line { is_output: false, ..Line::new(text, &mut uses, scope, syntax) };
    match *operand {
        Operand::Reg(reg) => line.put(reg.name()),
        Operand::Mem(mem) if syntax == Syntax::Att => line.att_memory(&mem),
        Operand::Mem(mem) => line.intel_memory(&mem, 0),
        Operand::Imm(value) => line.number(value),
        Operand::Symbol(reference) | Operand::Target(reference) => line.reference(reference),
    };
}

/// Prints one item.
struct Line<'a> {
    text: &'a mut Vec<u8>,
    uses: &'a mut Vec<(u32, Use)>,
    scope: Scope<'a>,
    syntax: Syntax,
    /// Whether the text is for GNU as, and not for faro's own assembler.
    is_output: bool,
    is_misread: bool,
    error: Option<Error>,
}

impl<'a> Line<'a> {
    fn new(
        text: &'a mut Vec<u8>,
        uses: &'a mut Vec<(u32, Use)>,
        scope: Scope<'a>,
        syntax: Syntax,
    ) -> Self {
        Line { text, uses, scope, syntax, is_output: true, is_misread: false, error: None }
    }

    fn put(&mut self, text: &str) -> &mut Self {
        self.text.extend_from_slice(text.as_bytes());
        self
    }

    fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    fn name(&mut self, name: &[u8]) -> &mut Self {
        // Quoted or not, `.` is the current address.
        if name.contains(&b'\n') || name.contains(&0) || matches!(name, b"" | b".") {
            self.error =
                Some(Error::about(name, "cannot be written in assembly; use -filetype=obj"));
        }
        self.is_misread |= self.syntax == Syntax::Intel && name::is_special_in_intel(name);
        name::write_name(self.text, name);
        self
    }

    fn note_use(&mut self, symbol: Symbol, how: Use) {
        if let Symbol::Global(index) = symbol {
            let attributes = self.scope.symbols.attributes(index);
            if attributes.binding == Binding::Weak || attributes.visibility != Visibility::Default {
                self.uses.push((index, how));
            }
        }
    }

    fn symbol(&mut self, symbol: Symbol) -> &mut Self {
        self.note_use(symbol, Use::Refers);
        let scope = self.scope;
        match symbol {
            Symbol::Label(label) => self
                .put(".L")
                .put(label.stem())
                .number(scope.fragment)
                .put("_")
                .number(label.number()),
            _ => self.name(scope.name(symbol)),
        }
    }

    fn reference(&mut self, reference: Reference) -> &mut Self {
        if self.is_output && name::is_misread_in_operand(self.scope.name(reference.symbol)) {
            self.stand_in(reference.symbol);
        } else {
            self.symbol(reference.symbol);
        }
        self.put(reference.reloc.suffix());
        match reference.addend {
            0 => self,
            1.. => self.put("+").number(reference.addend),
            _ => self.number(reference.addend),
        }
    }

    /// Prints a plain name for `symbol`, and its definition before the current line.
    #[cold]
    fn stand_in(&mut self, symbol: Symbol) {
        let stand_in = format!(".Lname{}_{}", self.scope.fragment, self.text.len());
        let start = self.text.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let so_far = self.text.split_off(start);
        // Only a `.weakref` leaves the reference to the symbol itself. Alone, it would make the symbol weak.
        self.put("\t.weakref\t").put(&stand_in).put(", ").symbol(symbol).put("\n");
        self.put("\t.set\t").put(&stand_in).put("_strong, ").symbol(symbol).put("\n");
        self.text.extend(so_far);
        self.put(&stand_in);
    }

    fn end(&mut self) {
        self.text.push(b'\n');
    }
}

/// The text of a whole module.
pub(crate) struct Listing<'a> {
    symbols: &'a Symbols,
    chunks: Vec<Data>,
    uses: Vec<(u32, Use)>,
    /// DWARF 5's `.file 0`. It comes last, since LLVM's assembler drops any later file of its name.
    root_file: Option<Vec<u8>>,
}

impl<'a> Listing<'a> {
    pub fn new(symbols: &'a Symbols, syntax: Syntax, header: &Header) -> Self {
        let mut text = Vec::new();
        if syntax == Syntax::Intel {
            text.extend(b"\t.intel_syntax noprefix\n");
        }
        text.extend(b"\t.file\t");
        name::write_string(&mut text, header.source_name);
        text.push(b'\n');
        if header.cfi_section == CfiSection::DebugFrame {
            text.extend(b"\t.cfi_sections .debug_frame\n");
        }
        Listing { symbols, chunks: vec![text.into()], uses: Vec::new(), root_file: None }
    }

    pub fn source_file(&mut self, number: u32, file: &SourceFile) {
        let mut text = format!("\t.file\t{number} ").into_bytes();
        if number == 0 {
            name::write_string(&mut text, &file.directory);
            text.push(b' ');
            name::write_string(&mut text, &file.name);
        } else if file.name.starts_with(b"/") || file.directory.is_empty() {
            name::write_string(&mut text, &file.name);
        } else {
            name::write_string(&mut text, &[&*file.directory, b"/", &file.name].concat());
        }
        text.push(b'\n');
        if number == 0 { self.root_file = Some(text) } else { self.chunks.push(text.into()) }
    }

    /// `files` has the module's number for each of the fragment's files.
    pub fn append(&mut self, mut printed: Printed, files: &[u32]) {
        if !printed.file_gaps.is_empty() {
            let (mut text, mut copied) = (Vec::new(), 0);
            for &(at, file) in &printed.file_gaps {
                text.extend(&printed.text[std::mem::replace(&mut copied, at)..at]);
                write!(text, "{}", files[file as usize]).expect("writing to memory");
            }
            text.extend(&printed.text[copied..]);
            printed.text = text;
        }
        self.chunks.push(printed.text.into());
        self.uses.extend(printed.uses);
    }

    /// States the attributes of the globals that are used and not defined.
    pub fn finish(mut self) -> Result<Image, Error> {
        self.chunks.extend(self.root_file.take().map(Into::into));
        self.uses.sort_unstable();
        self.uses.dedup_by_key(|&mut (index, _)| index);
        let mut text = b"\t.att_syntax\n".to_vec();
        let scope = Scope { symbols: self.symbols, names: &Default::default(), fragment: 0 };
        let mut ignored = Vec::new();
        let mut line = Line::new(&mut text, &mut ignored, scope, Syntax::Att);
        let undefined = self.uses.iter().filter(|&&(_, how)| how == Use::Refers);
        let count = undefined.map(|&(index, _)| line.linkage(index)).count();
        if count > 0 {
            self.chunks.push(text.into());
        }
        Ok(Image { chunks: self.chunks })
    }
}

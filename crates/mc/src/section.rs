//! Sections, described by value: equal descriptions in any fragments mean one section.

use std::borrow::Cow;
use std::ops::BitOr;

/// The ELF section type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum SectionKind {
    Progbits = 1,
    Note = 7,
    Nobits = 8,
    InitArray = 14,
    FiniArray = 15,
    PreinitArray = 16,
    LinkerOptions = 0x6fff_4c01,
    DependentLibraries = 0x6fff_4c04,
    Unwind = 0x7000_0001,
}

impl SectionKind {
    /// Each kind, with what follows the `@` in a `.section` directive. GNU as knows LLVM's
    /// kinds only by number, so that is the name that is printed.
    pub const NAMES: [(SectionKind, &str); 11] = [
        (SectionKind::Progbits, "progbits"),
        (SectionKind::Note, "note"),
        (SectionKind::Nobits, "nobits"),
        (SectionKind::InitArray, "init_array"),
        (SectionKind::FiniArray, "fini_array"),
        (SectionKind::PreinitArray, "preinit_array"),
        (SectionKind::Unwind, "unwind"),
        (SectionKind::LinkerOptions, "0x6fff4c01"),
        (SectionKind::LinkerOptions, "llvm_linker_options"),
        (SectionKind::DependentLibraries, "0x6fff4c04"),
        (SectionKind::DependentLibraries, "llvm_dependent_libraries"),
    ];
}

/// ELF section flags. Those for groups and link order follow from the [`Section`]'s other fields.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct SectionFlags(pub(crate) u32);

impl SectionFlags {
    pub const NONE: Self = Self(0);
    pub const WRITE: Self = Self(1);
    pub const ALLOC: Self = Self(2);
    pub const EXECUTE: Self = Self(4);
    pub const MERGE: Self = Self(0x10);
    pub const STRINGS: Self = Self(0x20);
    pub const TLS: Self = Self(0x400);
    pub(crate) const COMPRESSED: Self = Self(0x800);
    pub const RETAIN: Self = Self(0x20_0000);
    pub const LARGE: Self = Self(0x1000_0000);
    pub const EXCLUDE: Self = Self(0x8000_0000);

    /// Each flag, with its letter in a `.section` directive.
    pub const LETTERS: [(Self, u8); 9] = [
        (Self::ALLOC, b'a'),
        (Self::EXCLUDE, b'e'),
        (Self::EXECUTE, b'x'),
        (Self::WRITE, b'w'),
        (Self::MERGE, b'M'),
        (Self::STRINGS, b'S'),
        (Self::TLS, b'T'),
        (Self::RETAIN, b'R'),
        (Self::LARGE, b'l'),
    ];

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for SectionFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

/// Sections that the linker keeps or drops together.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Group {
    pub signature: Vec<u8>,
    /// Whether the linker keeps only one group of this signature; false for `nodeduplicate`.
    pub comdat: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Section {
    pub name: Cow<'static, [u8]>,
    pub kind: SectionKind,
    pub flags: SectionFlags,
    /// The size of what the linker merges, with [`SectionFlags::MERGE`].
    pub entry_size: u32,
    pub group: Option<Group>,
    /// `SHF_LINK_ORDER`: the output name of a symbol, with whose section this one is kept or dropped.
    pub linked_to: Option<Vec<u8>>,
    /// Tells apart sections that would otherwise be one.
    pub unique: Option<u32>,
}

const WRITABLE: SectionFlags = SectionFlags::ALLOC.with(SectionFlags::WRITE);

impl Section {
    pub const TEXT: Section = Section::fixed(
        ".text",
        SectionKind::Progbits,
        SectionFlags::ALLOC.with(SectionFlags::EXECUTE),
    );
    pub const RODATA: Section =
        Section::fixed(".rodata", SectionKind::Progbits, SectionFlags::ALLOC);
    pub const DATA: Section = Section::fixed(".data", SectionKind::Progbits, WRITABLE);
    pub const RELRO: Section = Section::fixed(".data.rel.ro", SectionKind::Progbits, WRITABLE);
    pub const BSS: Section = Section::fixed(".bss", SectionKind::Nobits, WRITABLE);
    pub const TDATA: Section =
        Section::fixed(".tdata", SectionKind::Progbits, WRITABLE.with(SectionFlags::TLS));
    pub const TBSS: Section =
        Section::fixed(".tbss", SectionKind::Nobits, WRITABLE.with(SectionFlags::TLS));
    pub const INIT_ARRAY: Section = Section::fixed(".init_array", SectionKind::InitArray, WRITABLE);
    pub const FINI_ARRAY: Section = Section::fixed(".fini_array", SectionKind::FiniArray, WRITABLE);
    pub(crate) const EXCEPTIONS: Section =
        Section::fixed(".gcc_except_table", SectionKind::Progbits, SectionFlags::ALLOC);

    pub(crate) const COMMENT: Section = Section::notes(".comment", SectionKind::Progbits);

    /// Terminated strings that are not loaded, and that the linker may merge.
    pub const fn notes(name: &'static str, kind: SectionKind) -> Section {
        let mut section =
            Section::fixed(name, kind, SectionFlags::MERGE.with(SectionFlags::STRINGS));
        section.entry_size = 1;
        section
    }

    pub const fn fixed(name: &'static str, kind: SectionKind, flags: SectionFlags) -> Section {
        let name = Cow::Borrowed(name.as_bytes());
        Section { name, kind, flags, entry_size: 0, group: None, linked_to: None, unique: None }
    }

    /// The section `name`, with the type and flags that assemblers give that name: none if it is not well known.
    pub fn named(name: impl AsRef<[u8]>) -> Section {
        let name = name.as_ref();
        let known = [
            Section::TEXT,
            Section::RODATA,
            Section::DATA,
            Section::BSS,
            Section::TDATA,
            Section::TBSS,
            Section::INIT_ARRAY,
            Section::FINI_ARRAY,
            Section::EXCEPTIONS,
            Section::fixed(".init", SectionKind::Progbits, Section::TEXT.flags),
            Section::fixed(".fini", SectionKind::Progbits, Section::TEXT.flags),
            Section::fixed(".preinit_array", SectionKind::PreinitArray, WRITABLE),
            Section::fixed(".note.GNU-stack", SectionKind::Progbits, SectionFlags::NONE),
            Section::fixed(".note", SectionKind::Note, SectionFlags::NONE),
        ];
        let is_like = |known: &Section| match name.strip_prefix(&*known.name) {
            // `.init.data` is no kin of `.init`.
            Some([b'.', ..]) => !matches!(&*known.name, b".init" | b".fini"),
            rest => rest == Some(&[]),
        };
        let like = known.into_iter().find(is_like);
        like.unwrap_or(Section::fixed("", SectionKind::Progbits, SectionFlags::NONE)).renamed(name)
    }

    /// `.rodata.cstN`, in which the linker merges equal constants of `size` bytes.
    pub fn constants(size: u32) -> Section {
        let flags = SectionFlags::ALLOC | SectionFlags::MERGE;
        Section { flags, entry_size: size, ..Section::RODATA.renamed(format!(".rodata.cst{size}")) }
    }

    /// `.rodata.strN.A`, in which the linker merges equal terminated strings of `unit`-byte characters.
    pub fn strings(unit: u32, alignment: u64) -> Section {
        let flags = SectionFlags::ALLOC | SectionFlags::MERGE | SectionFlags::STRINGS;
        Section {
            flags,
            entry_size: unit,
            ..Section::RODATA.renamed(format!(".rodata.str{unit}.{alignment}"))
        }
    }

    pub fn renamed(self, name: impl Into<Vec<u8>>) -> Section {
        Section { name: Cow::Owned(name.into()), ..self }
    }

    /// A section of its own for the symbol `suffix`, such as `.text.main`.
    pub fn suffixed(self, suffix: impl AsRef<[u8]>) -> Section {
        let suffix = suffix.as_ref();
        // A symbol's name must not turn the section into one that means something else.
        let is_reserved = matches!(
            suffix,
            [b'c', b's', b't', b'0'..=b'9', ..] | [b's', b't', b'r', b'0'..=b'9', b'.', ..]
        ) || suffix.starts_with(b"rel.");
        let name =
            [&*self.name, if is_reserved { b"..".as_slice() } else { b"." }, suffix].concat();
        self.renamed(name)
    }

    pub fn in_group(self, signature: impl Into<Vec<u8>>, comdat: bool) -> Section {
        Section { group: Some(Group { signature: signature.into(), comdat }), ..self }
    }

    pub fn with_flags(self, flags: SectionFlags) -> Section {
        Section { flags: self.flags | flags, ..self }
    }

    /// The section like `base` for data that the linker must keep or drop with this section's code.
    pub(crate) fn companion(&self, base: Section) -> Section {
        let section = match self.name.strip_prefix(b".text.") {
            Some(suffix) => base.suffixed(suffix),
            None => base,
        };
        Section { group: self.group.clone(), ..section }
    }
}

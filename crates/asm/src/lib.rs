//! Internal to faro, with no stable API: the assembler for inline and module assembly.

//! Internal to faro, with no stable API: machine code to assembly text or ELF.

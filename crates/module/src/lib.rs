//! Internal to faro, with no stable API: globals, aliases and sections.

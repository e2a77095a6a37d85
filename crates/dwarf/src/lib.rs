//! Internal to faro, with no stable API: debug information.

//! Internal to faro, with no stable API: shuffle masks.

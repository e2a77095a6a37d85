//! The passes, one to a file. Each has a `run`. The private modules serve several, or are a step of one.

// On SSA form.
pub mod coalesce;
pub mod drop_extensions;
pub mod fold_updates;
pub mod forward_flags;
pub mod machine_cse;
pub mod record_values;
mod reorder;
pub mod reserve_registers;
pub mod spill;
pub mod two_address;
pub mod x87_stack;

// From one form to the other.
pub mod allocate;

// On allocated code.
mod absorb_copies;
pub mod block_layout;
pub mod frame_layout;
pub mod peephole;
pub mod propagate_copies;
pub mod share_slots;
pub mod shrink_wrap;
pub mod tail_duplicate;
pub mod tail_merge;
pub mod thread_jumps;
pub mod track_variables;
pub mod trim_copies;
pub mod vzeroupper;

//! Passes over allocated code.

mod copies;
mod layout;
mod liveness;
mod reloads;
mod shorten;
mod upper_halves;

pub(crate) use copies::remove_copies;
pub(crate) use layout::lay_out;
pub(crate) use liveness::narrow_copies;
pub(crate) use reloads::remove_reloads;
pub(crate) use shorten::shorten;
pub(crate) use upper_halves::clear_upper_halves;

//! The values that regalloc2 will try to give one register: a block parameter and its arguments,
//! and the two sides of a tied operand.

use crate::ids::{Id, IdVec};
use crate::ir::ssa::{Function, VReg};

/// Each web is a ring of its members, and is named by one of them.
pub struct Webs {
    /// `None` for the member that names its web.
    parents: IdVec<VReg, Option<VReg>>,
    /// `None` in a web of one.
    next: IdVec<VReg, Option<VReg>>,
}

impl Webs {
    /// Each value in a web of its own.
    pub fn apart(function: &Function) -> Webs {
        Webs { parents: function.per_vreg(None), next: function.per_vreg(None) }
    }

    #[inline]
    pub fn is_alone(&self, reg: VReg) -> bool {
        self.next[reg].is_none()
    }

    /// Whether the value names a web that has other members.
    #[inline]
    pub fn names_several(&self, reg: VReg) -> bool {
        !self.is_alone(reg) && self.parents[reg].is_none()
    }

    #[inline]
    pub fn find(&mut self, mut reg: VReg) -> VReg {
        while let Some(parent) = self.parents[reg] {
            let Some(grandparent) = self.parents[parent] else { return parent };
            self.parents[reg] = Some(grandparent);
            reg = grandparent;
        }
        reg
    }

    pub fn join(&mut self, a: VReg, b: VReg) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            let (root, child) = if a.index() < b.index() { (a, b) } else { (b, a) };
            self.parents[child] = Some(root);
            (self.next[a], self.next[b]) = (self.next[b].or(Some(b)), self.next[a].or(Some(a)));
        }
    }

    /// The web of `first`, starting with it.
    #[inline]
    pub fn members(&self, first: VReg) -> impl Iterator<Item = VReg> + Clone {
        std::iter::successors(Some(first), move |&reg| self.next[reg].filter(|&next| next != first))
    }
}

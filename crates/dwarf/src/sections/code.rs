//! The addresses within one function: numbers in an object, and differences of labels in assembly.

use faro_mc::{Fragment, Output, Reference, Reloc, Symbol};

use super::chunk::{Chunk, Hole};
use crate::function::MarkRange;

pub struct Code {
    fragment: u32,
    start: Symbol,
    /// Of each mark from the start, in an object.
    offsets: Option<Vec<u32>>,
}

impl Code {
    pub fn new(fragment: u32, output: &mut Output, f: &mut Fragment) -> Code {
        let offsets = output.take_mark_offsets(fragment);
        Code { fragment, start: f.mark_symbol(fragment, 0), offsets }
    }

    pub fn start(&self) -> Reference {
        self.start.into()
    }

    pub fn address(&self, mark: u32, f: &mut Fragment) -> Reference {
        match &self.offsets {
            Some(offsets) => Reference::new(self.start, Reloc::None, offsets[mark as usize].into()),
            None => f.mark_symbol(self.fragment, mark).into(),
        }
    }

    /// `None` in assembly.
    #[inline]
    pub fn known_length(&self, marks: &MarkRange) -> Option<u32> {
        let offsets = self.offsets.as_ref()?;
        Some(offsets[marks.end as usize].wrapping_sub(offsets[marks.start as usize]))
    }

    pub fn length_hole(&self, size: u8, marks: &MarkRange, f: &mut Fragment) -> Hole {
        Hole::distance(size, self.address(marks.start, f), self.address(marks.end, f))
    }

    /// Writes the length of `marks` plus `bias` in `size` bytes.
    #[inline]
    pub fn write_length(
        &self,
        size: u8,
        marks: MarkRange,
        bias: u8,
        out: &mut Chunk,
        f: &mut Fragment,
    ) {
        match self.known_length(&marks) {
            Some(length) => out.integer(size.into(), u64::from(length) + u64::from(bias)),
            None => {
                let hole = out.hole(self.length_hole(size, &marks, f));
                out.adjust(hole, bias.into());
            }
        }
    }

    #[inline]
    pub fn write_uleb_length(&self, marks: MarkRange, out: &mut Chunk, f: &mut Fragment) {
        match self.known_length(&marks) {
            Some(length) => out.uleb(length.into()),
            None => {
                let [from, to] =
                    [marks.start, marks.end].map(|mark| f.mark_symbol(self.fragment, mark));
                out.uleb_distance(from, to);
            }
        }
    }
}

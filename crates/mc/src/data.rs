//! Bytes in which a long run of one value takes no memory.

use std::io::{self, Read, Write};

/// Shorter runs are stored like any other bytes.
pub(crate) const SHORT_RUN: u64 = 64;

#[derive(Default)]
pub(crate) struct Data {
    /// Everything but the runs. Appending to it appends to the data.
    pub bytes: Vec<u8>,
    runs: Vec<Run>,
}

#[derive(Clone, Copy)]
struct Run {
    /// The index in `bytes` that it comes before.
    index: usize,
    /// The length of this run and all before it.
    total: u64,
    byte: u8,
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Data { bytes, runs: Vec::new() }
    }
}

impl Data {
    pub fn len(&self) -> u64 {
        self.bytes.len() as u64 + self.run_total()
    }

    fn run_total(&self) -> u64 {
        self.runs.last().map_or(0, |run| run.total)
    }

    pub fn fill(&mut self, count: u64, byte: u8) {
        if count <= SHORT_RUN {
            self.bytes.resize(self.bytes.len() + count as usize, byte);
        } else {
            self.runs.push(Run { index: self.bytes.len(), total: self.run_total() + count, byte });
        }
    }

    pub fn append(&mut self, other: Data) {
        if self.len() == 0 {
            *self = other;
            return;
        }
        let (index, total) = (self.bytes.len(), self.run_total());
        let moved =
            |run: &Run| Run { index: index + run.index, total: total + run.total, byte: run.byte };
        self.runs.extend(other.runs.iter().map(moved));
        self.bytes.extend_from_slice(&other.bytes);
    }

    /// Overwrites bytes that are not in a run.
    pub fn patch(&mut self, offset: u64, bytes: &[u8]) {
        let before = self.runs.partition_point(|run| run.index as u64 + run.total <= offset);
        let skipped = self.runs[..before].last().map_or(0, |run| run.total);
        self.bytes[(offset - skipped) as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn is_zero(&self) -> bool {
        self.bytes.iter().all(|&byte| byte == 0) && self.runs.iter().all(|run| run.byte == 0)
    }

    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        let (mut index, mut total) = (0, 0);
        for run in &self.runs {
            out.write_all(&self.bytes[index..run.index])?;
            io::copy(&mut io::repeat(run.byte).take(run.total - total), out)?;
            (index, total) = (run.index, run.total);
        }
        out.write_all(&self.bytes[index..])
    }
}

//! The processors that have cost tables.

/// A processor to tune for. The order is that of the columns in `tables/lane-costs.txt`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Cpu {
    /// Also the model of plain x86-64-v3.
    #[default]
    Haswell,
    Skylake,
    IceLake,
    AlderLake,
    Zen2,
    Zen3,
    Zen4,
}

/// What one instruction costs on one processor.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Timing {
    pub uops: u8,
    pub latency: u8,
    /// The reciprocal throughput, in hundredths of a cycle.
    pub busy_percent: u16,
}

impl Cpu {
    pub const ALL: [Cpu; 7] =
        [Cpu::Haswell, Cpu::Skylake, Cpu::IceLake, Cpu::AlderLake, Cpu::Zen2, Cpu::Zen3, Cpu::Zen4];

    /// The nearest model to a processor, by LLVM's name for it.
    pub fn nearest(name: &str) -> Cpu {
        match name {
            "skylake" | "skylake-avx512" | "skx" | "cascadelake" | "cooperlake" | "cannonlake"
            | "x86-64-v4" => Cpu::Skylake,
            "icelake-client" | "icelake-server" | "tigerlake" | "rocketlake" => Cpu::IceLake,
            "alderlake" | "raptorlake" | "meteorlake" | "arrowlake" | "arrowlake-s"
            | "lunarlake" | "pantherlake" | "wildcatlake" | "novalake" | "sapphirerapids"
            | "emeraldrapids" | "graniterapids" | "graniterapids-d" | "diamondrapids"
            | "gracemont" | "sierraforest" | "grandridge" | "clearwaterforest" => Cpu::AlderLake,
            "znver1" | "znver2" => Cpu::Zen2,
            "znver3" => Cpu::Zen3,
            "znver4" | "znver5" | "znver6" => Cpu::Zen4,
            _ => Cpu::Haswell,
        }
    }
}

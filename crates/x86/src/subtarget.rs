//! What one function may use, and what it is tuned for.

use faro_dag::{MaskForm, VectorRegisters};
use faro_isa::{Feature, FeatureSet, RegSet};

/// The features and tuning of one function. Code is always x86-64-v3 or better.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Subtarget {
    /// The function's own features, implied ones too. They decide what a
    /// program can observe: how vectors are passed, whether `fmuladd` fuses, which intrinsics exist.
    features: FeatureSet,
    /// LLVM's name of the processor to tune for.
    tuning: String,
    pub(crate) vectors: VectorRegisters,
}

impl Default for Subtarget {
    fn default() -> Subtarget {
        Subtarget::new(FeatureSet::EMPTY, String::new())
    }
}

impl Subtarget {
    pub fn new(features: FeatureSet, tuning: String) -> Subtarget {
        Subtarget { features, tuning, vectors: crate::vector::REGISTERS }
            .with_vector_widths(512, 512)
    }

    /// As in llc, a function with AVX-512 has zmm registers if it prefers or requires vectors of more
    /// than 256 bits. Other functions ignore both widths.
    #[must_use]
    pub fn with_vector_widths(mut self, preferred: u32, required: u32) -> Subtarget {
        if self.has(Feature::AVX512F) {
            let has_zmm = preferred >= 512 || required > 256 || !self.has(Feature::AVX512VL);
            self.vectors.widest = if has_zmm { 512 } else { 256 };
            self.vectors.preferred = if preferred >= 512 { 512 } else { 256 };
            self.vectors.masks = MaskForm::Bits;
        }
        self
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(feature)
    }

    pub fn features(&self) -> FeatureSet {
        self.features
    }

    /// The registers that the function has beyond those of x86-64-v3. No convention keeps any.
    pub fn avx512_registers(&self) -> RegSet {
        if self.has(Feature::AVX512F) { RegSet::AVX512 } else { RegSet::EMPTY }
    }

    pub fn tuning(&self) -> &str {
        &self.tuning
    }
}

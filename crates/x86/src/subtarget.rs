//! What one function may use, and what it is tuned for.

use faro_isa::{Feature, FeatureSet};

/// The features and tuning of one function. Code is always x86-64-v3 or better.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Subtarget {
    /// The function's own features, implied ones too. They decide what a
    /// program can observe: how vectors are passed, whether `fmuladd` fuses, which intrinsics exist.
    features: FeatureSet,
    /// LLVM's name of the processor to tune for.
    tuning: String,
}

impl Subtarget {
    pub fn new(features: FeatureSet, tuning: String) -> Subtarget {
        Subtarget { features, tuning }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(feature)
    }

    pub fn features(&self) -> FeatureSet {
        self.features
    }

    pub fn tuning(&self) -> &str {
        &self.tuning
    }
}

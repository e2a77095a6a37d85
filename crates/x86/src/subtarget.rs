//! What one function may use, and what it is tuned for.

/// The features and tuning of one function. Code is always x86-64-v3 or better.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Subtarget {
    /// The function's own features by LLVM's names, implied ones too, sorted. They decide what a
    /// program can observe: how vectors are passed, whether `fmuladd` fuses, which intrinsics exist.
    features: Vec<String>,
    /// LLVM's name of the processor to tune for.
    tuning: String,
}

impl Subtarget {
    pub fn new(mut features: Vec<String>, tuning: String) -> Subtarget {
        features.sort();
        Subtarget { features, tuning }
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features.binary_search_by(|own| own.as_str().cmp(feature)).is_ok()
    }

    pub fn tuning(&self) -> &str {
        &self.tuning
    }
}

//! Instruction-set extensions, and sets of them.

use std::fmt;

include!(concat!(env!("OUT_DIR"), "/features.rs"));

/// An extension that an instruction or an intrinsic needs, or that a rule asks for. Each has a
/// constant with LLVM's name, such as [`Feature::AVX512F`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Feature(u8);

impl Feature {
    /// `None` for a feature that makes no difference to faro's code.
    pub fn from_name(name: &str) -> Option<Feature> {
        NAMES.binary_search(&name).ok().map(|index| Feature(index as u8))
    }

    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }
}

impl fmt::Debug for Feature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct FeatureSet(u128);

const _: () = assert!(NAMES.len() <= u128::BITS as usize);

impl FeatureSet {
    pub const EMPTY: FeatureSet = FeatureSet(0);

    #[must_use]
    pub const fn with(self, feature: Feature) -> FeatureSet {
        FeatureSet(self.0 | 1 << feature.0)
    }

    #[inline]
    pub fn contains(self, feature: Feature) -> bool {
        self.0 >> feature.0 & 1 != 0
    }

    pub fn intersects(self, other: FeatureSet) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        (0..NAMES.len() as u8).map(Feature).filter(move |&feature| self.contains(feature))
    }
}

impl FromIterator<Feature> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> FeatureSet {
        features.into_iter().fold(FeatureSet::EMPTY, FeatureSet::with)
    }
}

impl fmt::Debug for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

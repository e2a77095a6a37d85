//! The features that processors have, and that features imply, by LLVM's names.

use std::sync::LazyLock;

/// The words of each row of the table. A JIT asks for them several times for every module.
static ROWS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let rows = include_str!("processors.txt").lines().filter(|row| !row.starts_with('#'));
    rows.map(|row| row.split_ascii_whitespace().collect()).collect()
});

/// A feature, and those that it directly implies. Any other `avx512*` implies `avx512f`.
const IMPLIES: &[(&str, &[&str])] = &[
    ("sse2", &["sse"]),
    ("sse3", &["sse2"]),
    ("ssse3", &["sse3"]),
    ("sse4.1", &["ssse3"]),
    ("sse4.2", &["sse4.1"]),
    ("sse4a", &["sse3"]),
    ("avx", &["sse4.2"]),
    ("avx2", &["avx"]),
    ("f16c", &["avx"]),
    ("fma", &["avx"]),
    ("fma4", &["avx", "sse4a"]),
    ("xop", &["fma4"]),
    ("vaes", &["avx2", "aes"]),
    ("vpclmulqdq", &["avx", "pclmul"]),
    ("avxifma", &["avx2"]),
    ("avxneconvert", &["avx2"]),
    ("avxvnni", &["avx2"]),
    ("avxvnniint8", &["avx2"]),
    ("avxvnniint16", &["avx2"]),
    ("sha512", &["avx2"]),
    ("sm3", &["avx"]),
    ("sm4", &["avx2"]),
    ("avx512f", &["avx2", "f16c", "fma"]),
    ("avx512vbmi", &["avx512bw"]),
    ("avx512vbmi2", &["avx512bw"]),
    ("avx512bitalg", &["avx512bw"]),
    ("avx512bf16", &["avx512bw"]),
    ("avx512fp16", &["avx512bw"]),
    (
        "avx10.1",
        &[
            "avx512bf16",
            "avx512bitalg",
            "avx512cd",
            "avx512dq",
            "avx512fp16",
            "avx512ifma",
            "avx512vbmi",
            "avx512vbmi2",
            "avx512vl",
            "avx512vnni",
            "avx512vpopcntdq",
        ],
    ),
    ("avx10.2", &["avx10.1"]),
    ("xsavec", &["xsave"]),
    ("xsaveopt", &["xsave"]),
    ("xsaves", &["xsave"]),
];

fn implied_by(feature: &str) -> &'static [&'static str] {
    match IMPLIES.iter().find(|row| row.0 == feature) {
        Some(row) => row.1,
        None if feature.starts_with("avx512") => &["avx512f"],
        None => &[],
    }
}

fn implies(feature: &str, other: &str) -> bool {
    feature == other || implied_by(feature).iter().any(|next| implies(next, other))
}

#[derive(Clone, Debug)]
pub struct Features<'a>(Vec<&'a str>);

impl<'a> Features<'a> {
    /// `None` for an unknown processor.
    pub fn of(processor: &str) -> Option<Features<'a>> {
        let mut wanted = if processor == "generic" { "x86-64" } else { processor };
        let mut features = Vec::new();
        // A row comes after the one that it is like.
        for row in ROWS.iter().rev() {
            if let [name, like, own @ ..] = &row[..]
                && *name == wanted
            {
                wanted = like;
                features.extend(own);
            }
        }
        (!features.is_empty()).then_some(Features(features))
    }

    /// What every x86-64 processor has.
    pub fn baseline() -> Features<'a> {
        Features::of("x86-64").expect("it is in the table")
    }

    pub fn has(&self, feature: &str) -> bool {
        self.0.contains(&feature)
    }

    /// Applies `+feature` with all that it implies, or `-feature` with all that imply it.
    pub fn change(&mut self, change: &'a str) {
        if let Some(feature) = change.strip_prefix('-') {
            // A list from LLVM turns off a hundred that are not there, and that nothing here implies.
            if self.has(feature) {
                self.0.retain(|own| !implies(own, feature));
            }
            return;
        }
        let feature = change.strip_prefix('+').unwrap_or(change);
        if !feature.is_empty() && !self.has(feature) {
            self.0.push(feature);
            implied_by(feature).iter().for_each(|implied| self.change(implied));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().copied()
    }
}

/// Intel's processors with AVX-512 slow down for zmm registers, so llc tunes them to prefer ymm.
pub fn preferred_vector_bits(tuning: &str) -> u32 {
    let has_avx512 = Features::of(tuning).is_some_and(|features| features.has("avx512vl"));
    if has_avx512 && !tuning.starts_with("znver") { 256 } else { 512 }
}

/// The processor that this one is most like, and the changes that give its real features.
#[cfg(target_arch = "x86_64")]
pub fn host() -> (&'static str, Vec<&'static str>) {
    use std::arch::is_x86_feature_detected as has;
    macro_rules! changes {
        ($($detected:tt $name:literal),*) => {
            vec![$(if has!($detected) { concat!("+", $name) } else { concat!("-", $name) }),*]
        };
    }
    // Of the processors with AVX2, only AMD's have SSE4a.
    let name = match has!("sse4a") {
        _ if !has!("avx2") => "x86-64",
        true if has!("avx512vp2intersect") => "znver5",
        true if has!("avx512f") => "znver4",
        true if has!("vaes") => "znver3",
        true => "znver2",
        false if has!("avx512fp16") => "sapphirerapids",
        false if has!("avx512vbmi2") => "icelake-server",
        false if has!("avx512f") => "skylake-avx512",
        false if has!("avxvnni") => "alderlake",
        false if has!("xsavec") => "skylake",
        false => "haswell",
    };
    let changes = changes!(
        "adx" "adx", "aes" "aes", "gfni" "gfni", "pclmulqdq" "pclmul", "rdrand" "rdrnd",
        "rdseed" "rdseed", "sha" "sha", "vaes" "vaes", "vpclmulqdq" "vpclmulqdq", "avxvnni" "avxvnni", "avx512f" "avx512f"
    );
    (name, changes)
}

#[cfg(not(target_arch = "x86_64"))]
pub fn host() -> (&'static str, Vec<&'static str>) {
    ("x86-64-v3", Vec::new())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_processor_has_the_baseline_and_all_that_its_features_imply() {
        for name in ROWS.iter().filter_map(|row| row.first()) {
            let features = Features::of(name).unwrap();
            for feature in features.names().flat_map(implied_by).chain(&["sse2"]) {
                assert!(features.has(feature), "{name} lacks {feature}");
            }
        }
        assert!(Features::of("pentium9").is_none());
    }

    #[test]
    fn changes_follow_implications() {
        let mut features = Features::baseline();
        features.change("+avx512vl");
        assert!(features.has("fma") && features.has("ssse3"));
        features.change("-avx");
        assert!(features.has("sse4.2") && !features.has("avx512vl") && !features.has("fma"));
    }
}

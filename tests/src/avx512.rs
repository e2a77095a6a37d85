//! Running code that needs AVX-512, which the processor may lack.

use std::ffi::OsString;

/// What goes before such a program in its command: nothing if this processor has Ice Lake's
/// features, or else the emulator that `FARO_EMULATOR` names. `None` if it cannot be run.
pub fn launcher() -> Option<Vec<OsString>> {
    if is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("avx512bitalg") {
        return Some(Vec::new());
    }
    Some(vec![std::env::var_os("FARO_EMULATOR")?])
}

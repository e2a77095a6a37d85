//! Text, bitcode and the printer agree on one module, and damage to either format is an error.

mod common;

use common::print;

const TEXT: &[u8] = include_bytes!("inputs/grammar.ll");
const BITCODE: &[u8] = include_bytes!("inputs/grammar.bc");

#[test]
fn bitcode_gives_the_same_module_as_text() {
    assert_eq!(print(BITCODE).unwrap(), print(TEXT).unwrap());
}

#[test]
fn printed_text_reads_back_to_the_same_module() {
    let printed = print(TEXT).unwrap();
    assert_eq!(print(&printed).unwrap(), printed);
}

#[test]
fn constants_keep_their_bits() {
    let printed = print(TEXT).unwrap();
    for expected in [
        r#"c"a\22\5C\00""#,
        "[i16 1, i16 -1, i16 300]",
        "[float 0x3FF8000000000000, float 0x7FF4000000000000]",
        "x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000",
        "i128 -170141183460469231731687303715884105728",
        "i200 u0x00000000000000FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFE, i7 -64",
    ] {
        assert!(printed.contains(expected), "no `{expected}` in\n{printed}");
    }
}

#[test]
fn wrapped_bitcode_is_read() {
    let header = [0x0b17_c0de, 0, 20, BITCODE.len() as u32, 0].map(u32::to_le_bytes);
    assert_eq!(print([header.as_flattened(), BITCODE].concat()), print(BITCODE));
}

/// Damage that leaves a valid module must leave one that can be printed.
fn count_refusals(damaged: impl Iterator<Item = Vec<u8>>) -> usize {
    damaged.filter(|input| print(input).is_err()).count()
}

#[test]
fn damaged_bitcode_never_panics() {
    let mut rng = fastrand::Rng::with_seed(1);
    let flipped = (0..1000).map(|_| {
        let mut bytes = BITCODE.to_vec();
        bytes[rng.usize(4..BITCODE.len())] ^= 1 << rng.u8(..8);
        bytes
    });
    assert!(count_refusals(flipped) > 300);
    let cuts = (4..BITCODE.len() / 2).step_by(13);
    assert_eq!(count_refusals(cuts.clone().map(|len| BITCODE[..len].to_vec())), cuts.count());
}

#[test]
fn damaged_text_never_panics() {
    let mut rng = fastrand::Rng::with_seed(2);
    let words: Vec<&[u8]> = TEXT.split_inclusive(u8::is_ascii_whitespace).collect();
    let swapped = (0..600).map(|_| {
        let mut damaged = words.clone();
        let at = rng.usize(..words.len());
        let alike = words.iter().filter(|word| word[0] == words[at][0]).collect::<Vec<_>>();
        damaged[at] = if rng.u8(..4) == 0 { b"" } else { alike[rng.usize(..alike.len())] };
        damaged.concat()
    });
    assert!(count_refusals(swapped) > 200);
}

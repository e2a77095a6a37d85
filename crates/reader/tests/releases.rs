//! Bitcode from older releases of LLVM.

mod common;

use common::print;
use faro_reader::Reader;

#[test]
fn llvm_14_bitcode_gives_the_same_module_as_its_text() {
    let bitcode = include_bytes!("inputs/llvm-14/typed.bc");
    assert_eq!(print(bitcode).unwrap(), print(include_bytes!("inputs/llvm-14/typed.ll")).unwrap());
    assert_eq!(Reader::new(bitcode).unwrap().caveat(), None);
}

#[test]
fn wide_integers_lie_where_their_release_put_them() {
    let reader = Reader::new(include_bytes!("inputs/llvm-14/wide.bc")).unwrap();
    let module = reader.module();
    assert_eq!(module.scope().field_offsets(module.globals[0].value_type), [0, 8]);
}

#[test]
fn older_bitcode_is_told_its_version_and_the_remedy() {
    let warning = Reader::new(include_bytes!("inputs/llvm-13/plain.bc")).unwrap().caveat();
    let error = print(include_bytes!("inputs/llvm-13/refused.bc")).unwrap_err();
    for message in [warning.unwrap(), error] {
        assert!(message.contains("from LLVM 13.0.1") && message.contains("`opt "), "{message}");
    }
}

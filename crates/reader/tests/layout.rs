//! Sizes, alignments and offsets are those of x86-64 Linux.

use faro_reader::Reader;

#[test]
fn types_are_laid_out_as_the_abi_says() {
    for (ty, size, store_size, align, offsets) in [
        ("i1", 1, 1, 1, &[][..]),
        ("i24", 4, 3, 4, &[]),
        ("i65", 16, 9, 16, &[]),
        ("i200", 32, 25, 16, &[]),
        ("x86_fp80", 16, 10, 16, &[]),
        ("<3 x float>", 16, 12, 16, &[]),
        ("<9 x i1>", 2, 2, 2, &[]),
        ("<16 x i64>", 128, 128, 128, &[]),
        ("[3 x i24]", 12, 12, 4, &[]),
        ("{ i8, i128, i8 }", 48, 48, 16, &[0, 16, 32]),
        ("<{ i8, i24, ptr }>", 13, 13, 1, &[0, 1, 5]),
        ("{ i8, [0 x i64] }", 8, 8, 8, &[0, 8]),
    ] {
        let source = format!("@g = external global {ty}");
        let reader = Reader::new(source.as_bytes()).unwrap();
        let (scope, id) = (reader.module().scope(), reader.module().globals[0].value_type);
        let found = (
            scope.size(id),
            scope.store_size(id),
            scope.align(id).bytes(),
            scope.field_offsets(id),
        );
        assert_eq!(found, (size, store_size, align, offsets), "{ty}");
    }
}

#[test]
fn another_data_layout_is_refused() {
    let accepts = |layout: &str| {
        let source = format!("target datalayout = \"{layout}\"");
        Reader::new(source.as_bytes()).unwrap().module().check_data_layout().is_ok()
    };
    assert!(accepts("e-m:e-i64:64-f80:128-n8:16:32:64-S128"));
    assert!(accepts("e-p:64:64:64-i1:8:8-i64:64:64-a0:0:64-s0:64:64"));
    assert!(!["E", "e-p:32:32", "e-i128:64", "e-f80:32"].into_iter().any(accepts));
}

#[test]
fn a_variables_own_code_model_outweighs_its_size() {
    for (definition, is_large) in [
        ("[100000 x i8] undef", true),
        (r#"[100000 x i8] undef, code_model "small""#, false),
        ("i8 0", false),
        (r#"i8 0, code_model "large""#, true),
    ] {
        let source = format!("@g = global {definition}");
        let reader = Reader::new(source.as_bytes()).unwrap();
        let module = reader.module();
        let medium = faro_ir::CodeModel { is_medium: true, large_threshold: None };
        let placement = faro_ir::Placement::new(module, false, medium);
        assert_eq!(placement.is_large(module, &module.globals[0]), is_large, "{definition}");
    }
}

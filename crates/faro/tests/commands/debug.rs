//! Debug information, as binutils and gdb read it.

use crate::shell;

const PROGRAM: (&str, &str) = ("stop.ll", include_str!("debug/stop.ll"));
const MAIN: (&str, &str) = (
    "main.c",
    "#include <stdio.h>
     int outer(int);
     void stop(void) { printf(\"%p\\n\", (char *)__builtin_return_address(0) - 1); }
     int main(void) { return outer(20) != 61; }",
);

/// Runs `check` on `a.out`, built from `in.ll` in every way.
fn for_each_build(check: &str) {
    let script = format!(
        "for version in 4 5; do for level in -O0 -O2; do for output in out.o out.s; do
           sed \"s/Version\\\", i32 5/Version\\\", i32 $version/\" stop.ll >in.ll
           faro $level -filetype=$(test $output = out.o && echo obj || echo asm) in.ll -o $output
           cc -no-pie main.c $output
           {check}
         done; done; done"
    );
    shell(&[PROGRAM, MAIN], &script);
}

#[test]
fn an_address_has_its_line_and_inlined_frames() {
    for_each_build(
        "test \"$(addr2line -fi $(./a.out) | xargs)\" = 'inner /src/inner.h:3 outer /src/stop.c:12'
         readelf --debug-dump=info,Ranges,loc a.out >dump 2>warnings; test ! -s warnings
         grep -q \"Version: *$version\" dump",
    );
}

#[test]
fn it_does_not_change_the_code() {
    shell(
        &[PROGRAM],
        "sed 's/Info Version\", i32 3/Info Version\", i32 0/' stop.ll >plain.ll
         for level in -O0 -O2; do
           for name in stop plain; do
             faro $level -filetype=obj $name.ll; objcopy -O binary -j .text $name.o $name.text
           done
           cmp stop.text plain.text
           test $(readelf -S stop.o plain.o | grep -c ' .debug_info') = 1
         done",
    );
}

/// The `xor` is dead, and the `shl` is absorbed by a `lea`.
#[test]
fn a_folded_value_is_a_constant_and_one_never_computed_has_no_place() {
    shell(
        &[PROGRAM],
        "limit_is() {
           sed \"s/#dbg_value(i32 7,/%limit = $1 #dbg_value(i32 %limit,/\" stop.ll >in.ll
           faro -O2 -filetype=obj in.ll
           readelf --debug-dump=info in.o | grep -A4 ': limit$' >limit
         }
         limit_is 'add i32 12000, 345'
         grep -q DW_AT_location limit
         readelf --debug-dump=info,loc in.o | grep 'DW_OP_constu: 12345; DW_OP_stack_value'
         limit_is 'xor i32 %n, 77'
         test $(grep -c DW_AT_location limit) = 0
         sed -i 's/add i32 %tripled, 1/add i32 %limit, %n/' stop.ll
         limit_is 'shl i32 %n, 2'
         test $(grep -c DW_AT_location limit) = 0",
    );
}

#[test]
fn scopes_and_types_in_a_circle_are_survived() {
    shell(
        &[PROGRAM],
        "sed -e 's/DILexicalBlock(scope: !10/DILexicalBlock(scope: !13/' \
             -e 's/name: \"low\", scope: !21/name: \"low\", scope: !22/' \
             -e 's/line: 12, scope: !13/&, inlinedAt: !17/' stop.ll >circle.ll
         faro -filetype=obj circle.ll; readelf --debug-dump=info circle.o | grep outer",
    );
}

#[test]
fn records_in_a_function_without_a_subprogram_are_dropped() {
    shell(
        &[PROGRAM],
        "sed 's/ !dbg !10 {/ {/' stop.ll >bare.ll; faro -filetype=obj bare.ll
         readelf --debug-dump=info bare.o >dump; grep -q total dump; test $(grep -c outer dump) = 0",
    );
}

#[test]
#[ignore = "needs gdb"]
fn gdb_prints_variables_and_types() {
    for_each_build(
        "gdb -q -batch -ex 'break stop' -ex run -ex up -ex 'p doubled' -ex up -ex 'p n' \
             -ex 'p limit' -ex 'p pair' -ex 'p total' a.out | grep '^[$]' >values
         diff values - <<'END'
$1 = 40
$2 = 20
$3 = 7
$4 = {low = 20, high = 5}
$5 = 1
END",
    );
}

/// `shows_truth PROGRAM LEAST` checks that at each stop of `debug/stops.gdb`, whatever gdb shows of
/// a variable is what it shows in `./truth`, and that it shows at least so many whole values.
const SHOWS_TRUTH: &str = r#"
values() {
    gdb -q -batch -x stops.gdb "./$1" | awk '/^@/ { stop++ } /^[a-z_0-9]+ = / && !/ = 0x/ { print stop ":" $0 }'
}
shows_truth() (
    set +x
    declare -A truth
    while read -r name _ value; do truth[$name]=$value; done < <(values truth)
    whole=0
    while read -r name _ value; do
        pattern=$(sed 's/[][\\*?]/\\&/g; s/<optimized out>/*/g' <<<"$value")
        [[ ${truth[$name]} == $pattern ]] || { echo "$name is ${truth[$name]}, not $value" >&2; exit 1; }
        [[ $value == *'<optimized out>'* ]] || whole=$((whole + 1))
    done < <(values "$1")
    ((whole >= $2)) || { echo "only $whole values are shown" >&2; exit 1; }
)
"#;

fn with_values(script: &str) {
    let files = [
        ("values.c", include_str!("debug/values.c")),
        ("stops.gdb", include_str!("debug/stops.gdb")),
    ];
    let truth = "clang-22 -march=x86-64-v3 -g values.c -o truth\n";
    shell(&files, &[SHOWS_TRUTH, truth, script].concat());
}

#[test]
#[ignore = "needs clang, LLVM's tools and gdb"]
fn gdb_shows_the_true_value_or_none() {
    with_values(
        "faro-cc -g values.c; shows_truth a.out 89
         faro-cc -O2 -g values.c; shows_truth a.out 45; llvm-dwarfdump-22 --verify --quiet a.out
         clang-22 -march=x86-64-v3 -O2 -Xclang -disable-llvm-passes -g -c -emit-llvm values.c
         faro -O2 -relocation-model=pic -filetype=obj values.bc; cc values.o; shows_truth a.out 45
         faro-cc -O2 -gdwarf-4 -S values.c; cc values.s; shows_truth a.out 45
         faro-cc -O2 -g -c values.c; objcopy -O binary -j .text values.o with
         faro-cc -O2 -c values.c; objcopy -O binary -j .text values.o without; cmp with without",
    );
}

#[test]
#[ignore = "needs clang, LLVM's tools and gdb"]
fn split_units_work_in_their_own_files_and_in_a_package() {
    with_values(
        "for version in 4 5; do
           clang-22 -march=x86-64-v3 -O2 -gdwarf-$version -ggnu-pubnames -c -emit-llvm values.c
           split='faro -relocation-model=pic values.bc -split-dwarf-file'
           $split values.dwo -split-dwarf-output values.dwo -filetype=obj
           readelf -SW values.o >sections; test $(grep -c '[.]dwo' sections) = 0
           readelf -SW values.dwo >sections; test $(grep -c '[.]rela' sections) = 0
           llvm-dwarfdump-22 --verify --quiet values.o values.dwo
           cc values.o; shows_truth a.out 45
           cc -fuse-ld=gold -Wl,--gdb-index values.o
           gdb -q -batch -ex 'ptype struct Triple' -ex 'p minus_nine' a.out >shown
           grep 'long second' shown; grep -x '$1 = -9' shown
           llvm-dwp-22 -e a.out -o package; llvm-dwarfdump-22 --verify --quiet package
           rm values.dwo; llvm-dwarfdump-22 --name=removed_store package | grep DW_TAG_subprogram
           # gdb 13 cannot read a package of version 5, whoever made it.
           if [ $version = 4 ]; then cc values.o; mv package a.out.dwp; shows_truth a.out 45; rm a.out.dwp; fi
           $split values.dwo; as values.s -o values.o; objcopy --extract-dwo values.o values.dwo
           objcopy --strip-dwo values.o; cc values.o; shows_truth a.out 45
         done",
    );
}

#[test]
#[ignore = "needs clang and gdb"]
fn the_compiler_driver_splits_and_compresses() {
    with_values(
        "mkdir out; faro-cc -Werror -O2 -g -gsplit-dwarf -gz -c values.c -o out/v.o 2>warnings; test ! -s warnings
         readelf -tW out/v.dwo | grep ZLIB; cc out/v.o; shows_truth a.out 45
         faro-cc -O2 -g -gsplit-dwarf=single -gz=zstd -c values.c; test ! -e values.dwo
         readelf -tW values.o | grep ZSTD; cc values.o; shows_truth a.out 45",
    );
}

#[test]
fn compressed_sections_hold_the_same_bytes() {
    let members: String = (0..200)
        .map(|n| format!("!{} = !DIDerivedType(tag: DW_TAG_member, name: \"member_number_{n}\", baseType: !5, size: 32)\n", n + 100))
        .collect();
    let list: String = (100..300).map(|n| format!(", !{n}")).collect();
    let module = PROGRAM.1.replace("!22, !23", &format!("!22, !23{list}")) + &members;
    shell(
        &[("in.ll", &module), MAIN],
        "faro -filetype=obj in.ll -o plain.o; readelf -z -x .debug_str -x .debug_info plain.o >plain
         for format in zlib zstd; do
           faro -filetype=obj -compress-debug-sections=$format in.ll
           readelf -tW in.o | grep -i $format; test $(wc -c <in.o) -lt $(($(wc -c <plain.o) - 3000))
           readelf -z -x .debug_str -x .debug_info in.o | cmp - plain
           cc -no-pie main.c in.o; addr2line -fi $(./a.out) | grep inner.h:3
         done",
    );
}

#[test]
#[ignore = "needs clang, LLVM's tools and gdb"]
fn each_unit_of_a_linked_module_has_its_own_statics_and_language() {
    let first = "struct pair { int low, high; };
                 static int count = 1; int second(struct pair *);
                 int main(void) { struct pair p = {3, 4}; count++;
                   return second(&p) + count != 106; }";
    let second = "struct pair { int low, high; };
                  static int count = 100; namespace { thread_local int depth = 7; }
                  extern \"C\" int second(pair *p) { count++; depth++;
                    return count + p->low; }";
    shell(
        &[("first.c", first), ("second.cc", second)],
        "for version in 4 5; do
           clang-22 -gdwarf-$version -c -emit-llvm first.c second.cc; llvm-link-22 first.bc second.bc -o all.bc
           for flags in -filetype=obj -filetype=asm '-filetype=obj -split-dwarf-file=all.dwo -split-dwarf-output=all.dwo'; do
             rm -f all.[os]; faro -O0 -relocation-model=pic $flags all.bc; cc all.[os]; ./a.out
             gdb -q -batch -ex 'break second.cc:4' -ex run -ex 'p count' -ex 'p depth' -ex 'p *p' -ex 'p 1 == 1' \\
                 -ex up -ex 'p count' -ex 'p p.high' a.out | sed -n 's/^[$]. = //p' >values
             test \"$(xargs <values)\" = '101 8 {low = 3, high = 4} true 2 4'
           done
           faro -filetype=obj all.bc; llvm-dwarfdump-22 --verify --quiet all.o
         done",
    );
}

#[test]
#[ignore = "needs clang and gdb"]
fn a_variable_that_is_gone_still_hides_another() {
    let program =
        "volatile int one = 1; __attribute__((noinline)) int pure(int n) { return n * 3; }
                   int main(void) {
                     int x = 5;
                     { int x = pure(one); __asm__ volatile(\"int3; nop\"); }
                     return x;
                   }";
    shell(
        &[("main.c", program)],
        "faro-cc -O2 -g main.c; gdb -q -batch -ex run -ex 'p x' a.out | grep -x '$1 = <optimized out>'",
    );
}

const RICH: &str = include_str!("debug/rich.ll");

#[test]
#[ignore = "needs LLVM's tools"]
fn text_and_bitcode_give_the_same_valid_sections() {
    shell(
        &[("rich.ll", RICH)],
        "llvm-as-22 rich.ll; faro -filetype=obj rich.ll; faro -filetype=obj rich.bc -o other.o
         cmp rich.o other.o; llvm-dwarfdump-22 --verify --quiet rich.o",
    );
}

/// Each number, whether of a node or not, may become any other.
#[test]
fn damaged_metadata_is_described_or_refused() {
    let mut rng = fastrand::Rng::with_seed(5);
    let words: Vec<&str> = RICH.split_inclusive([' ', '(', '{']).collect();
    let is_changed =
        |word: &str| word.trim_start_matches('!').starts_with(|c: char| c.is_ascii_digit());
    let sites: Vec<usize> = (0..words.len())
        .filter(|&at| is_changed(words[at]) && words.get(at + 1) != Some(&"= "))
        .collect();
    let mut compiled = 0;
    for _ in 0..400 {
        let mut damaged: Vec<String> = words.iter().map(|&word| word.to_owned()).collect();
        for _ in 0..rng.usize(1..4) {
            let word = &mut damaged[sites[rng.usize(..sites.len())]];
            let digits = word.split(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty());
            let number =
                if word.starts_with('!') { rng.u64(..27) } else { u64::MAX >> rng.u8(..64) };
            *word = word.replacen(digits.unwrap(), &number.to_string(), 1);
        }
        let mut options = faro::Options::default();
        options.file_type =
            if rng.bool() { faro::FileType::Object } else { faro::FileType::Assembly };
        options.split_dwarf_file = rng.bool().then(|| "rich.dwo".into());
        options.extract_split_dwarf = rng.bool();
        let text = damaged
            .concat()
            .replace("Version\", i32 5", ["Version\", i32 4", "Version\", i32 5"][rng.usize(..2)]);
        match faro::compile(text.as_bytes(), &options) {
            Ok(_) => compiled += 1,
            Err(error) => assert_eq!(error.kind(), faro::ErrorKind::Input, "{error}\n{text}"),
        }
    }
    assert!(compiled > 200, "{compiled}");
}

/// The slot of `pair` is dead, and another's, while its scope goes on.
#[test]
#[ignore = "needs gdb"]
fn a_variable_is_gone_once_its_slot_is_shared() {
    let changes = r#"
        s/^  %pair = alloca.*/& %other = alloca i64  call void @llvm.lifetime.start(ptr %pair)/
        s/^  call void @stop.*/& call void @llvm.lifetime.end(ptr %pair)\n  call void @llvm.lifetime.start(ptr %other)  store volatile i64 -1, ptr %other\n&/
    "#;
    shell(
        &[PROGRAM, MAIN, ("changes", changes)],
        "sed -f changes stop.ll >in.ll; faro -filetype=obj in.ll; cc -no-pie main.c in.o
         gdb -q -batch -ex 'break stop' -ex run -ex 'up 2' -ex 'p pair' -ex continue -ex 'up 2' \\
             -ex 'p pair' a.out | sed -n 's/^[$]. = //p' >values
         test \"$(xargs <values)\" = '{low = 20, high = 5} <optimized out>'",
    );
}

#[test]
#[ignore = "needs gdb"]
fn arguments_and_slots_are_found_before_the_prologue() {
    shell(
        &[PROGRAM, MAIN],
        "faro -filetype=obj stop.ll; cc -no-pie main.c stop.o
         gdb -q -batch -ex 'break *outer' -ex run -ex 'p n' -ex 'p &pair' -ex 'break stop' -ex continue \\
             -ex 'up 2' -ex 'p &pair' a.out | sed -n 's/^[$]. = //p' | uniq >values
         test $(head -1 values) = 20; test $(wc -l <values) = 2",
    );
}

#[test]
#[ignore = "needs clang and gdb"]
fn a_register_that_the_epilogue_clears_holds_no_variable() {
    let program = "__attribute__((noinline)) int next(int n) { return n + 1; }
                   volatile int seven = 7; int main(void) { return next(seven); }";
    shell(
        &[("main.c", program)],
        "faro-cc -O2 -g -fzero-call-used-regs=used-gpr main.c
         gdb -q -batch -ex 'break *next' -ex run -ex 'p n' -ex 'stepi 2' -ex 'p n' a.out \\
             | sed -n 's/^[$]. = //p' >values
         test \"$(xargs <values)\" = '7 <optimized out>'",
    );
}

#[test]
#[ignore = "needs clang and gdb"]
fn gdb_sees_unknown_bounds_float_constants_and_variable_arguments() {
    let program = r#"struct S { static constexpr double half = -0.5; } s;
                     __attribute__((noinline)) void stop(int, ...) { asm volatile("" ::: "memory"); }
                     __attribute__((noinline)) void run(int count, volatile int *p) {
                       int array[count];
                       for (int i = 0; i < 3; i++) array[i] = i + 1;
                       int read = *p, pages = read * 4096;
                       stop(0, array);
                       *p = read;
                       stop(1, array);
                     }
                     int main(int count, char **) { run(count + 2, &count); }"#;
    shell(
        &[("rare.cpp", program)],
        "for kind in '-c -o rare.ir' '-S -o rare.ir -gdwarf-6'; do
           clang-22 -w -g -O2 -fPIE -emit-llvm $kind rare.cpp
           faro -relocation-model=pic -filetype=obj rare.ir -o rare.o; cc rare.o
           gdb -batch -nx -ex 'break stop' -ex run -ex up -ex 'print array' -ex 'print pages' \
             -ex 'print S::half' -ex 'whatis stop' -ex 'show language' a.out | tee log
           grep -qxE '.1 = (.1, 2, 3.|0x[0-9a-f]+)' log
           grep -qx '.2 = 4096' log
           grep -qx '.3 = -0.5' log
           grep -qxF 'type = void (int, ...)' log
           grep -qF 'currently c++' log
         done",
    );
}

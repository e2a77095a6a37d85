//! Promoting `alloca`s changes no result, on any control flow. `-O0` promotes nothing, and is the judge.

use std::fmt::Write;

use faro::{Jit, OptLevel, Options};

use crate::{add, call};

/// A place to load from or store to, with the types that it may be used at.
const PLACES: [(&str, &[&str]); 6] = [
    ("%a", &["i64"]),
    ("%b", &["i64"]),
    ("%c", &["i64", "ptr", "<2 x i32>"]),
    ("%first", &["i64"]),
    ("%second", &["i64", "<8 x i8>"]),
    ("%pointee", &["i64"]),
];

/// Blocks that branch anywhere, also irreducibly and twice to one target, until the fuel runs out.
/// Some are unreachable.
pub fn program(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let blocks = rng.usize(1..12);
    let mut ir = String::from(
        "define i64 @f() {
           %fuel = alloca i64  %hash = alloca i64  %a = alloca i64  %b = alloca i64  %c = alloca i64
           %first = alloca {i64, [2 x i64]}  %target = alloca i64  %pointer = alloca ptr
           %second = getelementptr {i64, [2 x i64]}, ptr %first, i64 0, i32 1, i64 1
           store ptr %target, ptr %pointer  %pointee = load ptr, ptr %pointer
           store i64 60, ptr %fuel  store i64 0, ptr %hash\n",
    );
    for (place, _) in PLACES {
        writeln!(ir, "store i64 {}, ptr {place}", rng.i32(..)).unwrap();
    }
    ir += "br label %b0\n";
    for block in 0..blocks {
        writeln!(ir, "b{block}: %v{block}.0 = load i64, ptr %hash").unwrap();
        let steps = rng.usize(0..5);
        for step in 0..steps {
            let (old, new) = (format!("%v{block}.{step}"), format!("%v{block}.{}", step + 1));
            let (place, types) = PLACES[rng.usize(..PLACES.len())];
            let ty = types[rng.usize(..types.len())];
            let [to, from] = if ty == "ptr" { ["inttoptr", "ptrtoint"] } else { ["bitcast"; 2] };
            if rng.bool() {
                writeln!(
                    ir,
                    "{new}.own = {to} i64 {old} to {ty}  store {ty} {new}.own, ptr {place}"
                )
                .and_then(|()| writeln!(ir, "{new} = mul i64 {old}, 31"))
            } else {
                writeln!(
                    ir,
                    "{new}.own = load {ty}, ptr {place}  {new}.int = {from} {ty} {new}.own to i64"
                )
                .and_then(|()| writeln!(ir, "{new} = add i64 {old}, {new}.int"))
            }
            .unwrap();
        }
        let [x, y, z] = [(); 3].map(|()| rng.usize(..blocks));
        writeln!(
            ir,
            "store i64 %v{block}.{steps}, ptr %hash
             %f{block} = load i64, ptr %fuel  %g{block} = sub i64 %f{block}, 1  store i64 %g{block}, ptr %fuel
             %k{block} = urem i64 %v{block}.{steps}, 3  %e{block} = icmp eq i64 %g{block}, 0
             %s{block} = select i1 %e{block}, i64 9, i64 %k{block}
             switch i64 %s{block}, label %end [i64 0, label %b{x}  i64 1, label %b{y}  i64 2, label %b{z}]"
        )
        .unwrap();
    }
    ir + "end: %result = load i64, ptr %hash  ret i64 %result }"
}

#[test]
fn random_control_flow_gives_the_same_result() {
    let jits = [OptLevel::None, OptLevel::Speed].map(|level| {
        let mut options = Options::default();
        options.opt_level = level;
        Jit::new(&options).unwrap()
    });
    for seed in 0..150 {
        let ir = program(seed);
        let [plain, promoted] = jits.each_ref().map(|jit| call(&add(jit, &ir), "f"));
        assert_eq!(plain, promoted, "{ir}");
    }
}

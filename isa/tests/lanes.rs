//! Runs every form in the tables of lanes on the processor, with every immediate, and compares each
//! byte with what its lane semantics say.

use faro_isa::{AVX512_LANE_FORMS, LANE_FORMS, LaneForm, Lanes, LastOperand, Route};
use std::ffi::OsString;
use std::io::Write as _;
use std::{env, fmt::Write, fs, io, process::Command};

type Register = [u8; 64];

struct Trial {
    form: &'static LaneForm,
    immediate: u8,
    operands: [Register; 3],
}

fn register(bytes: usize, number: usize) -> String {
    format!("{}mm{number}", ['x', 'y', 'z'][bytes.max(16).ilog2() as usize - 4])
}

impl Trial {
    /// The operands are random, but meet whatever the instruction's routes take for granted.
    fn new(form: &'static LaneForm, immediate: u8, rng: &mut fastrand::Rng) -> Trial {
        let mut operands = [[0; 64]; 3];
        operands.iter_mut().for_each(|operand| rng.fill(operand));
        let [first, second, _] = &mut operands;
        for (at, (first, second)) in (0..).zip(first.iter_mut().zip(second)) {
            match form.lanes {
                Lanes::And => *second = if rng.bool() { 0xff } else { 0 },
                Lanes::Or => *(if rng.bool() { first } else { second }) = 0,
                Lanes::Pack(size) if at & size != 0 => (*first, *second) = (0, 0),
                _ => {}
            }
        }
        Trial { form, immediate, operands }
    }

    /// Reads the operands at `rdi`, writes a register of `whole` bytes at `rsi`, and steps past both.
    fn assembly(&self, whole: usize) -> String {
        let LaneForm { op, lanes, width, last, .. } = *self.form;
        let mut text = format!("vmovups {}, [rdi]\n", register(whole, 3));
        let mut operands = vec![register(width.bytes() as usize, 3)];
        for at in 0..lanes.operand_count() {
            let (bytes, place) = (self.form.operand_bytes(at), format!("[rdi + {}]", 64 * at));
            writeln!(text, "vmovups {}, {place}\nmov rax, {place}", register(whole, at)).unwrap();
            let sizes = ["byte", "word", "dword", "qword", "xmmword", "ymmword", "zmmword"];
            match (lanes, if at + 1 == lanes.operand_count() { last } else { LastOperand::Vector })
            {
                // The first table is the register that it overwrites.
                (Lanes::LookUpTwo(_), _) if at == 0 => {}
                (Lanes::BlendMasked(_), _) if at == 2 => {
                    text += "kmovq k1, rax\n";
                    operands[0] += "{k1}";
                }
                (_, LastOperand::Vector) => operands.push(register(bytes, at)),
                (_, LastOperand::Memory) => {
                    operands.push(format!("{} ptr {place}", sizes[bytes.ilog2() as usize]))
                }
                (_, LastOperand::Gpr) => {
                    operands.push(if bytes == 8 { "rax" } else { "eax" }.into())
                }
            }
        }
        operands.extend(lanes.has_immediate().then(|| self.immediate.to_string()));
        // On zmm registers, `vpand` and its like go by other names.
        let newest = op.forms().last().expect("it has a form").intel_name();
        let name = if operands[0].starts_with('z') { newest } else { op.name() };
        let (operands, result) = (operands.join(", "), register(whole, 3));
        format!("{text}{name} {operands}\nvmovups [rsi], {result}\nadd rdi, 192\nadd rsi, 64\n")
    }

    /// For each byte of the result, its value and a mask that says whether it has one.
    fn expected(&self, whole: usize) -> Vec<u8> {
        let control = &self.operands[self.form.lanes.control_operand().unwrap_or(0)];
        let byte = |at: usize| match self.form.route(at as u8, self.immediate, control) {
            _ if at >= whole => [0, 0],
            Route::Zero => [0, 0xff],
            Route::Byte { operand, index } | Route::Narrowed { operand, index } => {
                let (operand, index) = (usize::from(operand), usize::from(index));
                assert!(index < self.form.operand_bytes(operand), "{:?}", self.form);
                [self.operands[operand][index], 0xff]
            }
            Route::Either => [self.operands[0][at] | self.operands[1][at], 0xff],
            Route::Mixed => [0, 0],
        };
        (0..64).flat_map(byte).collect()
    }
}

/// `launcher` goes before the program in its command. Without any, the program is only built.
fn try_all(forms: &'static [LaneForm], whole: usize, launcher: Option<Vec<OsString>>) {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut trials = Vec::new();
    for form in forms {
        let last = match form.lanes {
            // Bochs gets a shift by exactly 64 wrong, and no plan shifts that far.
            Lanes::Shift(8, _) if whole == 64 => 63,
            lanes if lanes.has_immediate() => u8::MAX,
            _ => 7,
        };
        trials.extend((0..=last).map(|immediate| Trial::new(form, immediate, &mut rng)));
    }
    let count = trials.len();
    let driver = format!(
        r#"#include <stdio.h>
        extern unsigned char operands[], expected[][64][2];
        static unsigned char found[{count}][64];
        void run(void *operands, void *found);
        int main(void) {{
            run(operands, found);
            for (int trial = 0; trial < {count}; trial++)
                for (int at = 0; at < 64; at++)
                    if ((found[trial][at] & expected[trial][at][1]) != expected[trial][at][0])
                        return printf("%d\n", trial), 1;
            return 0;
        }}"#
    );
    let body: String = trials.iter().map(|trial| trial.assembly(whole)).collect();
    let code = format!(
        r#".intel_syntax noprefix
        .globl run, operands, expected
        run: {body} ret
        .data
        operands: .incbin "operands"
        expected: .incbin "expected"
        .section .note.GNU-stack
        "#
    );
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: Vec<u8>| fs::write(folder.path().join(name), bytes).unwrap();
    write("run.s", code.into());
    write("main.c", driver.into());
    write("operands", trials.iter().flat_map(|trial| trial.operands.concat()).collect());
    write("expected", trials.iter().flat_map(|trial| trial.expected(whole)).collect());
    let built = Command::new("cc").args(["main.c", "run.s"]).current_dir(&folder).status().unwrap();
    assert!(built.success());

    let Some(mut command) = launcher else {
        // The harness would hide what `eprintln!` writes.
        let note =
            format!("skipped running {} forms: this processor lacks AVX-512.\n", forms.len());
        return io::stderr().write_all(note.as_bytes()).unwrap();
    };
    command.push(folder.path().join("a.out").into());
    let output = Command::new(&command[0]).args(&command[1..]).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    if let Some(trial) = text.lines().find_map(|line| line.trim().parse::<usize>().ok()) {
        panic!("{:?} with {:#x}", trials[trial].form, trials[trial].immediate);
    }
    assert!(output.status.success(), "{}", output.status);
}

#[test]
fn the_processor_moves_lanes_as_the_table_says() {
    try_all(LANE_FORMS, 32, Some(Vec::new()));
}

#[test]
fn it_does_so_with_avx512_too() {
    let launcher = if is_x86_feature_detected!("avx512vbmi") {
        Some(Vec::new())
    } else {
        env::var_os("FARO_EMULATOR").map(|emulator| vec![emulator])
    };
    try_all(AVX512_LANE_FORMS, 64, launcher);
}

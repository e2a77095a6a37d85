//! Runs every form in `tables/lanes.txt` on the processor, with every immediate, and compares each
//! byte with what its lane semantics say.

use faro_isa::{LANE_FORMS, LaneForm, Lanes, LastOperand, Route, Width};
use std::{fmt::Write, fs, process::Command};

type Register = [u8; 32];

struct Trial {
    form: &'static LaneForm,
    immediate: u8,
    operands: [Register; 3],
}

impl Trial {
    /// The operands are random, but meet whatever the instruction's routes take for granted.
    fn new(form: &'static LaneForm, immediate: u8, rng: &mut fastrand::Rng) -> Trial {
        let mut operands = [[0; 32]; 3];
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

    /// Reads the operands at `rdi`, writes the whole register at `rsi`, and steps past both.
    fn assembly(&self) -> String {
        let LaneForm { op, lanes, width, last, .. } = *self.form;
        let mut text = String::from("vpcmpeqd ymm3, ymm3, ymm3\n");
        let mut operands = vec![if width == Width::B256 { "ymm3" } else { "xmm3" }.to_owned()];
        for at in 0..lanes.operand_count() {
            let (bytes, place) = (self.form.operand_bytes(at), format!("[rdi + {}]", 32 * at));
            writeln!(text, "vmovdqu ymm{at}, {place}\nmov rax, {place}").unwrap();
            let size =
                ["byte", "word", "dword", "qword", "xmmword", "ymmword"][bytes.ilog2() as usize];
            operands.push(
                match if at + 1 == lanes.operand_count() { last } else { LastOperand::Vector } {
                    LastOperand::Vector => format!("{}mm{at}", if bytes == 32 { 'y' } else { 'x' }),
                    LastOperand::Memory => format!("{size} ptr {place}"),
                    LastOperand::Gpr => if bytes == 8 { "rax" } else { "eax" }.to_owned(),
                },
            );
        }
        operands.extend(lanes.has_immediate().then(|| self.immediate.to_string()));
        format!(
            "{text}{op} {}\nvmovdqu [rsi], ymm3\nadd rdi, 96\nadd rsi, 32\n",
            operands.join(", ")
        )
    }

    fn check(&self, result: &[u8]) {
        let control = &self.operands[self.form.lanes.control_operand().unwrap_or(0)];
        for (at, route) in self.form.routes(self.immediate, control).into_iter().enumerate() {
            let expected = match route {
                Route::Zero => 0,
                Route::Byte { operand, index } | Route::Narrowed { operand, index } => {
                    assert!(
                        usize::from(index) < self.form.operand_bytes(operand.into()),
                        "{:?}",
                        self.form
                    );
                    self.operands[usize::from(operand)][usize::from(index)]
                }
                Route::Either => self.operands[0][at] | self.operands[1][at],
                Route::Mixed => continue,
            };
            assert_eq!(
                result[at], expected,
                "byte {at} of {:?} with {:#x}",
                self.form, self.immediate
            );
        }
    }
}

#[test]
fn the_processor_moves_lanes_as_the_table_says() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut trials = Vec::new();
    for form in LANE_FORMS {
        let last = if form.lanes.has_immediate() { u8::MAX } else { 7 };
        trials.extend((0..=last).map(|immediate| Trial::new(form, immediate, &mut rng)));
    }
    let (count, body) = (trials.len(), trials.iter().map(Trial::assembly).collect::<String>());
    let driver = format!(
        "#include <stdio.h>
        static char in[{count}][96], out[{count}][32];
        void run(void *in, void *out);
        int main(void) {{
            if (!fread(in, sizeof in, 1, stdin)) return 1;
            run(in, out);
            return !fwrite(out, sizeof out, 1, stdout);
        }}"
    );
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let code =
        format!(".intel_syntax noprefix\n.globl run\nrun:\n{body}ret\n.section .note.GNU-stack\n");
    fs::write(path("run.s"), code).unwrap();
    fs::write(path("main.c"), driver).unwrap();
    fs::write(
        path("in"),
        trials.iter().flat_map(|trial| trial.operands.concat()).collect::<Vec<u8>>(),
    )
    .unwrap();
    let built = Command::new("cc").args(["main.c", "run.s"]).current_dir(&folder).status().unwrap();
    assert!(built.success());

    let output =
        Command::new(path("a.out")).stdin(fs::File::open(path("in")).unwrap()).output().unwrap();
    assert_eq!(output.stdout.len(), 32 * count, "{}", output.status);
    trials.iter().zip(output.stdout.chunks(32)).for_each(|(trial, result)| trial.check(result));
}

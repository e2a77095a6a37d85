//! Random inline assembly, with the plain IR that does the same.

use crate::generate::Generator;
use crate::program::{Role, spell};
use faro_dag::Type;

/// Not rbp or rbx, which a frame may need for itself, nor those that the templates name.
const CLOBBERED: [&str; 10] = ["rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"];

/// A template, its constraints for a result and two integers `$x` and `$y`, and its model.
const ON_WORDS: [(&str, &str, &str); 6] = [
    ("add $2, $0", "=r,0,emr", "%_ = add $T $x, $y"),
    ("xor $2, $0", "={ax},0,{cx}", "%_ = xor $T $x, $y"),
    ("mov $1, $0; sub $2, $0", "=&r,rm,r", "%_ = sub $T $x, $y"),
    ("mov $2, $0; and $1, $0", "=&{dx},r,r", "%_ = and $T $x, $y"),
    ("cmp $2, $0; jae 1f; mov $2, $0; 1:", "=r,0,r", "%_ = call $T @llvm.umax.$T($T $x, $T $y)"),
    ("rol %cl, $0", "={dx},0,{cx}", "%_ = call $T @llvm.fshl.$T($T $x, $T $x, $T $y)"),
];

impl Generator {
    pub fn assembly(&mut self) {
        let word = self.pick(&[Type::I8, Type::I16, Type::I32, Type::I64]);
        match self.rng.u8(..7) {
            0 => self.assembly_on_memory(word),
            1 => self.assembly_with_flag(word),
            2 => {
                let ty = self.pick(&[Type::I32.by(4), Type::I32.by(8)]);
                self.assembly_on(ty, ("vpsubd $2, $1, $0", "=x,x,xm", "%_ = sub $T $x, $y"));
            }
            3 => self.assembly_with_results(),
            _ => {
                let row = self.pick(&ON_WORDS);
                self.assembly_on(word, row);
            }
        }
    }

    /// The head of a call of the template, which overwrites some registers that it names as its
    /// clobbers, both before the template and after it.
    pub fn with_clobbers(&mut self, template: &str, constraints: &str) -> String {
        let (mut code, mut clobbers) = (String::new(), String::new());
        let (rarity, vectors) = (self.pick(&[1, 2, 8, 100]), self.pick(&[0, 0, 3, 13]));
        let usable = CLOBBERED.len() - usize::from(self.has_wide_atomics);
        for register in CLOBBERED.into_iter().take(usable).filter(|_| self.one_in(rarity)) {
            code += &format!("movq $$-3, %{register}; ");
            clobbers += &format!(",~{{{register}}}");
        }
        let first = self.rng.u32(..4);
        for number in first..first + vectors {
            code += &format!("vpcmpeqd %ymm{number}, %ymm{number}, %ymm{number}; ");
            clobbers += &format!(",~{{xmm{number}}}");
        }
        format!("asm \"{code}{template}; {code}\", \"{constraints}{clobbers},~{{flags}}\"")
    }

    fn assembly_on(&mut self, ty: Type, (template, constraints, model): (&str, &str, &str)) {
        let ([x, y], shown) = ([(); 2].map(|()| self.cleanly(|g| g.operand(ty, 1))), spell(ty));
        let head = self.with_clobbers(template, constraints);
        let text = format!("%_ = call {shown} {head}({}, {})", x.typed(), y.typed());
        let model = model.replace("$T", &shown).replace("$x", &x.text).replace("$y", &y.text);
        let result = self.define_modelled(ty, &text, &model);
        self.output(&result);
    }

    /// Three results, from nothing or each from its own input. The first and the last input are one
    /// value, as a late pass may find.
    fn assembly_with_results(&mut self) {
        let [x, y] = [Type::I32, Type::I64].map(|ty| self.cleanly(|g| g.expression(ty, 1)));
        let (all, wide) = ("{ i32, i64, i64 }", self.cast("zext", &x, Type::I64));
        let (call, inputs) = if self.rng.bool() {
            let head = self.with_clobbers("inc $0; inc $1; inc $2", "=r,=r,=r,0,1,2");
            (format!("{head}(i32 {x}, i64 {y}, i64 {wide})"), [x.text, y.text, wide.text])
        } else {
            let head = self.with_clobbers("mov $$5, $0; mov $$6, $1; mov $$7, $2", "=r,=r,=r");
            (format!("{head}()"), ["4", "5", "6"].map(String::from))
        };
        let results = self.modelled_temporary(&format!("%_ = call {all} {call}"), "");
        for (index, ty) in [Type::I32, Type::I64, Type::I64].into_iter().enumerate() {
            let text = format!("%_ = extractvalue {all} {results}, {index}");
            let result =
                self.define_modelled(ty, &text, &format!("%_ = add {ty} {}, 1", inputs[index]));
            self.output(&result);
        }
    }

    fn assembly_on_memory(&mut self, ty: Type) {
        let Some(address) = self.scratch_address(ty.bytes()) else { return };
        let x = self.cleanly(|g| g.operand(ty, 1));
        let place = format!("ptr elementtype({ty}) {address}");
        let text = format!(
            "call void asm \"add $1, $0\", \"=*m,r,*m,~{{flags}}\"({place}, {}, {place})",
            x.typed()
        );
        let model = format!(
            "%_.old = load {ty}, ptr {address}, align 1\n  %_ = add {ty} %_.old, {x}\n  \
             store {ty} %_, ptr {address}, align 1"
        );
        self.modelled_line(Role::Effect, &text, &model);
    }

    fn assembly_with_flag(&mut self, ty: Type) {
        let [x, y] = [(); 2].map(|()| self.cleanly(|g| g.operand(ty, 1)));
        let (code, predicate) = self.pick(&[("b", "ult"), ("z", "eq"), ("g", "sgt"), ("a", "ugt")]);
        let head = self.with_clobbers("cmp $2, $1", &format!("={{@cc{code}}},r,r"));
        let (x, operands) = (x.typed(), format!("{}, {}", x.typed(), y.typed()));
        let text = format!("%_.flag = call i8 {head}({operands})\n  %_ = icmp ne i8 %_.flag, 0");
        let holds =
            self.define_modelled(Type::I1, &text, &format!("%_ = icmp {predicate} {x}, {y}"));
        self.act_on(&holds);
    }
}

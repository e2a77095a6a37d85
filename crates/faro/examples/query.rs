//! A query compiler in miniature. `query "max(x * y - 3, x / (y + 1))"` works out an expression for
//! each row of the columns `x` and `y`: once with an interpreter, and once with vector code that it
//! emits as IR and runs through the JIT. It checks that the two agree, and prints their times.

#![allow(unsafe_code, reason = "generated code can only be called through a raw pointer")]

use std::error::Error;
use std::fmt::Write;
use std::time::{Duration, Instant};

/// No multiple of the vector's length, so that the last step is a partial one.
const ROWS: usize = 100_003;
const DEFAULT_QUERY: &str = "max(x * y - 3, x / (y + 1)) + min(x, 0.5) * (y - x)";

type Kernel = unsafe extern "C" fn(out: *mut f32, x: *const f32, y: *const f32, rows: usize);

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::env::args().nth(1).unwrap_or(DEFAULT_QUERY.into());
    let query = Parser { rest: &text }.query()?;
    let column = |period: usize| (0..ROWS).map(|row| (row % period) as f32 / 16.0).collect();
    let (x, y): (Vec<f32>, Vec<f32>) = (column(101), column(37));

    let jit = faro::Jit::new(&faro::Options::default())?;
    let ir = emit_kernel(&query);
    let start = Instant::now();
    // SAFETY: the module has no constructors, and `@kernel` has this type.
    let module = unsafe { jit.add(&ir) }?;
    let kernel = unsafe { module.function::<Kernel>("kernel") }.ok_or("there is no kernel")?;
    let first = start.elapsed();
    // faro builds some tables at its first use, so later queries compile sooner.
    let other = faro::Jit::new(&faro::Options::default())?;
    // SAFETY: as above.
    let later = best_time(|| drop(unsafe { other.add(&ir) }));

    let (mut expected, mut found) = (vec![0.0; ROWS], vec![0.0; ROWS]);
    let interpreted =
        best_time(|| (0..ROWS).for_each(|row| expected[row] = query.interpret(x[row], y[row])));
    // SAFETY: each of the three columns has `ROWS` rows.
    let compiled =
        best_time(|| unsafe { kernel(found.as_mut_ptr(), x.as_ptr(), y.as_ptr(), ROWS) });
    if !expected.iter().zip(&found).all(|(a, b)| a == b || a.is_nan() && b.is_nan()) {
        return Err("the compiled code disagrees with the interpreter".into());
    }

    let per_row = |time: Duration| time.as_secs_f64() * 1e9 / ROWS as f64;
    println!("query        {text}");
    println!("compiling    {first:.1?} at first, then {later:.1?}");
    println!("interpreted  {:.2} ns a row", per_row(interpreted));
    let gain = interpreted.div_duration_f64(compiled);
    println!("compiled     {:.2} ns a row, {gain:.0} times as fast", per_row(compiled));
    Ok(())
}

fn best_time(mut work: impl FnMut()) -> Duration {
    let once = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    (0..10).map(once).min().unwrap_or_default()
}

enum Expression {
    X,
    Y,
    Number(f32),
    Binary(Operator, Box<[Expression; 2]>),
}

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

impl Expression {
    fn interpret(&self, x: f32, y: f32) -> f32 {
        match self {
            Expression::X => x,
            Expression::Y => y,
            Expression::Number(number) => *number,
            Expression::Binary(operator, operands) => {
                let (a, b) = (operands[0].interpret(x, y), operands[1].interpret(x, y));
                match operator {
                    Operator::Add => a + b,
                    Operator::Subtract => a - b,
                    Operator::Multiply => a * b,
                    Operator::Divide => a / b,
                    Operator::Min => {
                        if a < b {
                            a
                        } else {
                            b
                        }
                    }
                    Operator::Max => {
                        if a > b {
                            a
                        } else {
                            b
                        }
                    }
                }
            }
        }
    }

    /// Appends instructions for eight rows at once, and returns the operand that has the result.
    /// `%{step}.x` and `%{step}.y` hold the columns.
    fn emit(&self, step: &str, ir: &mut String) -> String {
        let (operator, [a, b]) = match self {
            Expression::X => return format!("%{step}.x"),
            Expression::Y => return format!("%{step}.y"),
            // IR spells a float exactly as the bits of the equal double.
            Expression::Number(n) => {
                return format!("splat (float {:#018X})", f64::from(*n).to_bits());
            }
            Expression::Binary(operator, operands) => {
                (operator, operands.each_ref().map(|operand| operand.emit(step, ir)))
            }
        };
        let result = format!("%v{}", ir.len());
        let arithmetic = |name| format!("{result} = {name} <8 x float> {a}, {b}");
        let choice = |predicate| {
            format!(
                "{result}.is_first = fcmp {predicate} <8 x float> {a}, {b}
                 {result} = select <8 x i1> {result}.is_first, <8 x float> {a}, <8 x float> {b}"
            )
        };
        let instructions = match operator {
            Operator::Add => arithmetic("fadd"),
            Operator::Subtract => arithmetic("fsub"),
            Operator::Multiply => arithmetic("fmul"),
            Operator::Divide => arithmetic("fdiv"),
            Operator::Min => choice("olt"),
            Operator::Max => choice("ogt"),
        };
        writeln!(ir, "{instructions}").expect("writing to memory");
        result
    }
}

/// Whole vectors in a loop, then the rest under a mask. The counter lives in an `alloca`, as a simple
/// front end would have it: faro makes the phi.
fn emit_kernel(query: &Expression) -> String {
    let mut ir = String::from(
        "define void @kernel(ptr %out, ptr %x, ptr %y, i64 %rows) {
           %counter = alloca i64
           store i64 0, ptr %counter
           br label %test
         test:
           %row = load i64, ptr %counter
           %out.at = getelementptr float, ptr %out, i64 %row
           %x.at = getelementptr float, ptr %x, i64 %row
           %y.at = getelementptr float, ptr %y, i64 %row
           %next = add i64 %row, 8
           %is_whole = icmp ule i64 %next, %rows
           br i1 %is_whole, label %whole, label %rest
         whole:
           %whole.x = load <8 x float>, ptr %x.at, align 4
           %whole.y = load <8 x float>, ptr %y.at, align 4\n",
    );
    let result = query.emit("whole", &mut ir);
    ir += &format!(
        "  store <8 x float> {result}, ptr %out.at, align 4
           store i64 %next, ptr %counter
           br label %test
         rest:
           %mask = call <8 x i1> @llvm.get.active.lane.mask(i64 %row, i64 %rows)
           %rest.x = call <8 x float> @llvm.masked.load(ptr %x.at, <8 x i1> %mask, <8 x float> poison)
           %rest.y = call <8 x float> @llvm.masked.load(ptr %y.at, <8 x i1> %mask, <8 x float> poison)\n"
    );
    let result = query.emit("rest", &mut ir);
    ir + &format!(
        "  call void @llvm.masked.store(<8 x float> {result}, ptr %out.at, <8 x i1> %mask)
           ret void
         }}"
    )
}

/// Recursive descent, with the usual precedence.
struct Parser<'a> {
    rest: &'a str,
}

type Parsed = Result<Expression, String>;

impl Parser<'_> {
    fn query(&mut self) -> Parsed {
        let sum = self.sum()?;
        if self.rest.is_empty() { Ok(sum) } else { Err(self.expected("an operator")) }
    }

    fn sum(&mut self) -> Parsed {
        self.chain([("+", Operator::Add), ("-", Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain([("*", Operator::Multiply), ("/", Operator::Divide)], Self::atom)
    }

    fn chain(
        &mut self,
        operators: [(&str, Operator); 2],
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut left = operand(self)?;
        while let Some(operator) = self.one_of(operators) {
            left = Expression::Binary(operator, Box::new([left, operand(self)?]));
        }
        Ok(left)
    }

    fn atom(&mut self) -> Parsed {
        if let Some(operator) = self.one_of([("min(", Operator::Min), ("max(", Operator::Max)]) {
            Ok(Expression::Binary(operator, Box::new([self.sum_until(",")?, self.sum_until(")")?])))
        } else if self.eat("(") {
            self.sum_until(")")
        } else if let Some(column) = self.one_of([("x", Expression::X), ("y", Expression::Y)]) {
            Ok(column)
        } else {
            let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
            let digits = &self.rest[..self.rest.len() - rest.len()];
            let number =
                digits.parse().map_err(|_| self.expected("a number, x, y, min, max or ("))?;
            self.rest = rest;
            Ok(Expression::Number(number))
        }
    }

    fn sum_until(&mut self, end: &str) -> Parsed {
        let sum = self.sum()?;
        if self.eat(end) { Ok(sum) } else { Err(self.expected(end)) }
    }

    fn one_of<T>(&mut self, choices: [(&str, T); 2]) -> Option<T> {
        choices.into_iter().find(|choice| self.eat(choice.0)).map(|choice| choice.1)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what} at `{}`", self.rest)
    }
}

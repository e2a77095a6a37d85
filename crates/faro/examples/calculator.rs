//! A tiny language that emits its own IR: `calculator "2 3 + 4 *" out.o` writes an object whose
//! `main` prints the value of an expression in reverse Polish notation.

use std::error::Error;
use std::fmt::Write;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [expression, object] = &arguments[..] else {
        return Err("usage: calculator EXPRESSION OBJECT".into());
    };

    let mut ir = String::from(
        "@format = private constant [5 x i8] c\"%ld\\0A\\00\"\n\
         declare i32 @printf(ptr, ...)\n\
         define i32 @main() {\n",
    );
    let mut stack = Vec::new();
    for (index, word) in expression.split_whitespace().enumerate() {
        let operation = match word {
            "+" => "add",
            "-" => "sub",
            "*" => "mul",
            _ => {
                stack.push(word.parse::<i64>()?.to_string());
                continue;
            }
        };
        let (right, left) = stack.pop().zip(stack.pop()).ok_or("an operator needs two operands")?;
        writeln!(ir, "  %v{index} = {operation} i64 {left}, {right}")?;
        stack.push(format!("%v{index}"));
    }
    let result = stack.pop().ok_or("the expression is empty")?;
    writeln!(ir, "  call i32 (ptr, ...) @printf(ptr @format, i64 {result})\n  ret i32 0\n}}")?;

    let mut options = faro::Options::default();
    options.file_type = faro::FileType::Object;
    options.relocation_model = faro::RelocationModel::Pic;
    std::fs::write(object, faro::compile(ir.as_bytes(), &options)?.to_vec())?;
    Ok(())
}

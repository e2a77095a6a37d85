//! Makes a failing program small, by dropping and simplifying lines while it still fails.

use crate::program::{Extent, Line, Program, Role, spell, takes_any_bytes};
use std::collections::HashSet;

pub fn shrink(mut program: Program, fails: impl Fn(&Program) -> bool) -> Program {
    let attempt = |program: &mut Program, change: &dyn Fn(&mut Vec<Line>)| {
        let mut smaller = program.clone();
        change(&mut smaller.lines);
        drop_unused(&mut smaller.lines);
        let is_kept = fails(&smaller);
        if is_kept {
            *program = smaller;
        }
        is_kept
    };
    let texts = |program: &Program, wanted: &dyn Fn(&Line) -> bool| -> Vec<String> {
        program
            .lines
            .iter()
            .rev()
            .filter(|line| wanted(line))
            .map(|line| line.text.clone())
            .collect()
    };
    let drop_statements = |program: &mut Program| {
        for extent in program.statements.clone().iter().rev() {
            if program.lines.iter().any(|line| extent.serials.contains(&line.serial)) {
                attempt(program, &|lines| drop_statement(lines, extent));
            }
        }
    };
    drop_statements(&mut program);
    // Effects go in halves, then in quarters, and at last singly.
    let mut size = program.lines.len();
    while size > 1 {
        let effects = texts(&program, &|line| line.role == Role::Effect);
        size = size.min(effects.len()).div_ceil(2).max(1);
        for chunk in effects.chunks(size) {
            attempt(&mut program, &|lines| lines.retain(|line| !chunk.contains(&line.text)));
        }
    }
    for text in texts(&program, &|line| !simpler(line).is_empty()) {
        let Some(position) = program.lines.iter().position(|line| line.text == text) else {
            continue;
        };
        for replacement in simpler(&program.lines[position]) {
            if attempt(&mut program, &|lines| {
                (lines[position].text, lines[position].model) = (replacement.clone(), None)
            }) {
                break;
            }
        }
    }
    // Those whose values were needed before may be free now.
    drop_statements(&mut program);
    program
}

/// The result is no program if a later line needs one of the statement's values.
fn drop_statement(lines: &mut Vec<Line>, extent: &Extent) {
    let [from, to] = [&extent.last_block, &extent.first_block].map(|block| format!("%{block} ]"));
    lines.retain(|line| !extent.serials.contains(&line.serial));
    for line in lines.iter_mut().filter(|line| line.text.contains("= phi ")) {
        line.text = line.text.replace(&from, &to);
    }
}

/// What might stand in for a line.
fn simpler(line: &Line) -> Vec<String> {
    let Role::Defines(name, Some(ty)) = &line.role else { return Vec::new() };
    let constant = format!("  {name} = freeze {} zeroinitializer", spell(*ty));
    let load = format!("  {name} = load volatile {}, ptr %m, align 1", spell(*ty));
    let may_load = takes_any_bytes(*ty) && !line.text.contains("= load");
    [constant].into_iter().chain(may_load.then_some(load)).collect()
}

fn drop_unused(lines: &mut Vec<Line>) {
    loop {
        let texts = lines.iter().flat_map(|line| line.model.iter().chain([&line.text]));
        let uses = texts.flat_map(|text| text.lines()).flat_map(|text| {
            let operands = text.split_once(" = ").map_or(text, |(_, operands)| operands);
            operands.split([' ', ',', ')']).filter(|word| word.starts_with('%'))
        });
        let (used, count): (HashSet<String>, _) = (uses.map(str::to_owned).collect(), lines.len());
        lines.retain(|line| !matches!(&line.role, Role::Defines(name, _) if !used.contains(name)));
        if lines.len() == count {
            return;
        }
    }
}

//! The directives that look at assembly: `ASM`, `SAME`, `HAS` and `LACKS`.

use libtest_mimic::Failed;

use crate::case::{Case, Directive};

/// A module's assembly, each line with single spaces.
struct Listing(Vec<String>);

impl Listing {
    fn of(case: &Case) -> Result<Listing, Failed> {
        let text = String::from_utf8(case.compile("", &[])??)?;
        Ok(Listing(
            text.lines()
                .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
                .collect(),
        ))
    }

    /// The instructions and block labels of a function, without comments.
    fn function(&self, name: &str, directive: &Directive) -> Result<Vec<String>, Failed> {
        let mut lines = self.0.iter().map(|line| line.split('#').next().unwrap_or("").trim_end());
        if !lines.any(|line| line.strip_suffix(':') == Some(name)) {
            return Err(directive.fail(format!("the assembly has no function `{name}`")));
        }
        let body = lines.take_while(|line| !line.starts_with(".size "));
        let is_code = |line: &&str| line.starts_with(".LBB") || line.starts_with(|c| c != '.');
        Ok(body.filter(is_code).map(without_function_numbers).collect())
    }
}

/// `.LBB3_7` becomes `.LBB_7`, so that adding a function does not change the others.
fn without_function_numbers(line: &str) -> String {
    ["LBB", "LCPI", "LJTI", "Ltmp"].iter().fold(line.to_owned(), |line, stem| {
        let mut pieces = line.split(stem);
        let first = pieces.next().unwrap_or("").to_owned();
        pieces.fold(first, |done, piece| {
            done + stem + piece.trim_start_matches(|c: char| c.is_ascii_digit())
        })
    })
}

pub fn check(case: &Case) -> Result<(), Failed> {
    let listing = Listing::of(case)?;
    let expected: Vec<Directive> = case.all("ASM").collect();
    for lines in expected.chunk_by(|a, b| a.function == b.function) {
        let actual = listing.function(lines[0].function, &lines[0])?;
        if !actual.iter().eq(lines.iter().map(|line| line.text)) {
            let expected: Vec<_> = lines.iter().map(|line| line.text.to_owned()).collect();
            let advice = "If the change is right, run scripts/regenerate-tests.";
            return Err(lines[0].fail(format!("{}{advice}", side_by_side(&expected, &actual))));
        }
    }
    for same in case.all("SAME") {
        let other = listing.function(same.text.trim_start_matches('@'), &same)?;
        let own = listing.function(same.function, &same)?;
        if own != other {
            return Err(same.fail(side_by_side(&other, &own)));
        }
    }
    for directive in case.all("HAS").chain(case.all("LACKS")) {
        let lines = match directive.function {
            "" => listing.0.clone(),
            function => listing.function(function, &directive)?,
        };
        if lines.iter().any(|line| line.contains(directive.text)) != (directive.keyword == "HAS") {
            return Err(directive.fail(lines.join("\n")));
        }
    }
    Ok(())
}

fn side_by_side(expected: &[String], actual: &[String]) -> String {
    let row = |index: usize| {
        let [left, right] =
            [expected, actual].map(|lines| lines.get(index).map_or("", String::as_str));
        format!("{left:48} {} {right}\n", if left == right { ' ' } else { '|' })
    };
    format!("{:51}actual\n", "expected")
        + &(0..expected.len().max(actual.len())).map(row).collect::<String>()
}

/// The module's text, with each function's `ASM` lines replaced by what faro gives now.
pub fn regenerate(case: &Case) -> Result<String, Failed> {
    let mut directives = case.all("ASM").peekable();
    if directives.peek().is_none() {
        return Ok(case.text.to_owned());
    }
    let (listing, mut text, mut last) = (Listing::of(case)?, String::new(), None);
    for (number, line) in (case.first_line..).zip(case.text.lines()) {
        match directives.next_if(|directive| directive.line == number) {
            None => text += &format!("{line}\n"),
            Some(directive) if last.replace(directive.function) == Some(directive.function) => {}
            Some(directive) => {
                let lines = listing.function(directive.function, &directive)?;
                text.extend(lines.iter().map(|line| format!("; ASM: {line}\n")));
            }
        }
    }
    Ok(text)
}

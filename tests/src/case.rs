//! One module of a test file, with the directives in its comments.

use libtest_mimic::Failed;

use crate::compiler::{self, Answer, Refusal};

const DEFAULT_FLAGS: [&str; 2] = ["-mcpu=x86-64-v3", "-relocation-model=pic"];
const KEYWORDS: [&str; 8] = ["FLAGS", "NEEDS", "RUN", "ASM", "SAME", "HAS", "LACKS", "ERROR"];

pub struct Case<'a> {
    pub text: &'a str,
    /// In the file, from 1.
    pub first_line: usize,
    directives: Vec<Directive<'a>>,
}

/// `; KEYWORD: text`
#[derive(Clone, Copy)]
pub struct Directive<'a> {
    pub keyword: &'a str,
    pub text: &'a str,
    /// In the file, from 1.
    pub line: usize,
    /// The function that was defined last before it; empty before the first.
    pub function: &'a str,
}

impl Directive<'_> {
    pub fn fail(&self, message: impl std::fmt::Display) -> Failed {
        format!("line {}: {}: {}\n{message}", self.line, self.keyword, self.text).into()
    }
}

impl<'a> Case<'a> {
    pub fn parse(text: &'a str, first_line: usize) -> Result<Case<'a>, Failed> {
        let (mut directives, mut function) = (Vec::new(), "");
        for (line, content) in (first_line..).zip(text.lines()) {
            if content.starts_with("define ") {
                function =
                    content.split('@').nth(1).and_then(|rest| rest.split('(').next()).unwrap_or("");
            }
            let Some((keyword, text)) =
                content.split_once("; ").and_then(|(_, comment)| comment.split_once(':'))
            else {
                continue;
            };
            if KEYWORDS.contains(&keyword) {
                directives.push(Directive { keyword, text: text.trim(), line, function });
            } else if content.starts_with(';')
                && keyword.len() > 2
                && keyword.bytes().all(|b| b.is_ascii_uppercase())
            {
                return Err(format!("line {line}: `{keyword}` is not one of {KEYWORDS:?}").into());
            }
        }
        Ok(Case { text, first_line, directives })
    }

    pub fn all(&self, keyword: &'a str) -> impl Iterator<Item = Directive<'a>> {
        self.directives.iter().copied().filter(move |directive| directive.keyword == keyword)
    }

    /// The default flags, then the file's, then `more`.
    pub fn flags(&self, more: &[&'a str]) -> Vec<&'a str> {
        let own = self.all("FLAGS").flat_map(|flags| flags.text.split_whitespace());
        DEFAULT_FLAGS.into_iter().chain(own).chain(more.iter().copied()).collect()
    }

    /// Compiles the module followed by `appended`. Blank lines go first, so that places are the file's.
    pub fn compile(&self, appended: &str, more_flags: &[&'a str]) -> Result<Answer, Failed> {
        let source = "\n".repeat(self.first_line - 1) + self.text + appended;
        compiler::compile(&source, &self.flags(more_flags))
    }

    /// Checks the `ERROR` directive, and says whether there is one.
    pub fn check_error(&self) -> Result<bool, Failed> {
        let Some(expected) = self.all("ERROR").next() else { return Ok(false) };
        // A directive that ends a line of IR also says where the error is.
        let line = self.text.lines().nth(expected.line - self.first_line).unwrap_or("");
        let is_expected = |error: &Refusal| {
            error.message.contains(expected.text)
                && (line.starts_with(';') || error.line == Some(expected.line))
        };
        for level in ["-O0", "-O2"] {
            match self.compile("", &[level])? {
                Ok(_) => return Err(expected.fail(format!("it compiles at {level}"))),
                Err(error) if is_expected(&error) => {}
                Err(error) => return Err(expected.fail(error)),
            }
        }
        Ok(true)
    }
}

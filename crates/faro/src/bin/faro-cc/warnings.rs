//! What `-w`, `-Werror` and their kin make of the warnings that only a code generator can give.

use faro::Severity;

use crate::flags::Flag;

pub struct WarningFlags<'a> {
    flags: Vec<&'a str>,
}

impl<'a> WarningFlags<'a> {
    pub fn new(flags: &[Flag<'a>]) -> Self {
        let names = flags.iter().filter_map(|flag| flag.name.to_str());
        let flags = names.filter(|name| *name == "-w" || name.starts_with("-W")).collect();
        WarningFlags { flags }
    }

    pub fn is_silent(&self) -> bool {
        self.flags.contains(&"-w")
    }

    /// The severity of a group of warnings that is on by default. As in clang, the last flag about
    /// the group wins, and then the last about all groups.
    pub fn severity(&self, group: &str) -> Severity {
        let (mut is_on, mut is_error, mut are_all_errors) = (true, None, false);
        for flag in self.flags.iter().filter_map(|flag| flag.strip_prefix("-W")) {
            // `-Wframe-larger-than=100` and `-Werror=frame-larger-than=` end in a value.
            let names_group = |start: &str| {
                flag.strip_prefix(start).is_some_and(|rest| rest.split('=').next() == Some(group))
            };
            match flag {
                "error" => are_all_errors = true,
                "no-error" => are_all_errors = false,
                "no-everything" => is_on = false,
                _ if names_group("") => is_on = true,
                _ if names_group("no-") => (is_on, is_error) = (false, None),
                _ if names_group("error=") => (is_on, is_error) = (true, Some(true)),
                _ if names_group("no-error=") => is_error = Some(false),
                _ => {}
            }
        }
        if !is_on || self.is_silent() {
            Severity::Ignored
        } else if is_error.unwrap_or(are_all_errors) {
            Severity::Error
        } else {
            Severity::Warning
        }
    }
}

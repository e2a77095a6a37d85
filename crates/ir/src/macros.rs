//! Macros that define index types and enums of keywords, and that return errors.

/// Defines a typed `u32` index.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The id as an index into a table.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// Defines an enum whose variants each have one spelling in textual IR.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$about])* $variant,)*
        }

        impl $name {
            /// Every variant, in the order of declaration.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The spelling in textual IR.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The variant that `word` spells.
            #[inline]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                /// Constants, unlike calls, can be patterns.
                #[allow(non_upper_case_globals)]
                mod spelling {
                    $(pub const $variant: &[u8] = $text.as_bytes();)*
                }
                match word {
                    $(spelling::$variant => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

/// Returns an error with a formatted message. A caller that knows the position adds it.
#[macro_export]
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::Error::unplaced(format!($($message)*)))
    };
}

/// As [`bail`], for IR that is valid but past a limit or not supported.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::unsupported(format!($($message)*)))
    };
}

/// Returns an error with a formatted message unless a condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        match $condition {
            true => {}
            false => $crate::bail!($($message)*),
        }
    };
}

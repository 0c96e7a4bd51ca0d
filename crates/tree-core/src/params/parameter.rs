//! Parameters as text, so that one declaration serves specs, help, grids, saved models and Python.

/// A type of parameter that reads from, and writes to, the text of a spec.
pub trait Setting {
    /// Replaces the value, or says what would have been accepted, such as `a whole number`.
    fn read(&mut self, text: &str) -> Result<(), String>;

    /// Text that reads back as the same value.
    fn write(&self) -> String;
}

/// The declaration of one parameter: a field of a learner, and all that is known about it.
pub struct Parameter<'a> {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    pub(crate) value: &'a mut dyn Setting,
    /// Whether it has any effect, given the other parameters. Setting one that has none is an error.
    pub is_active: bool,
    /// Whether it is applied to the grown tree, so that a grid grows one tree for all its values.
    pub is_after_growth: bool,
    /// The values that tuning tries.
    pub grid: &'static [&'static str],
}

impl<'a> Parameter<'a> {
    /// The field `value`, known to users as `name`. It is always active, affects growth, and is not tuned.
    pub fn new(name: &'static str, value: &'a mut dyn Setting, help: &'static str) -> Self {
        Self { name, help, value, is_active: true, is_after_growth: false, grid: &[] }
    }

    /// Sets [`is_active`](Self::is_active).
    pub fn active_if(self, is_active: bool) -> Self {
        Self { is_active, ..self }
    }

    /// Sets [`is_after_growth`](Self::is_after_growth).
    pub fn after_growth(self) -> Self {
        Self { is_after_growth: true, ..self }
    }

    /// Sets [`grid`](Self::grid).
    pub fn tuned_over(self, grid: &'static [&'static str]) -> Self {
        Self { grid, ..self }
    }
}

macro_rules! parsed_setting {
    ($($type:ty: $expected:literal),*) => {$(
        impl Setting for $type {
            fn read(&mut self, text: &str) -> Result<(), String> {
                *self = text.to_ascii_lowercase().parse().map_err(|_| $expected)?;
                Ok(())
            }

            fn write(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
parsed_setting!(usize: "a whole number", u64: "a whole number", f64: "a number", bool: "true or false");

impl<T: Setting + Default> Setting for Option<T> {
    fn read(&mut self, text: &str) -> Result<(), String> {
        if text.eq_ignore_ascii_case("none") {
            *self = None;
            return Ok(());
        }
        self.get_or_insert_default().read(text).map_err(|expected| format!("{expected} or none"))
    }

    fn write(&self) -> String {
        self.as_ref().map_or_else(|| "none".to_owned(), T::write)
    }
}

/// Defines an enum whose variants are spelled as words in a spec, with its [`Setting`] and `Display`.
#[macro_export]
macro_rules! choices {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(match self { $(Self::$variant => $word,)+ })
            }
        }

        impl $crate::params::Setting for $name {
            fn read(&mut self, text: &str) -> ::std::result::Result<(), String> {
                *self = match text {
                    $($word => Self::$variant,)+
                    _ => return Err(format!("one of {}", [$($word),+].join(", "))),
                };
                Ok(())
            }

            fn write(&self) -> String {
                self.to_string()
            }
        }
    };
}

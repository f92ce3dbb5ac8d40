//! Compiles and runs every Rust snippet of the README and the manual as a doctest.

macro_rules! pages {
    ($($module:ident $file:literal),* $(,)?) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($file)]
        mod $module {}
    )*};
}

pages! {
    extending "extending.md",
    models "models.md",
}

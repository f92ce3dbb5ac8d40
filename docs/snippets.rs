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
    from_stan "from-stan.md",
    from_webppl "from-webppl.md",
    gradients "gradients.md",
    long_runs "long-runs.md",
    models "models.md",
    readme "../README.md",
    recipes "recipes.md",
    studies "studies.md",
    structures "structures.md",
    tutorial "tutorial.md",
    workbench "workbench.md",
}

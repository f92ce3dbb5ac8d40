//! The report: one page, with its plots inside it.

mod page;
mod runs;
mod study;

pub(crate) use page::Page;

//! Regular expressions inferred from examples.

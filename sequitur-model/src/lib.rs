//! Hierarchical grammars of sequences.

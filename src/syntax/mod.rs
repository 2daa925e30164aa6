//! From source text to a syntax tree with resolved scopes.

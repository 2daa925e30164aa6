//! The register bytecode and its compiler.

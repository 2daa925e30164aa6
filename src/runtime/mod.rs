//! Values, objects and the specification's operations.

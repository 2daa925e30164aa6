//! Exact arithmetic and conversions between numbers and text.

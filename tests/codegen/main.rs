//! The back end: the encoder, the filters, the allocator, exits and dumps.

#[path = "../generators/choices.rs"]
mod choices;
mod client;
mod differential;
mod division;
mod dump;
mod encoder;
mod filters;
mod loops;
mod optimized;
mod passes;
mod quality;
mod random;
mod units;

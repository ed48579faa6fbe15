//! all-MiniLM-L6-v2 for the examples that embed sentences.

pub mod encoder;
mod hub;

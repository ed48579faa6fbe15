//! One module for each subcommand, with its `Args` and `execute`.

pub mod bench;
pub mod inspect;
pub mod op;
pub mod ops;
pub mod run;
pub mod tune;
pub mod verify;

//! Tests that drive the real binary. They share one test program, which keeps linking quick.

mod support;
mod transcript;

mod brevity;
mod command_line;
mod format;
mod house_rules;
mod manual;
mod published;
mod report;
mod syntax_errors;

//! Tests that drive the real binary. They share one test program, which keeps linking quick.

mod support;
mod transcript;

mod bot;
mod brevity;
mod command_line;
mod format;
mod house_rules;
mod jumex;
mod manual;
mod published;
mod report;
mod syntax_errors;
mod drawing;
mod library;
mod playing;
mod saved_files;
mod simulation;
mod starting;

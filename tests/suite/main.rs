//! Tests that drive the real binary. They share one test program, which keeps linking quick.

mod support;
mod transcript;

mod bot;
mod brevity;
mod command_line;
mod compiling_often;
mod drawing;
mod format;
mod house_rules;
mod jumex;
mod language_server;
mod library;
mod manual;
mod playing;
mod published;
mod report;
mod saved_files;
mod simulation;
mod solver;
mod starting;
mod syntax_errors;

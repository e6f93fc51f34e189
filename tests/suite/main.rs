//! Tests that drive the real binary. They share one test program, which keeps linking quick.

mod support;

mod command_line;

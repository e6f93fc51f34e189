//! What all commands have in common.

use crate::support::{assert_contains, run};

#[test]
fn a_mistyped_command_gets_a_suggestion() {
    assert_contains(&run("cuont skittles").fails(2), "'count'");
}

//! The public library, beyond what its documented examples show.

use std::sync::{Arc, Mutex};

use houserules::{Decision, ErrorKind, Observation, Player, Rules, Seat, Simulation, Turn};

use crate::support::assert_contains;

/// Writes down all that it can find out, and plays the move at a fixed place.
struct Spy(Arc<Mutex<Vec<String>>>, usize);

impl Player for Spy {
    fn observe(&mut self, step: &Observation) {
        self.0.lock().unwrap().push(format!("{:?} {}", step.mover(), step.text()));
    }

    fn choose(&mut self, decision: &Decision) -> usize {
        let hands = ["hand[first]", "hand[second]", "deck"].map(|name| decision.view().value(name));
        self.0.lock().unwrap().push(format!("{hands:?}"));
        self.1
    }
}

#[test]
fn a_player_of_ones_own_is_shown_only_its_own_cards() {
    let game = Rules::new("kuhn-poker").compile().unwrap();
    let mut start = game.start().unwrap();
    start.play("deal(king) deal(jack) bet").unwrap();
    let notes = Arc::new(Mutex::new(Vec::new()));
    let shared = notes.clone();
    let seats = [Seat::random(), Seat::own("spy", move |_| Spy(shared.clone(), 1))];
    let tally = start.simulate(&Simulation::new(1).seats(seats)).unwrap();
    assert_eq!(tally.seats()[1].payoff.mean, -1.0);
    let wanted = [
        "None deal(?)",
        "None deal(jack)",
        "Some(0) bet",
        r#"[None, Some("{jack}"), None]"#,
        "Some(1) fold",
    ];
    assert_eq!(*notes.lock().unwrap(), wanted);
}

#[test]
fn a_view_has_the_cards_of_a_showdown_and_not_those_of_a_fold() {
    let game = Rules::new("kuhn-poker").compile().unwrap();
    for (answer, seen) in [("call", Some("{king}")), ("fold", None)] {
        let mut position = game.start().unwrap();
        position.play(&format!("deal(king) deal(jack) bet {answer}")).unwrap();
        assert_eq!(position.view(1).unwrap().value("hand[first]").as_deref(), seen);
    }
}

#[test]
fn a_choice_off_the_list_is_an_error() {
    let game = Rules::new("pig").compile().unwrap();
    let seats = [Seat::own("wild", |_| Spy(Arc::default(), 7))];
    let error = game.start().unwrap().simulate(&Simulation::new(1).seats(seats)).unwrap_err();
    assert_contains(&error.to_string(), "chose move 7 of a list of 1");
}

#[test]
fn an_illegal_move_leaves_the_position_as_it_was() {
    let game = Rules::new("skittles").compile().unwrap();
    let mut position = game.start().unwrap();
    let error = position.play("take(1) take(3)").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadInput);
    assert_contains(&error.to_string(), "in_sight");
    assert!(position.steps().is_empty() && !position.undo());
}

#[test]
fn chance_is_drawn_on_request_and_lists_read_whole() {
    let game = Rules::new("mexican-train").parameter("seats", 2).compile().unwrap();
    let mut position = game.start().unwrap();
    assert_eq!(position.turn(), Turn::Chance);
    position.draw_chance(3).unwrap();
    assert_eq!((position.turn(), position.steps().len()), (Turn::Player(0), 2));
    assert_eq!(position.value("uncovered").as_deref(), Some("[]"));
    assert_eq!(position.value("needs[ side ]").as_deref(), Some("12"));
    assert_eq!(position.value("needs"), None);
}

#[test]
fn rules_from_text_read_no_files() {
    let text = "game Mine extends \"tests/frozen/rules/pig\"";
    assert_contains(
        &Rules::from_text("mine", text).compile().unwrap_err().to_string(),
        "mine.rules:1",
    );
}

#[test]
fn games_and_errors_can_cross_threads() {
    fn shared<T: Send + Sync>(_: &T) -> bool {
        true
    }
    let game = Rules::new("pig").compile();
    assert!(shared(&game) && shared(&game.unwrap().start().unwrap()));
}

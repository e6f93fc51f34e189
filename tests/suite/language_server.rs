//! `lsp`, over a real standard input and output.

use std::fs;
use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::support::*;

const BASE: &str = "\
game Base
players first, second
board grid(3, 3)

// The cells that nobody has taken.
var free: set<Cell> = board

// Whether a cell may be taken.
def allowed(c) = c.row > 0

phase play {
    end when free == {}
    // Takes a cell for good.
    move take(c in free) if allowed(c) { free -= c }
}

test \"it starts\" {
    after take(a1)
}
";

const VARIANT: &str =
    "game Variant extends \"base\"\n\noverride def allowed(c) = super and odd(count(free))\n";

struct Editor {
    folder: Folder,
    server: Child,
    replies: BufReader<ChildStdout>,
    texts: Vec<(String, String)>,
    published: Vec<Value>,
}

impl Editor {
    fn start() -> Self {
        let folder = Folder::with(&[("my games/base.rules", BASE)]);
        let mut command = command(folder.path(), "lsp");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { folder, server, replies, texts: Vec::new(), published: Vec::new() };
        let introduction = editor.ask("initialize", json!({ "capabilities": {} }));
        assert_eq!(introduction["capabilities"]["hoverProvider"], true);
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}/my%20games/{name}.rules", self.folder.path().display())
    }

    fn tell(&mut self, method: &str, params: Value) {
        let message = Message::from(Notification::new(method.into(), params));
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Response {
        let message = Message::from(Request::new(1.into(), method.into(), params));
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
        loop {
            match Message::read(&mut self.replies).unwrap().expect("the server stopped") {
                Message::Response(response) => return response,
                Message::Notification(note) => self.published.push(note.params),
                Message::Request(request) => panic!("{request:?}"),
            }
        }
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params).response_result.unwrap()
    }

    /// Opens the file, or changes it if it is open.
    fn write(&mut self, name: &str, text: &str) {
        let (uri, version) = (self.uri(name), self.texts.len());
        if self.texts.iter().any(|(open, _)| open == name) {
            let document = json!({ "uri": uri, "version": version });
            let change = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
            self.tell("textDocument/didChange", change);
        } else {
            let document =
                json!({ "uri": uri, "languageId": "houserules", "version": version, "text": text });
            self.tell("textDocument/didOpen", json!({ "textDocument": document }));
        }
        self.texts.push((name.into(), text.into()));
    }

    fn about(&mut self, feature: &str, name: &str, position: Value) -> Value {
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "position": position });
        self.ask(&format!("textDocument/{feature}"), params)
    }

    /// Asks with the cursor where `place`, a part of the file written last, has a `^`.
    fn at(&mut self, feature: &str, place: &str) -> Value {
        let (name, text) = self.texts.last().unwrap().clone();
        let before =
            &text[..text.find(&place.replace('^', "")).unwrap() + place.find('^').unwrap()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        self.about(
            feature,
            &name,
            json!({ "line": before.matches('\n').count(), "character": character }),
        )
    }

    fn hover(&mut self, place: &str) -> String {
        self.at("hover", place)["contents"]["value"].as_str().unwrap_or_default().into()
    }

    fn offers(&mut self, place: &str) -> Vec<String> {
        let items = self.at("completion", place);
        items
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["label"].as_str().unwrap().into())
            .collect()
    }

    /// The file's name and the line that the cursor leads to.
    fn jump(&mut self, place: &str) -> (String, u64) {
        let target = self.at("definition", place);
        let name = target["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        (name.into(), target["range"]["start"]["line"].as_u64().unwrap())
    }

    fn errors(&mut self, name: &str) -> Vec<Value> {
        // Every error is published before the next answer.
        self.about("documentSymbol", name, Value::Null);
        let latest = self.published.iter().rfind(|params| params["uri"] == self.uri(name));
        let all = latest.unwrap()["diagnostics"].as_array().unwrap();
        all.iter().filter(|one| one["severity"] == 1).cloned().collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

#[test]
fn errors_come_and_go_as_you_type_in_utf16_columns() {
    let mut editor = Editor::start();
    editor.write("base", &format!("{BASE}show \"🎲\" if a && b\n"));
    let errors = editor.errors("base");
    assert_eq!(errors.len(), 1);
    assert_eq!(errors[0]["message"], "there is no `&&` in rule files\nhelp: write `and`");
    assert_eq!(errors[0]["range"]["start"], json!({ "line": 19, "character": 15 }));
    editor.write("base", &BASE.replace("free -= c", "fre -= c"));
    assert_contains(editor.errors("base")[0]["message"].as_str().unwrap(), "did you mean `free`?");
    editor.write("base", BASE);
    assert!(editor.errors("base").is_empty());
}

#[test]
fn an_unsaved_mistake_in_a_base_shows_in_its_variant() {
    let mut editor = Editor::start();
    editor.write("variant", VARIANT);
    assert!(editor.errors("variant").is_empty());
    editor.write("base", &BASE.replace("c.row > 0", "c.row = 0"));
    let errors = editor.errors("variant");
    assert_eq!(errors[0]["range"]["start"], json!({ "line": 0, "character": 21 }));
    assert_eq!(errors[0]["relatedInformation"][0]["location"]["uri"], editor.uri("base"));
    editor.tell("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("base") } }));
    assert!(editor.errors("variant").is_empty());
}

#[test]
fn shared_definitions_are_not_blamed_for_lacking_a_game() {
    let mut editor = Editor::start();
    editor.write("shared", "def near(c) = step(c, orthogonal) & army[mover]\n");
    assert!(editor.errors("shared").is_empty());
}

#[test]
fn hover_gives_the_type_and_the_comment() {
    let mut editor = Editor::start();
    editor.write("base", BASE);
    let def = editor.hover("if all^owed");
    for part in ["def allowed(c) = c.row > 0", "Type: `bool`", "Whether a cell may be taken."] {
        assert_contains(&def, part);
    }
    assert_contains(&editor.hover("-= ^c"), "Type: `Cell`");
    assert_contains(&editor.hover("after ta^ke"), "Takes a cell for good.");
    assert_contains(&editor.hover("c.r^ow"), "A cell's row");
    assert_eq!(editor.hover("// The cells that nobody has ^taken"), "");
}

#[test]
fn definitions_are_found_across_extends_and_in_built_in_files() {
    let mut editor = Editor::start();
    editor.write("variant", VARIANT);
    assert_eq!(editor.at("definition", "(fr^ee)")["uri"], editor.uri("base"));
    for (place, line) in [("(fr^ee)", 5), ("su^per", 8), ("def all^owed", 8), ("\"ba^se\"", 0)] {
        assert_eq!(editor.jump(place), ("base.rules".into(), line), "{place}");
    }
    let target = editor.at("definition", "o^dd");
    let copy = fs::read_to_string(&target["uri"].as_str().unwrap()["file://".len()..]).unwrap();
    let line = target["range"]["start"]["line"].as_u64().unwrap() as usize;
    assert!(copy.lines().nth(line).unwrap().starts_with("def odd("));
}

#[test]
fn a_local_name_leads_to_its_own_binder() {
    let mut editor = Editor::start();
    editor.write("base", BASE);
    assert_eq!(editor.jump("-= ^c").1, 13);
    assert_eq!(editor.jump("^c.row").1, 8);
}

#[test]
fn completion_fits_the_place() {
    let mut editor = Editor::start();
    editor.write(
        "base",
        &BASE.replace("{ free -= c }", "{\n        next \n        free -= fr\n    }\n    mo"),
    );
    assert_eq!(editor.offers("next ^"), ["play"]);
    assert_eq!(editor.offers("after ^take"), ["take"]);
    assert_eq!(editor.offers("c.^row"), ["column", "row"]);
    let values = editor.offers("-= fr^");
    assert!(
        ["c", "free", "allowed", "odd", "step"]
            .iter()
            .all(|name| values.contains(&name.to_string()))
    );
    assert!(!values.contains(&"take".into()));
    assert!(editor.offers("    mo^\n").contains(&"move".into()));
    editor.write("variant", "game Variant extends \"sk");
    assert!(editor.offers("\"sk^").contains(&"skittles".into()));
}

#[test]
fn the_outline_nests_moves_in_their_phase() {
    let mut editor = Editor::start();
    editor.write("base", BASE);
    let outline = editor.about("documentSymbol", "base", Value::Null);
    let names: Vec<_> = outline.as_array().unwrap().iter().map(|entry| &entry["name"]).collect();
    assert_eq!(names, ["players", "board", "free", "allowed", "play", "it starts"]);
    assert_eq!(outline[4]["children"][0]["name"], "take");
}

#[test]
fn formatting_replaces_the_text_unless_it_is_broken() {
    let mut editor = Editor::start();
    editor.write("base", &BASE.replace("    ", "\t"));
    assert_eq!(editor.about("formatting", "base", Value::Null)[0]["newText"], BASE);
    editor.write("base", "var n =");
    assert_eq!(editor.about("formatting", "base", Value::Null), Value::Null);
}

#[test]
fn every_feature_answers_after_every_keystroke() {
    let mut editor = Editor::start();
    let (head, rest) = BASE.split_once("    // Takes").unwrap();
    let (typed, tail) = rest.split_once("\n}\n").unwrap();
    for length in typed.find("move").unwrap()..=typed.len() {
        editor.write("base", &format!("{head}    // Takes{}\n}}\n{tail}", &typed[..length]));
        assert!(editor.errors("base").len() <= 1, "{}", &typed[..length]);
        assert_contains(&editor.hover("when fr^ee"), "The cells that nobody has taken.");
        editor.offers(&format!("Takes{}^", &typed[..length]));
        assert!(editor.offers("when fr^ee").contains(&"free".into()));
        assert_eq!(editor.jump("when fr^ee").1, 5);
    }
}

#[test]
fn bad_requests_are_refused_and_the_server_then_stops_in_order() {
    let mut editor = Editor::start();
    editor.write("base", BASE);
    assert_eq!(
        editor.request("textDocument/rename", json!({})).response_result.unwrap_err().code,
        -32601
    );
    assert_eq!(
        editor.request("textDocument/hover", json!({})).response_result.unwrap_err().code,
        -32602
    );
    assert_eq!(editor.about("hover", "base", json!({ "line": 999, "character": 9 })), Value::Null);
    editor.ask("shutdown", Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
#[ignore = "slow"]
#[cfg(target_os = "linux")]
fn a_thousand_edits_do_not_grow_the_server() {
    let mut editor = Editor::start();
    crate::compiling_often::assert_no_growth(editor.server.id(), |round| {
        let broken = round % 2 == 1;
        editor.write(
            "base",
            &format!("{BASE}def d{round} = free {}\n", if broken { "+" } else { "" }),
        );
        assert_eq!(editor.errors("base").len(), usize::from(broken));
    });
}

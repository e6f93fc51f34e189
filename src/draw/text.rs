//! A drawing in the languages of Graphviz and Mermaid.

use petgraph::visit::EdgeRef;

use super::{Drawing, StopKind};

pub fn dot(drawing: &Drawing) -> String {
    let quote = |lines: &[String]| {
        // Graphviz reads both backslash escapes and HTML entities in a label.
        let escape =
            |line: &String| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
        format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join(r"\n"))
    };
    let mut lines = vec![
        format!("digraph {} {{", quote(std::slice::from_ref(&drawing.title))),
        r#"    node [fontname="Helvetica", shape=box, style="filled,rounded"];"#.to_owned(),
        r#"    edge [fontname="Helvetica", fontsize=11];"#.to_owned(),
    ];
    for (index, stop) in drawing.graph.node_weights().enumerate() {
        let shape = match stop.kind {
            StopKind::Automatic if stop.lines.is_empty() => {
                ", shape=diamond, style=filled, width=0.2, height=0.2"
            }
            StopKind::Chance => ", shape=hexagon, style=filled",
            StopKind::End => ", peripheries=2",
            StopKind::Start | StopKind::Decision | StopKind::Automatic => "",
        };
        let (label, (fill, outline)) = (quote(&stop.lines), stop.kind.colours());
        lines.push(format!(
            r#"    n{index} [label={label}, fillcolor="{fill}", color="{outline}"{shape}];"#
        ));
    }
    for edge in drawing.graph.edge_references() {
        let (from, to, way) = (edge.source().index(), edge.target().index(), edge.weight());
        let style = if way.is_move { "" } else { ", style=dashed" };
        lines.push(format!("    n{from} -> n{to} [label={}{style}];", quote(&way.lines)));
    }
    lines.join("\n") + "\n}\n"
}

pub fn mermaid(drawing: &Drawing) -> String {
    let quote = |lines: &[String]| {
        // Mermaid reads HTML, Markdown, formulas and its own directives even inside quotes.
        let escape = |letter: char| match letter {
            '"' | '#' | '&' | '<' | '>' | '`' | '\\' | '%' | '$' | '*' | ';' => {
                format!("#{};", u32::from(letter))
            }
            _ => letter.to_string(),
        };
        let lines: Vec<String> =
            lines.iter().map(|line| line.chars().map(escape).collect()).collect();
        format!("\"{}\"", if lines.is_empty() { " ".to_owned() } else { lines.join("<br>") })
    };
    let mut lines = vec!["flowchart TD".to_owned()];
    for (index, stop) in drawing.graph.node_weights().enumerate() {
        let (open, close) = match stop.kind {
            StopKind::Start | StopKind::End => ("([", "])"),
            StopKind::Decision => ("(", ")"),
            StopKind::Chance => ("{{", "}}"),
            StopKind::Automatic => ("{", "}"),
        };
        lines.push(format!("    n{index}{open}{}{close}", quote(&stop.lines)));
    }
    for edge in drawing.graph.edge_references() {
        let (from, to, way) = (edge.source().index(), edge.target().index(), edge.weight());
        let arrow = if way.is_move { "-->" } else { "-.->" };
        let label =
            if way.lines.is_empty() { String::new() } else { format!("|{}|", quote(&way.lines)) };
        lines.push(format!("    n{from} {arrow}{label} n{to}"));
    }
    lines.join("\n") + "\n"
}

//! A report's figures as CSV, one to a row. They are read from its JSON, so the two always agree.

use serde_json::Value;

use super::Report;

/// The lists in a case, and the keys that tell one entry from another.
const LISTS: [(&str, &[&str]); 6] = [
    ("players", &["name"]),
    ("lengths", &["moves"]),
    ("choices", &["choices"]),
    ("by_move", &["move"]),
    ("rules", &["phase", "move"]),
    ("skill", &["sims"]),
];

impl Report<'_> {
    pub fn csv(&self) -> String {
        let mut text = "case,section,name,figure,value,low,high\r\n".to_owned();
        for case in entries(&self.json()["cases"]) {
            let value = plain(&case["value"]);
            text += &rows([&value, "game", &self.outline.game], case, &[]);
            for (section, keys) in LISTS {
                for entry in entries(&case[section]) {
                    let name: Vec<String> = keys.iter().map(|&key| plain(&entry[key])).collect();
                    text += &rows([&value, section, &name.join(".")], entry, keys);
                }
            }
        }
        text
    }
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A row for each number in `object`, except those that name it.
fn rows(labels: [&str; 3], object: &Value, naming: &[&str]) -> String {
    let labels = labels.map(cell).join(",");
    let keys = object.as_object().into_iter().flatten();
    let figures = keys.filter(|(key, value)| value.is_number() && !naming.contains(&key.as_str()));
    let row = |(key, value): (&String, &Value)| {
        let interval = &object[format!("{key}_interval")];
        format!("{labels},{key},{value},{},{}\r\n", plain(&interval[0]), plain(&interval[1]))
    };
    figures.map(row).collect()
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn cell(text: &str) -> String {
    // A spreadsheet would run such a cell as a formula; the apostrophe marks it as text.
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    let mark = if is_formula && text.parse::<i64>().is_err() { "'" } else { "" };
    if text.contains([',', '"', '\n', '\r']) {
        format!("\"{mark}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{mark}{text}")
    }
}

#[cfg(test)]
mod tests {
    use super::cell;

    #[test]
    fn text_stays_text_in_a_spreadsheet() {
        assert_eq!(cell("=SUM(1,2)"), "\"'=SUM(1,2)\"");
        assert_eq!(cell("a \"b\""), "\"a \"\"b\"\"\"");
        assert_eq!(cell("-3"), "-3");
    }
}

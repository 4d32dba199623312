//! Writes a server log, parses it with regex and round-trips it through JSON. It is its own driver: every total is
//! checked against the one that the generator kept.

use std::collections::BTreeMap;

use clap::{Parser, ValueEnum, error::ErrorKind};
use regex::{Regex, RegexSet};
use serde_json::{Value, json};

#[derive(Parser)]
#[command(version, about = "Summarizes a generated server log")]
struct Arguments {
    /// Lines to generate
    #[arg(long, default_value_t = 30_000)]
    lines: u64,
    /// How to lay out the JSON
    #[arg(long, value_enum, default_value_t = Layout::Compact)]
    layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Layout {
    Compact,
    Pretty,
}

const USERS: [&str; 5] = ["ada", "Zoë", "Ярослав", "美咲", "bob_2"];
const METHODS: [&str; 3] = ["GET", "PUT", "DELETE"];

/// Returns the log and the bytes sent to each user.
fn generate(lines: u64) -> (String, BTreeMap<String, u64>) {
    let mut log = String::new();
    let mut totals = BTreeMap::new();
    for line in 0..lines {
        let random = line.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24;
        let (user, method, bytes) = (USERS[random as usize % 5], METHODS[line as usize % 3], random % 100_000);
        log += &format!("10.0.{}.{} {user} \"{method} /item/{line:x}\" {bytes}\n", random % 256, line % 256);
        *totals.entry(user.to_owned()).or_default() += bytes;
    }
    (log, totals)
}

fn check_argument_parsing() {
    let parse = |arguments: &[&str]| Arguments::try_parse_from(["log-report"].iter().chain(arguments));
    let parsed = parse(&["--lines=7", "--layout", "pretty"]).unwrap();
    assert_eq!((parsed.lines, parsed.layout), (7, Layout::Pretty));
    assert_eq!(parse(&["--lines", "many"]).err().unwrap().kind(), ErrorKind::ValueValidation);
    assert!(parse(&["--layuot"]).err().unwrap().to_string().contains("--layout"));
    assert!(parse(&["--help"]).err().unwrap().to_string().contains("Lines to generate"));
}

fn main() {
    let arguments = Arguments::parse();
    check_argument_parsing();
    let (log, expected) = generate(arguments.lines);

    let line = Regex::new(r#"(?m)^(?<host>\d{1,3}(?:\.\d{1,3}){3}) (?<user>\w+) "(?<request>[^"]+)" (?<bytes>\d+)$"#);
    let records: Vec<Value> = line
        .unwrap()
        .captures_iter(&log)
        .map(|found| {
            let bytes: u64 = found["bytes"].parse().unwrap();
            json!({"host": &found["host"], "user": &found["user"], "request": &found["request"], "bytes": bytes})
        })
        .collect();
    assert_eq!(records.len() as u64, arguments.lines);

    let text = match arguments.layout {
        Layout::Compact => serde_json::to_string(&records),
        Layout::Pretty => serde_json::to_string_pretty(&records),
    };
    let parsed: Vec<Value> = serde_json::from_str(&text.unwrap()).unwrap();
    assert_eq!(parsed, records);
    assert!(serde_json::from_str::<Value>("[1,\n2,]").is_err_and(|error| error.line() == 2));

    let methods = RegexSet::new([r"^GET\b", r"(?i)^put ", r"^DEL(ETE)? /\pL+/"]).unwrap();
    let mut totals = BTreeMap::<String, u64>::new();
    for (index, record) in parsed.iter().enumerate() {
        assert!(methods.matches(record["request"].as_str().unwrap()).into_iter().eq([index % 3]));
        *totals.entry(record["user"].as_str().unwrap().to_owned()).or_default() += record["bytes"].as_u64().unwrap();
    }
    assert_eq!(totals, expected);
    println!("ok");
}

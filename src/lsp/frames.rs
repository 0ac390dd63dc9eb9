//! The protocol's framing: a `Content-Length` header, an empty line, and JSON.

use std::io::{self, BufRead, Read, Write};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

/// Reads the next frame's body, or returns `None` at the end of input. Stray text between frames is skipped.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The header may start mid-line: if the previous frame's length was too short, the rest of its body comes
        // first.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok((body.len() as u64 == length).then_some(body));
        }
    }
}

pub fn write(output: &mut impl Write, message: &Value) -> io::Result<()> {
    let body = message.to_string();
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

/// Parses a frame's JSON, replacing invalid Unicode with characters of the same width. Editors send whatever a buffer
/// holds, and dropping such an edit would put every later edit in the wrong place.
pub fn parse(body: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(body).or_else(|_| {
        let mut text = String::new();
        for chunk in body.utf8_chunks() {
            text += chunk.valid();
            text += &"?".repeat(chunk.invalid().len());
        }
        let repair = |escape: &Captures| if escape.name("lone").is_some() { r"\ufffd" } else { &escape[0] }.to_owned();
        serde_json::from_str(&ESCAPE.replace_all(&text, repair))
    })
}

/// Matches an escaped backslash, an escaped surrogate pair, or a lone surrogate.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?<lone>\\ud[89a-f][0-9a-f]{2})")
        .expect("the pattern is valid")
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_not_unicode_is_replaced() {
        let body = [br#""\ud83d \uD83D\uDE00 \\ud83d \ude00 "#.as_slice(), b"\xe9\""].concat();
        assert_eq!(parse(&body).unwrap(), "\u{fffd} 😀 \\ud83d \u{fffd} ?");
    }
}

//! Adds parameters and a prologue to a C function, without moving any line.

use super::is_word_byte;

/// A word or a single punctuation mark, and where it starts.
type Token<'a> = (usize, &'a [u8]);

/// The tokens outside comments, literals and preprocessor directives.
fn tokens(source: &[u8]) -> Vec<Token<'_>> {
    // The length of `rest` up to and including the first unescaped `end`.
    let until = |rest: &[u8], skip: usize, end: &[u8]| {
        let mut at = skip;
        while at < rest.len() && !rest[at..].starts_with(end) {
            let escaped = rest[at] == b'\\' && end.len() == 1;
            at += if !escaped { 1 } else { 2 + usize::from(rest[at + 1..].starts_with(b"\r\n")) };
        }
        (at + end.len()).min(rest.len())
    };
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(rest) = source.get(at..).filter(|rest| !rest.is_empty()) {
        at += match rest {
            [b'/', b'/', ..] | [b'#', ..] => until(rest, 1, b"\n"),
            [b'/', b'*', ..] => until(rest, 2, b"*/"),
            [b'"' | b'\'', ..] => until(rest, 1, &rest[..1]),
            [first, ..] if first.is_ascii_whitespace() => 1,
            _ => {
                // A quote within a number separates digits.
                let in_token =
                    |&&byte: &&u8| is_word_byte(byte) || (byte == b'\'' && rest[0].is_ascii_digit());
                let len = rest.iter().take_while(in_token).count().max(1);
                tokens.push((at, &rest[..len]));
                len
            }
        };
    }
    tokens
}

/// The index of the parenthesis that closes the one at `tokens[0]`.
fn closing(tokens: &[Token<'_>]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|(_, text)| {
        depth += i32::from(*text == b"(") - i32::from(*text == b")");
        depth == 0
    })
}

/// Appends `parameters` to each definition of the function `entry`, and starts its body with `prologue`.
///
/// There may be several definitions, since the preprocessor has not yet chosen among them.
pub(super) fn splice(source: &str, entry: &str, parameters: &str, prologue: &str) -> Result<String, String> {
    let tokens = tokens(source.as_bytes());
    let mut spliced = String::with_capacity(source.len() + parameters.len() + prologue.len());
    let (mut copied, mut i) = (0, 0);
    while i + 1 < tokens.len() {
        i += 1;
        if tokens[i - 1].1 != entry.as_bytes() || tokens[i].1 != b"(" {
            continue;
        }
        let Some(close) = closing(&tokens[i..]).map(|len| i + len) else { break };
        let (open, own) = (tokens[i].0, &tokens[i + 1..close]);
        i = close;
        let Some(&(brace, b"{")) = tokens.get(close + 1) else { continue };
        let end = tokens[close].0;
        match own {
            _ if parameters.is_empty() => spliced.push_str(&source[copied..end]),
            [] | [(_, b"void")] => {
                spliced.extend([&source[copied..open], &source[open..end].replace("void", ""), parameters]);
            }
            _ => spliced.extend([&source[copied..end], ", ", parameters]),
        }
        spliced.extend([&source[end..=brace], " ", prologue]);
        copied = brace + 1;
    }
    if copied == 0 {
        return Err(format!("the source defines no function named `{entry}`"));
    }
    Ok(spliced + &source[copied..])
}

#[cfg(test)]
mod tests {
    use super::splice;

    fn spliced(source: &str) -> String {
        splice(source, "k", "int p", "go();").unwrap()
    }

    #[test]
    fn parameters_and_prologue_join_existing_lines() {
        assert_eq!(
            spliced("void k(int (*a)[3] // )\n)\n{\n}"),
            "void k(int (*a)[3] // )\n, int p)\n{ go();\n}"
        );
        assert_eq!(spliced("void k(void) {}"), "void k(int p) { go();}");
        assert_eq!(spliced("void k() {}"), "void k(int p) { go();}");
    }

    #[test]
    fn mentions_that_are_not_definitions_are_left_alone() {
        let before = "// k() {\n/* k() { */\n#define X \\\n k() {\nchar *s = \"\\\"k() {\"; int n = 1'0; void kk() { k(1); }\n";
        assert_eq!(spliced(&format!("{before}void k() {{}}")), format!("{before}void k(int p) {{ go();}}"));
    }

    #[test]
    fn a_missing_or_unfinished_definition_is_an_error() {
        for source in ["", "void j() {}", "void k(int a", "void k();", "\"\\"] {
            assert_eq!(splice(source, "k", "", "").unwrap_err(), "the source defines no function named `k`");
        }
    }
}

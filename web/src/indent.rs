//! Sets out the rules' notation, which comes as one line of nested parentheses, so that its shape can be seen.

/// About as many characters as fit a card.
const WIDTH: usize = 44;
/// Deeper than this, indenting would take all the room.
const MAX_INDENT: usize = 24;

/// Gives each operand of a long expression a line of its own. Other text is left as it is.
pub fn indented(code: &str) -> String {
    let mut text = String::new();
    set_out(code, 0, &mut text);
    text
}

fn set_out(code: &str, indent: usize, text: &mut String) {
    let is_long = indent + code.len() > WIDTH && indent < MAX_INDENT;
    let Some(parts) = parts(code).filter(|_| is_long) else { return text.push_str(code) };
    text.push('(');
    let mut nested = false;
    for (index, part) in parts.into_iter().enumerate() {
        // Plain operands stay beside the operation, until the first nested one.
        nested |= part.starts_with('(');
        match index {
            0 => {}
            _ if nested => text.push_str(&format!("\n{}", " ".repeat(indent + 2))),
            _ => text.push(' '),
        }
        set_out(part, indent + 2, text);
    }
    text.push(')');
}

/// The operation and the operands, if the code is one expression in parentheses.
fn parts(code: &str) -> Option<Vec<&str>> {
    let inside = code.strip_prefix('(')?.strip_suffix(')')?;
    let (mut parts, mut start, mut depth, mut quoted) = (Vec::new(), 0, 0_u32, false);
    for (at, character) in inside.char_indices() {
        match character {
            '"' => quoted = !quoted,
            _ if quoted => {}
            '(' | '[' | '<' => depth += 1,
            ')' | ']' | '>' => depth = depth.checked_sub(1)?,
            ' ' if depth == 0 => {
                parts.push(&inside[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&inside[start..]);
    Some(parts)
}

#[cfg(test)]
mod tests {
    use super::indented;

    #[test]
    fn a_long_expression_is_broken_at_its_nested_operands() {
        let code = r#"(shuffle [0, 4] (mul %a %"b c)") (mul (shuffle [1, 1] %a poison) (negate %long.name)))"#;
        let lines = [
            "(shuffle [0, 4]",
            r#"  (mul %a %"b c)")"#,
            "  (mul",
            "    (shuffle [1, 1] %a poison)",
            "    (negate %long.name)))",
        ];
        assert_eq!(indented(code), lines.join("\n"));
    }

    #[test]
    fn short_code_and_other_text_are_left_alone() {
        for code in ["(add (mul %a %b) %c)", "(one expression of some length) and (a second expression)", ""] {
            assert_eq!(indented(code), code);
        }
    }
}

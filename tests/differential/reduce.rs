//! Shrinks a generated program while it goes on failing.

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The index after the statement that starts at a line: after its indented lines and their closing line, if any.
fn statement_end(lines: &[String], start: usize) -> usize {
    let inner = lines[start + 1..].iter().take_while(|line| indentation(line) > indentation(&lines[start])).count();
    (start + 1 + inner + usize::from(lines[start].ends_with('{'))).min(lines.len())
}

/// The line with each of its bracketed expressions in turn replaced by something simpler.
fn simpler_lines(line: &str) -> Vec<String> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (end, character) in line.char_indices() {
        if matches!(character, '(' | '[') {
            open.push(end);
        } else if let Some(start) = matches!(character, ')' | ']').then(|| open.pop()).flatten()
            && end - start > 2
            && !line[..start].ends_with("for ")
        {
            found.push(format!("{}1{}", &line[..=start], &line[end..]));
        }
    }
    found.reverse();
    found
}

pub fn reduce(text: &str, fails: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let replace = |lines: &mut Vec<String>, range: std::ops::Range<usize>, with: &[String]| {
        let candidate = [&lines[..range.start], with, &lines[range.end..]].concat();
        let is_better = fails(&candidate.join("\n"));
        if is_better {
            *lines = candidate;
        }
        is_better
    };
    for simplifies in [false, true, false] {
        for start in (0..lines.len()).rev() {
            if start >= lines.len() || lines[start].trim_start().starts_with('}') {
                continue;
            }
            let end = statement_end(&lines, start);
            let body = lines[start + 1..end.max(start + 2) - 1].to_vec();
            if !replace(&mut lines, start..end, &[]) && (body.is_empty() || !replace(&mut lines, start..end, &body)) {
                while simplifies
                    && simpler_lines(&lines[start])
                        .into_iter()
                        .any(|line| replace(&mut lines, start..start + 1, &[line]))
                {}
            }
        }
    }
    lines.join("\n") + "\n"
}

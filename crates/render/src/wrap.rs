//! Breaks long text into lines, for terminals and pictures alike.

use crate::harmless;

/// Breaks at spaces, and inside a word only when the word alone is too long.
pub(crate) fn wrap(text: &str, room: f64, width: fn(char) -> f64) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    let mut used = 0.0;
    for word in harmless(text).split_inclusive(' ') {
        let mut overflows = used + word.trim_end().chars().map(width).sum::<f64>() > room;
        for c in word.chars() {
            overflows |= c != ' ' && width(c) > 0.0 && used + width(c) > room;
            if std::mem::take(&mut overflows) && !line.is_empty() {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
                used = 0.0;
            }
            line.push(c);
            used += width(c);
        }
    }
    lines.extend(Some(line).filter(|line| !line.is_empty()));
    lines
}

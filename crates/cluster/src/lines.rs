//! Cutting a stream of bytes into lines.

/// Holds the start of a line until its end arrives.
#[derive(Debug, Default)]
pub(crate) struct Lines {
    buffer: Vec<u8>,
    /// How much of the buffer has been handed out.
    taken: usize,
}

impl Lines {
    /// The lines that `bytes` completes, each with its newline.
    pub(crate) fn push(&mut self, bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
        self.buffer.drain(..self.taken);
        self.taken = memchr::memrchr(b'\n', bytes).map_or(0, |last| self.buffer.len() + last + 1);
        self.buffer.extend_from_slice(bytes);
        self.buffer.get(..self.taken).unwrap_or_default().split_inclusive(|&byte| byte == b'\n')
    }

    /// What follows the last newline.
    pub(crate) fn rest(&self) -> &[u8] {
        self.buffer.get(self.taken..).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Lines;

    proptest! {
        #[test]
        fn lines_do_not_depend_on_where_the_stream_is_cut(chunks in prop::collection::vec("[ab\n]{0,6}", 0..12)) {
            let (mut lines, mut found) = (Lines::default(), Vec::new());
            for chunk in &chunks {
                found.extend(lines.push(chunk.as_bytes()).map(<[u8]>::to_vec));
            }
            found.extend(Some(lines.rest().to_vec()).filter(|rest| !rest.is_empty()));
            let whole = chunks.concat();
            prop_assert_eq!(found, whole.split_inclusive('\n').map(str::as_bytes).collect::<Vec<_>>());
        }
    }
}

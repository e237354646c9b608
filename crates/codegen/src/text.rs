//! Appends short pieces of text. Assembly and reasons are made of millions, and `write!` takes several times as long.

pub trait Append {
    fn put(&mut self, pieces: &[&str]);
    fn put_number(&mut self, number: impl Into<i64>);
}

impl Append for String {
    #[inline(always)]
    fn put(&mut self, pieces: &[&str]) {
        for piece in pieces {
            if !piece.is_empty() {
                self.push_str(piece);
            }
        }
    }

    #[inline]
    fn put_number(&mut self, number: impl Into<i64>) {
        let digit = |value: i64| char::from(b'0' + (value & 15) as u8);
        match number.into() {
            small @ 0..10 => self.push(digit(small)),
            small @ 10..100 => {
                self.push(digit(small / 10));
                self.push(digit(small % 10));
            }
            other => self.push_str(itoa::Buffer::new().format(other)),
        }
    }
}

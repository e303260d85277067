//! Random changes to a file, of the kinds that trip parsers.

/// Numbers at the edges of what a count can hold, and of the product's limits.
const EDGES: [u128; 16] = [
    0,
    1,
    2,
    255,
    256,
    257,
    1 << 16,
    1 << 20,
    1 << 24,
    1 << 26,
    1 << 28,
    1 << 31,
    1 << 32,
    1 << 44,
    1 << 63,
    1 << 64,
];

pub struct Mutator(pub u64);

impl Mutator {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn edge(&mut self) -> u128 {
        EDGES[self.below(EDGES.len())].wrapping_sub(self.below(2) as u128)
    }

    /// Some bytes of `file`: a few, a word, or a line.
    fn piece(&mut self, file: &[u8]) -> std::ops::Range<usize> {
        let at = self.below(file.len());
        let is_part: fn(&u8) -> bool = match self.below(3) {
            0 => return at..file.len().min(at + 1 + self.below(12)),
            1 => u8::is_ascii_alphanumeric,
            _ => |&byte| byte != b'\n',
        };
        let start = at - file[..at].iter().rev().take_while(|byte| is_part(byte)).count();
        start..at + file[at..].iter().take_while(|byte| is_part(byte)).count()
    }

    /// Makes a few changes. Some bring in pieces of `other`.
    pub fn change(&mut self, file: &mut Vec<u8>, other: &[u8]) {
        for _ in 0..1 + self.below(3) * self.below(2) {
            let (piece, at) = (self.piece(file), self.below(file.len()));
            let numbers = file[at..].iter().position(u8::is_ascii_digit).map(|skipped| at + skipped);
            let number =
                numbers.map(|at| at..at + file[at..].iter().take_while(|byte| byte.is_ascii_digit()).count());
            let (place, new) = match (self.below(10), number) {
                (0, _) => (piece, Vec::new()),
                (1, _) => (piece, other[self.piece(other)].to_vec()),
                (2, _) => (piece.clone(), file[piece].repeat([2, 2, 3, 70][self.below(4)])),
                (3, _) if self.below(4) == 0 => (at..file.len(), Vec::new()),
                (4, Some(number)) => (number, self.edge().to_string().into()),
                (5 | 6, Some(number)) => (number, self.below(12).to_string().into()),
                (7, _) => {
                    let (at, len) = (at & !3, [4, 8][self.below(2)]);
                    (at..file.len().min(at + len), self.edge().to_le_bytes()[..len].into())
                }
                (8, _) => (at..at, vec![self.below(256) as u8]),
                _ => (at..file.len().min(at + 1), vec![file.get(at).unwrap_or(&0) ^ 1 << self.below(8)]),
            };
            file.splice(place, new);
        }
    }
}

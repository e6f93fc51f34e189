//! Counts 4×4 Skittles with code written for that game alone: the baseline for `count --each red`.
//!
//! It reads a count and then one list of reds a line. `benches/solver.py` builds and runs it.

use std::io::{read_to_string, stdin};

struct Skittles {
    between: [[u64; 16]; 16],
    known: Vec<u64>,
}

impl Skittles {
    fn new() -> Self {
        let mut between = [[0; 16]; 16];
        let point = |cell: usize| ((cell % 4) as i32, (cell / 4) as i32);
        for (from, to, cell) in (0..4096).map(|n| (n >> 8, n >> 4 & 15, n & 15)) {
            let ((ax, ay), (bx, by), (x, y)) = (point(from), point(to), point(cell));
            let in_line = (ax - x) * (by - y) == (ay - y) * (bx - x);
            let inside = (ax - x) * (bx - x) + (ay - y) * (by - y) < 0;
            between[from][to] |= u64::from(in_line && inside) << cell;
        }
        Self { between, known: vec![0; 1 << 20] }
    }

    fn count(&mut self, at: usize, standing: u64) -> u64 {
        if standing == 0 {
            return 1;
        }
        let key = (standing as usize) << 4 | at;
        if self.known[key] == 0 {
            let between = self.between[at];
            let in_sight = members(standing).filter(|&cell| between[cell] & standing == 0);
            self.known[key] = in_sight.map(|cell| self.count(cell, standing ^ 1 << cell)).sum();
        }
        self.known[key]
    }
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

fn main() {
    let mut game = Skittles::new();
    let input = read_to_string(stdin()).expect("setups on standard input");
    let answer = |line: &str| {
        let cells = line.split_whitespace().map(|n| n.parse::<u32>().expect("a skittle") - 1);
        let red = cells.fold(0u64, |red, cell| red | 1 << cell);
        members(red).map(|cell| game.count(cell, 0xffff ^ red)).sum::<u64>().to_string()
    };
    println!("{}", input.lines().skip(1).map(answer).collect::<Vec<_>>().join(" "));
}

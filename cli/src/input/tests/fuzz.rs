//! Seeded mutation of sound files. `ONCHIP_FUZZ_SECONDS` and `ONCHIP_FUZZ_SEED` make a longer run.

use std::panic::catch_unwind;
use std::time::{Duration, Instant};

use fastrand::Rng;
use onchip::Kernel;

use super::{columns, npy, open};
use crate::array::{Array, with_type};
use crate::input::{Matrix, Options};

const TEXTS: [&str; 8] = [
    "Title 1\n\nx,y,note\n[m],[s],\n1.5,-2e3,\"a, \"\"b\"\"\nc\"\n3,nan,d # e\n",
    "sep=;\r\nx;y\r\n1.234,5;0,25\r\n;\r\n7;1\u{a0}000\r\n",
    "# x y\n 1.0D+03\t-inf\n\n 2 3\n",
    "value\n1\n2\n3\n",
    "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 3\n1 1 2.5\n3 1 -1\n3 2 4\n",
    "%%MatrixMarket matrix coordinate pattern general\n2 4 2\n1 4\n2 1\n",
    "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n",
    "%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n",
];
const FILE_WORDS: &str =
    ", ; \t \n \r \" # % . - e 0 9 ( ) { ' é \u{a0} \u{feff} nan 4294967296 18446744073709551615 True";

const KERNELS: [&str; 3] = [
    include_str!("../../../samples/reverse.wgsl"),
    include_str!("../../../samples/particles.wgsl"),
    include_str!("../../../samples/race.wgsl"),
];
const WGSL_WORDS: &str = "0 1 -1 0u 65536 4294967295u 2147483647 1e38 0.5 true bool f32 f64 f16 u32 i32 vec3f mat3x3f \
    atomic<u32> array<u32> array<f32,1073741824> array<bool,3> ptr<function,u32> workgroup private storage uniform \
    read_write override const let var loop{} return; break; workgroupBarrier(); @align(64) @size(4096) @id(1) * & / % << é";

/// Changes bytes, or for `by_word` whole names and numbers, which more often leaves a kernel valid.
fn mutate(rng: &mut Rng, seeds: &[Vec<u8>], words: &str, by_word: bool) -> Vec<u8> {
    let words: Vec<_> = words.split(' ').collect();
    let mut bytes = seeds[rng.usize(..seeds.len())].clone();
    let piece = |rng: &mut Rng, bytes: &[u8]| {
        let at = rng.usize(..=bytes.len());
        let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        if by_word {
            at - bytes[..at].iter().rev().take_while(is_word).count()
                ..at + bytes[at..].iter().take_while(is_word).count()
        } else {
            at..bytes.len().min(at + [0, 1, 1, 3, 20][rng.usize(..5)])
        }
    };
    for _ in 0..rng.usize(1..4) {
        let other = &seeds[rng.usize(..seeds.len())];
        let new = match rng.u8(..8) {
            0 => Vec::new(),
            1 => vec![rng.u8(..)],
            2..5 => other[piece(rng, other)].to_vec(),
            _ => words[rng.usize(..words.len())].as_bytes().to_vec(),
        };
        let old = piece(rng, &bytes);
        bytes.splice(old, new);
    }
    bytes
}

/// Tries mutants, of which `accepts` must take some, refuse some and panic on none.
fn fuzz(rounds: usize, mutant: impl Fn(&mut Rng) -> Vec<u8>, accepts: fn(&[u8], u64) -> bool) {
    let setting = |name| std::env::var(name).map_or(0, |value| value.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(setting("ONCHIP_FUZZ_SECONDS"));
    let mut rng = Rng::with_seed(setting("ONCHIP_FUZZ_SEED"));
    let (mut tried, mut accepted) = (0, 0);
    while tried < rounds || Instant::now() < end {
        let (bytes, choice) = (mutant(&mut rng), rng.u64(..));
        let Ok(taken) = catch_unwind(|| accepts(&bytes, choice)) else {
            panic!("choice {choice} fails on b\"{}\"", bytes.escape_ascii());
        };
        (tried, accepted) = (tried + 1, accepted + usize::from(taken));
    }
    println!("{accepted} of {tried} mutants accepted");
    assert!((tried / 50..tried).contains(&accepted), "{accepted} of {tried} mutants were accepted");
}

fn is_sound<T>(matrix: Matrix<T>) -> bool {
    match matrix {
        Matrix::Dense(Array { shape, values, .. }) => shape.iter().product::<usize>() == values.len(),
        Matrix::Sparse(sparse) => sparse
            .entries
            .iter()
            .all(|entry| (entry.0 as usize) < sparse.rows && (entry.1 as usize) < sparse.columns),
    }
}

#[test]
fn readers() {
    let mut seeds: Vec<Vec<u8>> = TEXTS.map(Vec::from).into();
    seeds.push(npy::file("<f4", "2, 3", &[1; 24]));
    seeds.push(npy::with_header(2, "{'descr': '>i8', 'fortran_order': True, 'shape': (2, 1, 2)}", &[0; 32]));
    seeds.push(format!("\u{feff}{}", TEXTS[1]).encode_utf16().flat_map(u16::to_le_bytes).collect());
    fuzz(
        20_000,
        |rng| mutate(rng, &seeds, FILE_WORDS, false),
        |bytes, choice| {
            let options = match choice % 8 {
                0 => columns("2,1"),
                1 => columns("y"),
                2 => Options { header: Some(choice as usize / 8 % 4), ..Options::default() },
                _ => Options::default(),
            };
            let read = open(bytes, choice % 3 > 0, options).and_then(
                |input| with_type!(input.dtype(), T => input.read_matrix::<T>(&mut Vec::new()).map(is_sound)),
            );
            match &read {
                Ok(sound) => assert!(sound),
                Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
            }
            read.is_ok()
        },
    );
}

#[test]
fn wgsl_front_end() {
    let seeds = KERNELS.map(Vec::from);
    fuzz(
        600,
        |rng| mutate(rng, &seeds, WGSL_WORDS, true),
        |bytes, _| {
            match Kernel::wgsl(String::from_utf8_lossy(bytes)).build() {
                Ok(kernel) => onchip::Planner::new(onchip::Limits::WEBGPU).plan_kernel(&kernel).is_ok(),
                Err(onchip::Error::Kernel { .. } | onchip::Error::Limit { .. }) => false,
                // This is how the library reports a panic of its compiler thread.
                Err(error) => panic!("{error}"),
            }
        },
    );
}

//! What is measured, at what size, and beside which libraries. The conformance suite runs the same workloads, small.

mod data;
pub mod jobs;
mod layouts;
pub mod problem;
mod sweep;

use problem::{Problem, Solver};

const CUB: &str = "CUB";
const CUBLAS: &str = "cuBLAS";
const CUSPARSE: &str = "cuSPARSE";
const CUPY: &str = "CuPy";
const TORCH: &str = "PyTorch";
const BY_HAND: &str = "CUDA C++";

/// Divides the sizes of a workload.
#[derive(Debug, Clone, Copy)]
pub struct Scale(pub usize);

impl Scale {
    /// What becomes of 2^`power` elements.
    pub fn len(self, power: u32) -> usize {
        self.of(1 << power)
    }

    fn of(self, len: usize) -> usize {
        (len / self.0).max(1)
    }

    /// What becomes of the side of a square.
    fn side(self, side: usize) -> usize {
        (side / self.0.isqrt()).max(4)
    }

    /// How many rows make 2^`power` elements.
    fn rows(self, power: u32, columns: usize) -> usize {
        (self.len(power) / columns).max(1)
    }
}

pub struct Workload {
    pub id: String,
    /// The libraries that also do it on the GPU. The first is the one that it is compared with.
    pub peers: &'static [&'static str],
    /// How many times faster than that library CUDA aims to be.
    pub target: Option<f64>,
    pub problem: Box<dyn Fn(Scale) -> Problem>,
    /// In a sweep over the size of scratch, that size. Such a workload is also run under each policy.
    pub scratch_bytes: Option<usize>,
    /// The same kernel in CUDA C++.
    pub native: Option<Solver>,
    /// Whether the CPU backend is timed too, beside NumPy and SciPy.
    pub on_cpu: bool,
}

impl Workload {
    fn new(
        id: impl Into<String>,
        peers: &'static [&'static str],
        problem: impl Fn(Scale) -> Problem + 'static,
    ) -> Self {
        let (id, problem) = (id.into(), Box::new(problem));
        Self { id, peers, target: None, problem, scratch_bytes: None, native: None, on_cpu: false }
    }
}

pub fn all() -> Vec<Workload> {
    let cg = Workload::new("cg", &[CUPY], |s| jobs::cg(s.side(4096)));
    let sweeps = [2048, 28_000, 32_768, 131_072].map(|columns| sweep_at("sweep", columns));
    headline()
        .chain([Workload { on_cpu: true, ..cg }])
        .chain(sweeps)
        .chain(sizes())
        .chain(other_layouts())
        .collect()
}

type Headline = (&'static str, &'static [&'static str], f64, fn(Scale) -> Problem);

#[rustfmt::skip]
const HEADLINE: [Headline; 33] = [
    ("sum",              &[CUB, TORCH, CUPY],    0.98, |s| jobs::sum(s.len(28))),
    ("sum-small",        &[CUB, TORCH, CUPY],    1.2,  |s| jobs::sum(s.len(20))),
    ("argmax",           &[CUB, TORCH],          0.98, |s| jobs::argmax(s.len(28))),
    ("dot",              &[CUBLAS, TORCH],       0.98, |s| jobs::dot(s.len(28))),
    ("rows-16",          &[CUBLAS, TORCH, CUB],  1.5,  |s| jobs::rows(s.len(24), 16)),
    ("rows-1k",          &[TORCH, CUBLAS, CUB],  0.98, |s| jobs::rows(s.len(18), 1024)),
    ("rows-4m",          &[TORCH, CUBLAS, CUB],  0.98, |s| jobs::rows(64, s.len(22))),
    ("residual-square",  &[CUBLAS, TORCH],       0.98, |s| jobs::residual(s.side(16_384), s.side(16_384))),
    ("residual-tall",    &[CUBLAS, TORCH],       1.5,  |s| jobs::residual(s.len(22), 64)),
    ("residual-wide",    &[CUBLAS, TORCH],       0.98, |s| jobs::residual(64, s.len(22))),
    ("interp-1k",        &[CUPY],                7.0,  |s| jobs::interp(s.len(28), 1000)),
    ("interp-56k",       &[CUPY],                12.0, |s| jobs::interp(s.len(28), 56_000)),
    ("interp-1m",        &[CUPY],                10.0, |s| jobs::interp(s.len(28), 1_000_000)),
    ("interp-uneven",    &[CUPY],                4.0,  |s| jobs::interp_uneven(s.len(28), 1000)),
    ("radial",           &[CUPY],                18.0, |s| jobs::radial(s.side(16_384))),
    ("transform",        &[TORCH, CUPY],         11.5, |s| jobs::transform(s.len(26))),
    ("deinterleave",     &[TORCH, CUBLAS],       1.8,  |s| jobs::deinterleave(s.len(26))),
    ("slots",            &[CUB],                 1.2,  |s| jobs::slots(s.len(22), s.len(20))),
    ("hist-256",         &[CUB, TORCH],          0.98, |s| jobs::histogram(s.len(28), 256, 0.0)),
    ("hist-4k",          &[TORCH, CUB],          2.7,  |s| jobs::histogram(s.len(28), 4096, 0.0)),
    ("hist-50k",         &[TORCH, CUB],          10.0, |s| jobs::histogram(s.len(28), 50_000, 0.0)),
    ("hist-400k",        &[TORCH, CUB],          2.0,  |s| jobs::histogram(s.len(28), 400_000, 0.0)),
    ("hist-4m",          &[TORCH],               0.98, |s| jobs::histogram(s.len(28), 4_000_000, 0.0)),
    ("hist-50k-peaked",  &[CUB, TORCH],          6.0,  |s| jobs::histogram(s.len(28), 50_000, 0.9)),
    ("hist-400k-peaked", &[CUB, TORCH],          2.5,  |s| jobs::histogram(s.len(28), 400_000, 0.9)),
    ("scan",             &[CUB],                 0.98, |s| jobs::scan(s.len(28))),
    ("cells-4k",         &[CUB],                 1.1,  |s| jobs::cells(s.len(24), 4096)),
    ("cells-1m",         &[CUB],                 1.0,  |s| jobs::cells(s.len(24), 1 << 20)),
    ("argsort-1k",       &[TORCH, CUB],          1.5,  |s| jobs::argsort(s.len(16), 1024)),
    ("argsort-8k",       &[CUB, TORCH],          1.5,  |s| jobs::argsort(s.len(13), 8192)),
    ("argsort-128k",     &[CUB, TORCH],          1.0,  |s| jobs::argsort(s.len(9), 131_072)),
    ("spmv-stencil",     &[CUSPARSE],            1.15, |s| jobs::spmv(data::laplacian(s.side(4096)))),
    ("spmv-skewed",      &[CUSPARSE],            1.0,  |s| jobs::spmv(data::scattered(&data::pareto_lengths(s.len(22))))),
];

/// The workloads that have a target.
pub fn headline() -> impl Iterator<Item = Workload> {
    let workload = |(id, peers, target, problem): Headline| Workload {
        target: Some(target),
        on_cpu: true,
        ..Workload::new(id, peers, problem)
    };
    HEADLINE.into_iter().map(workload)
}

fn sweep_at(name: &str, columns: usize) -> Workload {
    sweep_by(name, columns, if columns <= 4096 { 256 } else { 1024 })
}

fn sweep_by(name: &str, columns: usize, threads: usize) -> Workload {
    let problem = move |s: Scale| sweep::problem(s.rows(26, columns), columns, threads);
    Workload {
        // At most 1.15 times the time of the kernel by hand.
        target: Some(0.87),
        scratch_bytes: Some(8 * columns),
        native: Some(sweep::in_cuda),
        ..Workload::new(format!("{name}/{columns}"), &[BY_HAND], problem)
    }
}

fn seldom_used(columns: usize) -> Workload {
    let problem = move |s: Scale| sweep::windows(s.rows(26, columns), columns);
    Workload {
        scratch_bytes: Some(4 * columns),
        ..Workload::new(format!("sizes/seldom-used/{columns}"), &[], problem)
    }
}

/// Each operation over one of its sizes, with odd sizes and both sides of likely steps.
fn sizes() -> Vec<Workload> {
    const LENGTHS: &[usize] = &[1000, 65_537, 1_000_003, 4_194_305, 16_777_259, 67_108_879];
    const WIDTHS: &[usize] = &[
        3, 16, 17, 32, 33, 48, 49, 64, 65, 100, 256, 257, 1024, 1025, 4096, 4097, 8192, 8193, 16_384, 16_385,
        50_000, 1_000_003,
    ];
    const TABLES: &[usize] =
        &[2, 1000, 5000, 12_288, 12_289, 29_000, 30_000, 38_000, 39_000, 56_000, 60_000, 123_457, 1_000_000];
    const BINS: &[usize] =
        &[16, 255, 256, 1000, 5000, 12_289, 29_000, 56_000, 60_000, 123_457, 250_000, 400_000, 1_000_000];
    // Both sides of where bins take a second slice of 48 KiB, and of 227 KiB.
    const SLICINGS: &[usize] = &[88_000, 92_000, 440_000, 460_000];
    const COLUMNS: &[usize] = &[
        512, 2048, 6000, 6200, 14_000, 28_000, 30_000, 32_768, 48_000, 58_000, 59_000, 66_000, 67_000,
        80_000, 131_072,
    ];
    // Both sides of where a row is first cut into parts, and into more of them.
    const LONG: &[usize] = &[1 << 24, 28_000_000, 29_000_000, 1 << 26, 110_000_000, 120_000_000];
    type Sweep = (&'static str, &'static [usize], fn(Scale, usize) -> Problem);
    let sweeps: [Sweep; 22] = [
        ("sum", LENGTHS, |s, len| jobs::sum(s.of(len))),
        ("argmax", LENGTHS, |s, len| jobs::argmax(s.of(len))),
        ("dot", LENGTHS, |s, len| jobs::dot(s.of(len))),
        ("scan", LENGTHS, |s, len| jobs::scan(s.of(len))),
        ("float-scan", LENGTHS, |s, len| jobs::float_scan(s.of(len))),
        ("transform", LENGTHS, |s, len| jobs::transform(s.of(len / 3))),
        ("deinterleave", LENGTHS, |s, len| jobs::deinterleave(s.of(len / 3))),
        ("radial", &[500, 2047, 2048, 8191], |s, side| jobs::radial(s.side(side))),
        ("rows", WIDTHS, |s, columns| jobs::rows(s.rows(26, columns), columns)),
        ("residual", WIDTHS, |s, columns| jobs::residual(s.rows(26, columns), columns)),
        ("transposed", WIDTHS, |s, columns| jobs::transposed(s.rows(26, columns), columns)),
        ("argsort", WIDTHS, |s, columns| jobs::argsort(s.rows(24, columns), columns)),
        ("interp", TABLES, |s, knots| jobs::interp(s.len(26), knots)),
        ("interp-uneven", TABLES, |s, knots| jobs::interp_uneven(s.len(26), knots)),
        ("interp-log", &[1000, 29_000, 30_000, 58_000, 59_000, 1_000_000], |s, knots| {
            jobs::interp_log(s.len(26), knots)
        }),
        ("crowded-bins", &[2, 100, 5000], |s, crowded| jobs::crowded_histogram(s.len(26), 400_000, crowded)),
        ("cells", BINS, |s, cells| jobs::cells(s.len(22), cells)),
        ("slots", BINS, |s, cells| jobs::slots(s.len(20), cells)),
        ("long-argsort", LONG, |s, len| jobs::argsort(1, s.of(len))),
        ("long-cells", LONG, |s, len| jobs::cells(s.of(len), 4096)),
        ("long-slots", &[13_000_000, 14_000_000, 1 << 26], |s, len| jobs::slots(s.of(len), s.len(20))),
        ("spmv", &[1, 3, 16, 17, 100, 1025], |s, len| {
            jobs::spmv(data::scattered(&vec![len as u32; s.rows(24, len)]))
        }),
    ];
    let plain = sweeps.into_iter().flat_map(|(name, sizes, problem)| {
        sizes
            .iter()
            .map(move |&size| Workload::new(format!("sizes/{name}/{size}"), &[], move |s| problem(s, size)))
    });
    let histogram = |&bins: &usize| Workload {
        scratch_bytes: Some(4 * bins),
        ..Workload::new(format!("sizes/hist/{bins}"), &[TORCH, CUB], move |s| {
            jobs::histogram(s.len(26), bins, 0.0)
        })
    };
    plain
        .chain([BINS, SLICINGS].concat().iter().map(histogram))
        .chain(COLUMNS.iter().map(|&columns| sweep_at("sizes/sweep", columns)))
        .chain([2048, 6000, 14_000, 28_000].map(|columns| sweep_by("sizes/few-threads", columns, 64)))
        .chain([58_000, 59_000, 66_000, 67_000].map(|columns| sweep_by("sizes/half-threads", columns, 512)))
        .chain([58_000, 59_000].map(|columns| sweep_by("sizes/quarter-threads", columns, 256)))
        .chain([4, 12, 28, 96].map(|windows| seldom_used(windows * sweep::WINDOW)))
        .collect()
}

/// Some operations in `f64`, and on arrays that start at an odd element.
fn other_layouts() -> impl Iterator<Item = Workload> {
    type Job = (&'static str, fn(Scale) -> Problem);
    let jobs: [Job; 7] = [
        ("sum", |s| jobs::rows(1, s.len(26))),
        ("rows-100", |s| jobs::rows(s.rows(26, 100), 100)),
        ("residual", |s| jobs::residual(s.side(8192), s.side(8192))),
        ("interp", |s| jobs::interp(s.len(26), 1000)),
        ("transform", |s| jobs::transform(s.len(24))),
        ("hist-5000", |s| jobs::histogram(s.len(26), 5000, 0.0)),
        ("argsort-1k", |s| jobs::argsort(s.len(14), 1024)),
    ];
    jobs.into_iter().flat_map(|(name, problem)| {
        [
            Workload::new(format!("sizes/f64/{name}"), &[], move |s| layouts::restated::<f64, 0>(problem(s))),
            Workload::new(format!("sizes/unaligned/{name}"), &[], move |s| {
                layouts::restated::<f32, 1>(problem(s))
            }),
        ]
    })
}

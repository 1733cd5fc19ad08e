//! Times each workload through the public API, beside its peers and a device copy, and checks every output.

mod latency;
mod peer;
mod report;
mod timing;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use onchip::{BackendKind, Device, Policy};
use onchip_tests::rig::Outcome;

use crate::peer::Peers;
use crate::report::Row;
use onchip_tests::workloads::problem::{Problem, Solver};
use onchip_tests::workloads::{self, Scale, Workload, jobs};

/// The CPU runs each workload at this fraction of its size.
const CPU_SCALE: usize = 16;
const CPU_PEER: &str = "NumPy";

/// Times onchip beside its peers. Prints a JSON line for each result, then a table.
#[derive(Parser)]
struct Options {
    /// Run the workloads whose ids start with one of these. With none, all but the size sweeps, `sizes`.
    filters: Vec<String>,
    /// The backends to time, each of which must be there. The default is every GPU, and the CPU.
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    backend: Vec<BackendKind>,
    /// Divide the size of each workload by this.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    scale: u32,
    /// Run the portable WGSL bodies on CUDA, in place of its tuned kernels.
    #[arg(long)]
    portable: bool,
    /// Time onchip alone.
    #[arg(long)]
    no_peers: bool,
    /// The folder of the peers' sources.
    #[arg(long, value_name = "FOLDER", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/peers"))]
    peers: PathBuf,
    /// List the workloads.
    #[arg(long)]
    list: bool,
}

impl Options {
    fn selects(&self, id: &str) -> bool {
        match &self.filters[..] {
            [] => self.list || !id.starts_with("sizes"),
            filters => filters.iter().any(|filter| id.starts_with(filter)),
        }
    }

    fn open_devices(&self) -> onchip::Result<Vec<Device>> {
        let open = |&backend: &BackendKind| {
            let device = Device::open(backend, 0)?;
            Ok(if self.portable && backend == BackendKind::Cuda {
                device.with_portable_kernels()
            } else {
                device
            })
        };
        if !self.backend.is_empty() {
            return self.backend.iter().map(open).collect();
        }
        let present = BackendKind::ALL
            .iter()
            .map(open)
            .filter_map(|device| device.inspect_err(|error| eprintln!("{error}")).ok());
        Ok(present.filter(|device| device.info().is_gpu || is_cpu(device)).collect())
    }
}

fn is_cpu(device: &Device) -> bool {
    device.info().backend == BackendKind::Cpu
}

/// Devices that run the same problems, beside the same peers.
struct Side {
    devices: Vec<Device>,
    scale: Scale,
    /// The fastest copy among the devices, counting bytes read and bytes written.
    bytes_per_us: f64,
}

impl Side {
    fn new(devices: Vec<Device>, scale: Scale) -> Outcome<Self> {
        let mut bytes_per_us = 0.0f64;
        if !devices.is_empty() {
            let problem = jobs::copy(scale.len(28));
            let expected = problem.expected()?;
            for device in &devices {
                let rate = problem.bytes() as f64 / measure(&problem, problem.solve, device, &expected)?.0;
                eprintln!("{} copies {:.1} GB/s", device.info(), rate / 1e3);
                bytes_per_us = bytes_per_us.max(rate);
            }
        }
        Ok(Self { devices, scale, bytes_per_us })
    }

    fn run(&self, workload: &Workload, libraries: &[&'static str], peers: &mut Peers) -> Outcome<Vec<Row>> {
        let problem = (workload.problem)(self.scale);
        let expected = problem.expected()?;
        let peers = peers.measure(libraries, &problem, &expected)?;
        let mut rows = Vec::new();
        for device in &self.devices {
            let backend = device.info().backend;
            let native = workload.native.filter(|_| backend == BackendKind::Cuda);
            let solvers = [("", problem.solve)].into_iter().chain(native.map(|solve| ("/native", solve)));
            let policies = [("", Policy::Auto), ("/on-chip", Policy::OnChip), ("/global", Policy::Global)];
            let policies = &policies[..if workload.scratch_bytes.is_some() { 3 } else { 1 }];
            for (language, solve) in solvers {
                for &(forced, policy) in policies {
                    let result = measure(&problem, solve, &device.with_policy(policy), &expected);
                    let refusal = result.as_ref().err().and_then(|error| error.downcast_ref());
                    if policy == Policy::OnChip && matches!(refusal, Some(onchip::Error::DoesNotFit { .. })) {
                        continue;
                    }
                    let us = result.as_ref().map(|&(us, _)| us).map_err(ToString::to_string);
                    rows.push(Row {
                        scale: self.scale.0,
                        floor_us: Some(problem.bytes() as f64 / self.bytes_per_us),
                        peer: libraries.first().copied(),
                        target: workload
                            .target
                            .filter(|_| backend == BackendKind::Cuda && policy == Policy::Auto),
                        peers: peers.clone(),
                        workspace_bytes: result.ok().filter(|_| !is_cpu(device)).map(|(_, bytes)| bytes),
                        scratch_bytes: workload.scratch_bytes,
                        ..Row::new(format!("{}{language}{forced}", workload.id), device.info(), us)
                    });
                }
            }
        }
        Ok(rows)
    }
}

/// The microseconds and the bytes of workspace that a call takes, if its output is right.
fn measure(problem: &Problem, solve: Solver, device: &Device, expected: &[u32]) -> Outcome<(f64, u64)> {
    let mut measured = (0.0, 0);
    let found = solve(problem, device, &mut |call| {
        device.trim();
        measured = (timing::device_time(device, call)?, device.stats().pooled_bytes);
        Ok(())
    })?;
    problem.check.ours(&found, expected)?;
    Ok(measured)
}

/// Returns whether every output of ours was right.
fn run(options: &Options) -> Outcome<bool> {
    let workloads: Vec<_> =
        workloads::all().into_iter().filter(|workload| options.selects(&workload.id)).collect();
    let latencies: Vec<_> = latency::ALL.iter().filter(|(id, _)| options.selects(id)).collect();
    let ids: Vec<_> =
        workloads.iter().map(|workload| &*workload.id).chain(latencies.iter().map(|(id, _)| *id)).collect();
    if ids.is_empty() {
        return Err(format!("no workload starts with {:?}; --list shows them", options.filters).into());
    }
    if options.list {
        println!("{}", ids.join("\n"));
        return Ok(true);
    }

    let (cpus, gpus): (Vec<_>, Vec<_>) = options.open_devices()?.into_iter().partition(is_cpu);
    let scale = options.scale as usize;
    let (gpu, cpu) = (Side::new(gpus, Scale(scale))?, Side::new(cpus, Scale(scale * CPU_SCALE))?);
    let on_gpu = workloads.iter().map(|workload| (&gpu, workload, workload.peers));
    let on_cpu =
        workloads.iter().filter(|workload| workload.on_cpu).map(|workload| (&cpu, workload, &[CPU_PEER][..]));
    let runs: Vec<_> = on_gpu.chain(on_cpu).filter(|(side, ..)| !side.devices.is_empty()).collect();
    let libraries: BTreeSet<_> =
        runs.iter().flat_map(|(.., libraries)| *libraries).filter(|_| !options.no_peers).collect();
    let mut peers = Peers::start(&options.peers, libraries.into_iter().copied().collect());

    let mut rows = Vec::new();
    let mut record = |id: &str, device: &Device, measured: Outcome<Vec<Row>>| {
        for row in measured.unwrap_or_else(|error| vec![Row::new(id, device.info(), Err(error.to_string()))])
        {
            println!("{}", row.json());
            rows.push(row);
        }
    };
    for &&(id, latency) in &latencies {
        gpu.devices.iter().for_each(|device| record(id, device, latency(device)));
    }
    for (side, workload, libraries) in runs {
        record(&workload.id, &side.devices[0], side.run(workload, libraries, &mut peers));
    }
    print!("\n{}", report::table(&rows));
    Ok(rows.iter().all(|row| row.us.is_ok()))
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

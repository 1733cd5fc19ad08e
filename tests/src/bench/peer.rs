//! Other libraries, each in a process of its own. `tests/peers/README.md` describes what is said to them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use onchip_tests::rig::Outcome;
use rayon::prelude::*;

use onchip_tests::workloads::problem::{Problem, Words};

/// Starting includes a build by nvcc.
const START_LIMIT: Duration = Duration::from_secs(300);
const JOB_LIMIT: Duration = Duration::from_secs(90);

/// One method of one library, whose output was right.
#[derive(Debug, Clone)]
pub struct PeerTime {
    pub library: &'static str,
    pub method: String,
    pub us: f64,
}

struct Process {
    child: Child,
    lines: Receiver<String>,
}

impl Process {
    fn start(folder: &Path, library: &str) -> Outcome<Self> {
        let mut command = Command::new("bash");
        command.arg(folder.join("run")).arg(library).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or("it has no output")?);
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut process = Self { child, lines };
        process.replies(START_LIMIT, &mut Vec::new())?;
        Ok(process)
    }

    /// Collects lines up to `done`.
    fn replies(&mut self, limit: Duration, replies: &mut Vec<String>) -> Outcome {
        loop {
            match self.lines.recv_timeout(limit) {
                Ok(line) if line == "done" => return Ok(()),
                Ok(line) => replies.push(line),
                Err(RecvTimeoutError::Timeout) => return Err(format!("no answer in {limit:?}").into()),
                Err(RecvTimeoutError::Disconnected) => return Err(self.child.wait()?.to_string().into()),
            }
        }
    }

    fn ask(&mut self, request: &str, replies: &mut Vec<String>) -> Outcome {
        writeln!(self.child.stdin.as_mut().ok_or("it has no input")?, "{request}")?;
        self.replies(JOB_LIMIT, replies)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The peers that could be started.
pub struct Peers {
    folder: PathBuf,
    running: BTreeMap<&'static str, Process>,
}

impl Peers {
    /// Starts the libraries together, and waits for all, so that no build disturbs a measurement.
    pub fn start(folder: &Path, libraries: Vec<&'static str>) -> Self {
        let start = |library| {
            let process = Process::start(folder, library);
            Some((library, process.inspect_err(|error| eprintln!("{library} did not start: {error}")).ok()?))
        };
        let running = libraries.into_par_iter().with_max_len(1).filter_map(start).collect();
        Self { folder: folder.into(), running }
    }

    /// Times every method that the libraries have for a problem, fastest first. What fails is told and left out.
    pub fn measure(
        &mut self,
        libraries: &[&'static str],
        problem: &Problem,
        expected: &[u32],
    ) -> Outcome<Vec<PeerTime>> {
        let mut times = Vec::new();
        if !libraries.iter().any(|library| self.running.contains_key(library)) {
            return Ok(times);
        }
        let files = tempfile::tempdir()?;
        let write =
            |(name, words): &(&str, Words)| fs::write(files.path().join(name), bytemuck::cast_slice(words));
        problem.inputs.par_iter().try_for_each(write)?;
        let numbers: String =
            problem.numbers.iter().map(|(name, number)| format!("{name} {number} ")).collect();
        let request = format!("{}\t{}\t{numbers}", problem.job, files.path().display());

        for &library in libraries {
            for reply in self.ask(library, &request) {
                let ["time", method, us, file] = reply.split('\t').collect::<Vec<_>>()[..] else { continue };
                let checked = || -> Outcome<f64> {
                    problem.check.peer(&take_words(&files.path().join(file))?, expected)?;
                    Ok(us.parse()?)
                };
                match checked() {
                    Ok(us) => times.push(PeerTime { library, method: method.into(), us }),
                    Err(error) => eprintln!("{library} {method} took {us} us, and is left out: {error}"),
                }
            }
        }
        times.sort_by(|a, b| a.us.total_cmp(&b.us));
        Ok(times)
    }

    /// What a library answers. One that fails is started again for the next job.
    fn ask(&mut self, library: &'static str, request: &str) -> Vec<String> {
        let mut replies = Vec::new();
        if let Some(Err(error)) =
            self.running.get_mut(library).map(|process| process.ask(request, &mut replies))
        {
            eprintln!("{library} failed: {error}");
            self.running.remove(library);
            self.running.append(&mut Self::start(&self.folder, vec![library]).running);
        }
        replies
    }
}

/// Reads a file and deletes it.
fn take_words(path: &Path) -> Outcome<Words> {
    let mut file = File::open(path)?;
    let mut words = vec![0; file.metadata()?.len() as usize / 4];
    file.read_exact(bytemuck::cast_slice_mut(&mut words))?;
    fs::remove_file(path)?;
    Ok(words)
}

//! A device and its queue, made to give errors where wgpu would panic or stay silent.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};

use onchip_core::{BackendKind, Error, Result};
use parking_lot::Mutex;
use wgpu::{CommandEncoder, ErrorFilter};

use crate::command::{self, Command};

/// The host memory that unfinished submissions may hold. Past it, the next one waits for them.
const BACKLOG_BYTES: u64 = 256 << 20;
/// What a command counts for beside its staged data, which allows 2,048 in flight.
const COMMANDS_BYTES: u64 = 128 << 10;
/// The most commands that wait for one submission.
const MOST_HELD: usize = 32;

pub(crate) fn driver(reason: impl Into<String>) -> Error {
    Error::driver(BackendKind::Wgpu, reason)
}

pub(crate) struct Queue {
    pub device: wgpu::Device,
    pub raw: wgpu::Queue,
    pub limits: wgpu::Limits,
    /// The layer below `device`, which tells of a loss without a callback and without a panic.
    core: Arc<wgpu::wgc::device::Device>,
    /// Why the device was lost, as first seen.
    loss: OnceLock<String>,
    backlog: Arc<AtomicU64>,
    /// The device idles for some 20 µs between two submissions, so a call's commands wait here for one. Each
    /// thread has its own, so that a failure is told to the call that it loses.
    held: Mutex<HashMap<ThreadId, Vec<Command>>>,
}

impl Queue {
    pub fn new(device: wgpu::Device, raw: wgpu::Queue) -> Result<Self> {
        let core = device.as_core().ok_or_else(|| driver("the device is not one of wgpu's native ones"))?;
        Ok(Self {
            limits: device.limits(),
            device,
            raw,
            core,
            loss: OnceLock::new(),
            backlog: Arc::default(),
            held: Mutex::default(),
        })
    }

    fn lost(&self, reason: impl FnOnce() -> String) -> Error {
        Error::device_lost(BackendKind::Wgpu, self.loss.get_or_init(reason))
    }

    fn check_alive(&self) -> Result<()> {
        if self.core.is_valid() && self.loss.get().is_none() {
            return Ok(());
        }
        Err(self.lost(|| "it was destroyed, or its driver was reset".into()))
    }

    /// Runs calls on wgpu. `bytes` is what they allocate, for the message if that fails.
    ///
    /// A loss is reported before wgpu's errors, and those before the error of `work`, which they cause.
    pub fn guard<R>(&self, bytes: u64, work: impl FnOnce() -> Result<R>) -> Result<R> {
        self.check_alive()?;
        let scopes = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory]
            .map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let mut first = None;
        for scope in scopes.into_iter().rev() {
            first = first.or(pollster::block_on(scope.pop()));
        }
        self.check_alive()?;
        match first {
            None => result,
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Error::out_of_memory(bytes)),
            Some(error) => Err(driver(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))),
        }
    }

    /// Keeps a command for a later submission.
    pub fn hold(&self, command: Command) -> Result<()> {
        self.check_alive()?;
        let mut held = self.held.lock();
        let own = held.entry(thread::current().id()).or_default();
        own.push(command);
        let full = own.len() >= MOST_HELD;
        drop(held);
        if full { self.flush() } else { Ok(()) }
    }

    /// Submits the commands that this thread holds.
    pub fn flush(&self) -> Result<()> {
        let own = self.held.lock().remove(&thread::current().id());
        own.map_or(Ok(()), |own| self.send(0, own.len(), |encoder| command::encode(&own, encoder)))
    }

    /// Submits what `record` encodes, after the `staged` bytes that it writes through the queue.
    pub fn submit(&self, staged: u64, record: impl FnOnce(&mut CommandEncoder)) -> Result<()> {
        // Such writes land before the whole of the next submission.
        self.flush()?;
        self.send(staged, 1, record)
    }

    fn send(&self, staged: u64, commands: usize, record: impl FnOnce(&mut CommandEncoder)) -> Result<()> {
        if self.backlog.load(Ordering::Relaxed) > BACKLOG_BYTES {
            self.wait_for_submitted()?;
        }
        self.guard(staged, || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            let (backlog, bytes) = (self.backlog.clone(), staged + commands as u64 * COMMANDS_BYTES);
            self.raw.submit([encoder.finish()]);
            backlog.fetch_add(bytes, Ordering::Relaxed);
            self.raw.on_submitted_work_done(move || _ = backlog.fetch_sub(bytes, Ordering::Relaxed));
            Ok(())
        })
    }

    /// Waits for all commands, and frees what it held.
    pub fn wait(&self) -> Result<()> {
        self.flush()?;
        self.wait_for_submitted()
    }

    fn wait_for_submitted(&self) -> Result<()> {
        self.check_alive()?;
        let waited = self.core.poll(wgpu::wgt::PollType::wait_indefinitely());
        waited.map_err(|error| self.lost(|| error.to_string()))?;
        self.check_alive()
    }
}

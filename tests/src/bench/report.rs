//! Results, as JSON lines and as a table.

use onchip::DeviceInfo;
use serde_json::{Value, json};

use crate::peer::PeerTime;

/// One workload on one backend.
#[derive(Debug, Clone)]
pub struct Row {
    pub workload: String,
    pub device: DeviceInfo,
    /// What the workload's size was divided by.
    pub scale: usize,
    /// The time, or why there is none.
    pub us: Result<f64, String>,
    pub floor_us: Option<f64>,
    /// The library that the workload is compared with.
    pub peer: Option<&'static str>,
    /// How many times faster than that library it aims to be.
    pub target: Option<f64>,
    /// Every peer's time, fastest first.
    pub peers: Vec<PeerTime>,
    pub workspace_bytes: Option<u64>,
    /// The scratch that a group asks for, in the sweeps over its size.
    pub scratch_bytes: Option<usize>,
}

impl Row {
    pub fn new(workload: impl Into<String>, device: &DeviceInfo, us: Result<f64, String>) -> Self {
        let (floor_us, peer, target, workspace_bytes, scratch_bytes) = Default::default();
        let (workload, device, peers) = (workload.into(), device.clone(), Vec::new());
        Self { workload, device, scale: 1, us, floor_us, peer, target, peers, workspace_bytes, scratch_bytes }
    }

    /// With `peer` as its only peer.
    pub fn beside(self, peer: PeerTime) -> Self {
        Self { peer: Some(peer.library), peers: vec![peer], ..self }
    }

    fn peer_us(&self) -> Option<f64> {
        self.peers.iter().find(|time| Some(time.library) == self.peer).map(|time| time.us)
    }

    pub fn json(&self) -> Value {
        let peer = |time: &PeerTime| json!({ "peer": time.library, "method": time.method, "us": time.us });
        json!({
            "workload": self.workload,
            "backend": self.device.backend.name(),
            "device": self.device.name,
            "scale": self.scale,
            "us": self.us.as_ref().ok(),
            "error": self.us.as_ref().err(),
            "floor_us": self.floor_us,
            "peer": self.peer,
            "peer_us": self.peer_us(),
            "target": self.target,
            "peers": self.peers.iter().map(peer).collect::<Vec<_>>(),
            "workspace_bytes": self.workspace_bytes,
            "scratch_bytes": self.scratch_bytes,
            "on_chip_limit": self.device.limits.on_chip_bytes,
        })
    }

    fn cells(&self) -> [String; 10] {
        let show =
            |number: Option<f64>, digits: usize| number.map(|x| format!("{x:.digits$}")).unwrap_or_default();
        let us = self.us.as_ref().ok();
        let speedup = self.peer_us().zip(us).map(|(peer, us)| peer / us);
        let missed = self.target.filter(|&target| speedup.is_some_and(|speedup| speedup < target));
        let faster = self.peers.first().filter(|time| Some(time.library) != self.peer);
        let notes = [
            self.us.clone().err(),
            (self.scale > 1).then(|| format!("1/{} size", self.scale)),
            missed.map(|target| format!("aim {target}")),
            faster.map(|time| format!("{} {:.1}", time.library, time.us)),
        ];
        [
            self.workload.clone(),
            self.device.backend.to_string(),
            show(us.copied(), 1),
            show(self.floor_us, 1),
            show(us.zip(self.floor_us).map(|(us, floor)| us / floor), 2),
            self.peer.unwrap_or_default().into(),
            show(self.peer_us(), 1),
            show(speedup, 2),
            show(self.workspace_bytes.map(|bytes| bytes as f64 / f64::from(1 << 20)), 1),
            notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ]
    }
}

/// A Markdown table, aligned for a terminal.
pub fn table(rows: &[Row]) -> String {
    const HEADINGS: [&str; 10] =
        ["workload", "backend", "us", "floor", "/ floor", "peer", "peer us", "speedup", "work MiB", "notes"];
    const TEXT_COLUMNS: [usize; 4] = [0, 1, 5, 9];
    let mut lines = vec![HEADINGS.map(String::from), HEADINGS.map(|_| "---".into())];
    lines.extend(rows.iter().map(Row::cells));
    let width = |column: usize| lines.iter().map(|line| line[column].len()).max().filter(|_| column < 9);
    let pad =
        |(column, cell): (usize, &String)| match (width(column).unwrap_or(0), TEXT_COLUMNS.contains(&column))
        {
            (width, true) => format!("| {cell:<width$} "),
            (width, false) => format!("| {cell:>width$} "),
        };
    lines.iter().map(|line| line.iter().enumerate().map(pad).collect::<String>() + "|\n").collect()
}

//! `onchip devices`

use onchip::{Device, DeviceInfo};
use serde_json::{Value, json};

use crate::context::Context;
use crate::error::Result;

#[derive(Debug, clap::Args)]
pub struct Devices {
    /// Print a JSON list of the devices
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub fn run(self, context: &mut Context) -> Result<()> {
        let (mut lines, mut objects) = (Vec::new(), Vec::new());
        for backend in context.backends().collect::<Vec<_>>() {
            match Device::list(backend) {
                Ok(devices) => {
                    lines.extend(devices.iter().map(describe));
                    objects.extend(devices.iter().map(to_json));
                }
                Err(error) if self.json => context.notes.push(error.to_string()),
                Err(onchip::Error::Unavailable { reason, .. }) => {
                    lines.push(format!("{backend}: none: {reason}"))
                }
                Err(error) => lines.push(format!("{backend}: none: {error}")),
            }
        }
        if self.json {
            context.print(format_args!("{:#}", Value::from(objects)))
        } else {
            context.print(lines.join("\n"))
        }
    }
}

fn describe(info: &DeviceInfo) -> String {
    let DeviceInfo { backend, index, name, limits, .. } = info;
    let mut on_chip = format!("{} bytes on chip", limits.on_chip_bytes);
    if limits.on_chip_default_bytes < limits.on_chip_bytes {
        on_chip += &format!(" ({} without opting in)", limits.on_chip_default_bytes);
    }
    format!(
        "{backend} {index}: {name}{}\n    {on_chip}; threads per group: {}; multiprocessors: {}; f64: {}",
        if info.is_gpu { "" } else { " (not a GPU)" },
        limits.threads_per_group,
        limits.multiprocessors,
        if limits.f64 { "yes" } else { "no" },
    )
}

fn to_json(info: &DeviceInfo) -> Value {
    json!({
        "backend": info.backend.name(),
        "index": info.index,
        "name": info.name,
        "is_gpu": info.is_gpu,
        "on_chip_bytes": info.limits.on_chip_bytes,
        "on_chip_default_bytes": info.limits.on_chip_default_bytes,
        "threads_per_group": info.limits.threads_per_group,
        "multiprocessors": info.limits.multiprocessors,
        "f64": info.limits.f64,
    })
}

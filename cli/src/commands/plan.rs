//! `onchip plan`

use std::path::PathBuf;

use onchip::{BackendKind, Limits, Planner, Scratch};
use serde_json::{Value, json};

use super::kernel::Choices;
use crate::args::{one_of, parse};
use crate::context::Context;
use crate::error::Result;

const MODELS: [(&str, Limits); 5] = [
    ("h100", Limits::H100),
    ("a100", Limits::A100),
    ("rtx-4090", Limits::RTX_4090),
    ("t4", Limits::T4),
    ("webgpu", Limits::WEBGPU),
];

/// The device that a plan is made for.
#[derive(Debug, clap::Args)]
pub struct Hardware {
    /// Plan for this hardware instead of a device of this machine
    #[arg(long = "for", value_name = "MODEL", value_parser = one_of(MODELS.map(|model| (model.0, model))))]
    model: Option<(&'static str, Limits)>,
}

impl Hardware {
    /// `backend` is the one that will run the plan, if that is known.
    pub fn planner(&self, backend: Option<BackendKind>, context: &mut Context) -> Result<Planner> {
        let Some((name, limits)) = self.model else {
            let device = context.device()?;
            context.explain(format_args!("device: {}", device.info()));
            let planner = device.planner();
            if let Some(backend) = backend.filter(|&backend| backend != device.info().backend) {
                context.notes.push(format!(
                    "planned for {}, with {} bytes on-chip, and not for a device of {backend}; name the hardware with `--for {}`, or give `--backend {backend}`",
                    device.info(),
                    planner.on_chip_limit(),
                    MODELS.map(|model| model.0).join("|"),
                ));
            }
            return Ok(planner);
        };
        context.explain(format_args!("device: the limits of {name}"));
        let planner = Planner::new(limits).with_policy(context.flags.scratch);
        Ok(context.flags.on_chip_limit.into_iter().fold(planner, Planner::with_on_chip_limit))
    }
}

#[derive(Debug, clap::Args)]
pub struct Plan {
    /// A WGSL kernel, whose var<workgroup> variables are placed
    #[arg(value_name = "KERNEL.wgsl", required_unless_present = "array")]
    kernel: Option<PathBuf>,
    /// An array, such as tile:f32:1024 or tile:float3:32x33; a further :on-chip or :global pins it
    #[arg(long, value_name = "NAME:TYPE:LEN", num_args = 1.., value_parser = parse::scratch)]
    #[arg(conflicts_with_all = ["kernel", "entry", "set"])]
    array: Vec<Scratch>,
    /// The threads per group that use the arrays
    #[arg(long, value_name = "N", conflicts_with = "kernel", value_parser = clap::value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    hardware: Hardware,
    /// Print the plan as JSON
    #[arg(long)]
    json: bool,
}

impl Plan {
    pub fn run(self, context: &mut Context) -> Result<()> {
        let kernel = self.kernel.map(|path| self.choices.build(&path, context)).transpose()?;
        let planner = self.hardware.planner(None, context)?;
        let plan = match kernel {
            Some(kernel) => planner.plan_kernel(&kernel)?,
            None => self.threads.into_iter().fold(planner, Planner::with_threads).plan(&self.array)?,
        };
        if self.json {
            context.print(format_args!("{:#}", to_json(&plan, planner)))
        } else {
            context.print(plan)
        }
    }
}

fn to_json(plan: &onchip::Plan, planner: Planner) -> Value {
    let arrays = plan.arrays().iter().map(|array| {
        json!({
            "name": array.name(),
            "space": array.space().to_string(),
            "offset": array.offset(),
            "bytes": array.bytes(),
            "head_bytes": array.head_bytes(),
            "reason": array.reason().to_string(),
        })
    });
    json!({
        "arrays": arrays.collect::<Value>(),
        "on_chip_bytes": plan.on_chip_bytes(),
        "on_chip_limit": planner.on_chip_limit(),
        "global_bytes_per_group": plan.global_bytes_per_group(),
        "resident_groups": plan.resident_groups(),
        "groups_per_wave": plan.groups_per_wave(),
    })
}

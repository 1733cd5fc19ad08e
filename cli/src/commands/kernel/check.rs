//! `onchip check`

use onchip::BackendKind;
use onchip::check::{Checker, Finding, Severity};
use serde_json::{Value, json};

use super::arguments::Arguments;
use crate::commands::Outcome;
use crate::context::Context;
use crate::error::{Result, count, fail};

#[derive(Debug, clap::Args)]
pub struct Check {
    #[command(flatten)]
    arguments: Arguments,
    /// The most turns that one loop may take, with all that it contains
    #[arg(long, value_name = "N", default_value_t = Checker::DEFAULT_STEP_LIMIT)]
    step_limit: u64,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, context: &mut Context) -> Result<Outcome> {
        let Self { arguments, step_limit, json } = self;
        if let Some(backend) = context.flags.backend.0.filter(|&backend| backend != BackendKind::Cpu) {
            fail!("the checker runs on the CPU, not on `--backend {backend}`");
        }
        let kernel = arguments.kernel(context)?;
        // Standard output is for the findings, so only results with a file of their own are written.
        let mut outputs = arguments.outputs(&kernel, None)?;
        outputs.retain(|(_, output)| output.destination.is_file());
        let checker = Checker::new().with_step_limit(step_limit);
        let device = context.configure(checker.device());
        let mut buffers = arguments.buffers(&kernel, &device, context)?;
        let launch = buffers.bind(&kernel, device.launch(&kernel, arguments.groups));
        context.compute(&device, launch.plan(), || launch.run())?;

        let report = checker.report();
        let errors = report.findings().iter().filter(|finding| finding.severity() == Severity::Error).count();
        if errors == 0 {
            buffers.write(&outputs, context)?;
        }
        if json {
            let findings: Value = report.findings().iter().map(to_json).collect();
            context.print(format_args!("{:#}", json!({ "findings": findings })))?;
        } else {
            context.print(report.to_string().trim_end())?;
        }
        let failed = || Outcome::Finding(format!("the check failed with {}", count(errors, "error")));
        Ok(if errors > 0 { failed() } else { Outcome::Success })
    }
}

fn to_json(finding: &Finding) -> Value {
    json!({
        "kind": finding.kind().name(),
        "severity": finding.severity().name(),
        "variable": finding.variable(),
        "file": finding.file(),
        "lines": finding.lines(),
        "message": finding.message(),
        "count": finding.count(),
    })
}

//! Packed three-component points: affine maps, and conversion to and from one array for each component.

use super::shader::{Shader, THREADS, narrow};
use crate::{Arg, DType, Region, Result, Schedule};

static POINTS: &str = include_str!("points.wgsl");

fn launch<'a>(schedule: &mut Schedule<'a>, shader: Shader<'a>, points: u64) -> Result<()> {
    schedule.describe("each group stages a tile of points, so that every global access coalesces");
    narrow(schedule, 3 * points)?;
    shader.sizes("count", [points as u32]).launch_over(schedule, points, 2 * THREADS)
}

fn check_planes(schedule: &Schedule<'_>, dtype: DType, planes: [Region<'_>; 3], points: u64) -> Result<()> {
    schedule.check_dtype(dtype)?;
    ["x", "y", "z"]
        .into_iter()
        .zip(planes)
        .try_for_each(|(name, plane)| schedule.check_len(name, plane, dtype.bytes(), points))
}

/// Maps each point `p` to `matrix * (p, 1)`.
#[derive(Debug, Clone, Copy)]
pub struct Transform<'a> {
    /// A float type.
    pub dtype: DType,
    /// The rows of the affine map.
    pub matrix: [[f64; 4]; 3],
    /// The points, if they are not `output` itself.
    pub input: Option<Region<'a>>,
    /// The mapped points.
    pub output: Region<'a>,
}

impl<'a> Transform<'a> {
    /// The number of points.
    pub fn points(&self) -> u64 {
        self.input.unwrap_or(self.output).count(3 * self.dtype.bytes())
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        schedule.check_dtype(self.dtype)?;
        schedule.check_len("output", self.output, 3 * self.dtype.bytes(), self.points())
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        let shader = Shader::new(self.dtype, "transform", &[POINTS])
            .set("IN_PLACE", self.input.is_none())
            .bind("matrix", Arg::numbers(self.dtype, self.matrix.as_flattened()))
            .bind("input", self.input.unwrap_or(Region::NONE))
            .bind("output", self.output);
        launch(schedule, shader, self.points())
    }
}

/// Packs three arrays into points.
#[derive(Debug, Clone, Copy)]
pub struct Interleave<'a> {
    /// A float type.
    pub dtype: DType,
    /// The x, y and z components.
    pub planes: [Region<'a>; 3],
    /// The points.
    pub output: Region<'a>,
}

impl<'a> Interleave<'a> {
    /// The number of points.
    pub fn points(&self) -> u64 {
        self.planes[0].count(self.dtype.bytes())
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        check_planes(schedule, self.dtype, self.planes, self.points())?;
        schedule.check_len("output", self.output, 3 * self.dtype.bytes(), self.points())
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        let [x, y, z] = self.planes;
        let shader = Shader::new(self.dtype, "interleave", &[POINTS]).bind("output", self.output);
        launch(schedule, shader.bind("from_x", x).bind("from_y", y).bind("from_z", z), self.points())
    }
}

/// Unpacks points into three arrays.
#[derive(Debug, Clone, Copy)]
pub struct Deinterleave<'a> {
    /// A float type.
    pub dtype: DType,
    /// The points.
    pub input: Region<'a>,
    /// The x, y and z components.
    pub planes: [Region<'a>; 3],
}

impl<'a> Deinterleave<'a> {
    /// The number of points.
    pub fn points(&self) -> u64 {
        self.input.count(3 * self.dtype.bytes())
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        check_planes(schedule, self.dtype, self.planes, self.points())
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        let [x, y, z] = self.planes;
        let shader = Shader::new(self.dtype, "deinterleave", &[POINTS]).bind("input", self.input);
        launch(schedule, shader.bind("to_x", x).bind("to_y", y).bind("to_z", z), self.points())
    }
}

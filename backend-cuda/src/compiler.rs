//! NVRTC, which needs no device.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use cudarc::nvrtc::sys::{self, nvrtcProgram, nvrtcResult};
use onchip_core::backend::Source;
use onchip_core::emit::{Translation, translate};
use onchip_core::native::Dialect;
use onchip_core::{Error, Result};

use crate::program::Interface;
use crate::{native, ptx, unavailable};

/// Every NVRTC function that this crate calls. CUDA 11.2 has them all.
const FUNCTIONS: &str = "
    nvrtcVersion nvrtcGetErrorString nvrtcGetNumSupportedArchs nvrtcGetSupportedArchs
    nvrtcCreateProgram nvrtcDestroyProgram nvrtcCompileProgram nvrtcAddNameExpression nvrtcGetLoweredName
    nvrtcGetProgramLogSize nvrtcGetProgramLog nvrtcGetCUBINSize nvrtcGetCUBIN nvrtcGetPTXSize nvrtcGetPTX";

/// NVRTC's version, and the architectures that it makes machine code for.
struct Library {
    version: (i32, i32),
    architectures: Vec<i32>,
}

impl Library {
    fn get() -> Result<&'static Self> {
        static LIBRARY: OnceLock<Result<Library>> = OnceLock::new();
        LIBRARY.get_or_init(Self::load).as_ref().map_err(Error::clone)
    }

    fn load() -> Result<Self> {
        // SAFETY: loading NVIDIA's library runs nothing but its own initializers.
        let Some(library) = (unsafe { sys::is_culib_present().then(|| sys::culib()) }) else {
            return Err(unavailable(
                "NVRTC was not found; install the CUDA toolkit or the nvidia-cuda-nvrtc package, and put the \
                 folder that holds libnvrtc on the library path",
            ));
        };
        for name in FUNCTIONS.split_whitespace() {
            // SAFETY: the address is not used.
            let function = unsafe { library.get::<*const c_void>(name) };
            function.map_err(|_| unavailable(format!("NVRTC is too old: it lacks {name}")))?;
        }
        let (mut version, mut count) = ((0, 0), 0);
        // SAFETY: the pointers are to `int`s, and the list has the length that NVRTC asked for.
        unsafe {
            check(sys::nvrtcVersion(&mut version.0, &mut version.1)).map_err(unavailable)?;
            check(sys::nvrtcGetNumSupportedArchs(&mut count)).map_err(unavailable)?;
            let mut architectures = vec![0; count.max(0) as usize];
            check(sys::nvrtcGetSupportedArchs(architectures.as_mut_ptr())).map_err(unavailable)?;
            Ok(Self { version, architectures })
        }
    }
}

fn check(code: nvrtcResult) -> Result<(), String> {
    if code == nvrtcResult::NVRTC_SUCCESS {
        return Ok(());
    }
    // SAFETY: NVRTC gives a static C string for any code.
    Err(unsafe { CStr::from_ptr(sys::nvrtcGetErrorString(code)) }.to_string_lossy().into_owned())
}

/// Compiles CUDA C++ for one architecture.
#[derive(Debug, Clone)]
pub struct Compiler {
    /// The major version of CUDA that a driver needs to run its output.
    pub(crate) major: i32,
    /// Whether it makes machine code, as opposed to PTX for the driver to finish.
    makes_cubin: bool,
    options: Vec<String>,
}

/// A compiled kernel.
#[derive(Debug)]
pub struct Image {
    /// A cubin, or PTX that ends in a zero byte.
    pub code: Vec<u8>,
    pub(crate) symbol: CString,
    pub(crate) interface: Interface,
    /// The kernel as PTX.
    pub ptx: String,
    /// The compiler's warnings and reports.
    pub log: String,
}

impl Compiler {
    /// A compiler for the compute capability `architecture`, as 90 for 9.0.
    pub fn new(architecture: u32) -> Result<Self> {
        let Library { version: (major, minor), architectures } = Library::get()?;
        let known = architectures.iter().map(|&known| known as u32).filter(|&known| known <= architecture);
        let nearest = known.max().ok_or_else(|| {
            unavailable(format!(
                "NVRTC {major}.{minor} no longer compiles for sm_{architecture}; use an older one"
            ))
        })?;
        let makes_cubin = nearest == architecture;
        let target = format!("--gpu-architecture={}_{nearest}", if makes_cubin { "sm" } else { "compute" });
        let options = vec![target, "--std=c++17".into(), "-default-device".into()];
        Ok(Self { major: *major, makes_cubin, options })
    }

    /// Adds an option of NVRTC's.
    #[must_use]
    pub fn with_option(mut self, option: &str) -> Self {
        self.options.push(option.into());
        self
    }

    /// Compiles one variant of a kernel.
    pub fn compile(&self, source: Source<'_>) -> Result<Image> {
        match source {
            Source::Native { kernel, plan } => {
                self.run(&native::source(kernel, plan)?, kernel.entry()).map_err(|log| kernel.error(&log))
            }
            Source::Wgsl { kernel, plan, by_value } => {
                let Translation { source, entry, signature, .. } =
                    translate(kernel, plan, by_value, Dialect::Cuda)?;
                let image = self.run(&source, &entry).map_err(|log| {
                    let message =
                        format!("NVRTC refused the translation of `{}`:\n{}", kernel.entry(), log.trim_end());
                    Error::kernel(kernel.entry(), message)
                })?;
                Ok(Image { interface: Interface::Wgsl(signature), ..image })
            }
        }
    }

    /// Compiles the kernel `name`, which need not be `extern "C"`. The error is the compiler's log.
    fn run(&self, source: &str, name: &str) -> Result<Image, String> {
        let (source, entry) = (c_string(source)?, c_string(name)?);
        let options = self.options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>, _>>()?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();

        let unit = Unit::new(&source)?;
        // SAFETY: the program is alive, and the name and the options are C strings.
        let compiled = unsafe {
            check(sys::nvrtcAddNameExpression(unit.0, entry.as_ptr()))?;
            check(sys::nvrtcCompileProgram(unit.0, options.len() as i32, options.as_ptr()))
        };
        let log = text(&unit.output(sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog)?);
        if let Err(reason) = compiled {
            return Err(if log.trim().is_empty() { reason } else { log });
        }

        let mut symbol = null();
        // SAFETY: the program has compiled, so it has a C string for the name, which lives as long as it does.
        let symbol = unsafe {
            check(sys::nvrtcGetLoweredName(unit.0, entry.as_ptr(), &mut symbol))?;
            CStr::from_ptr(symbol).to_owned()
        };
        let mut code = unit.output(sys::nvrtcGetPTXSize, sys::nvrtcGetPTX)?;
        let ptx = text(&code);
        if self.makes_cubin {
            code = unit.output(sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN)?;
        }
        let sizes = ptx::parameter_sizes(&ptx, &symbol.to_string_lossy());
        Ok(Image { code, symbol, interface: Interface::Native { entry: name.into(), sizes }, ptx, log })
    }
}

fn c_string(text: &str) -> Result<CString, String> {
    CString::new(text).map_err(|_| "the source holds a zero byte".into())
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').into()
}

/// One translation unit.
struct Unit(nvrtcProgram);

impl Unit {
    fn new(source: &CStr) -> Result<Self, String> {
        let (mut program, name) = (null_mut(), c"onchip.cu".as_ptr());
        // SAFETY: the source and the name are C strings, and there are no headers.
        check(unsafe { sys::nvrtcCreateProgram(&mut program, source.as_ptr(), name, 0, null(), null()) })?;
        Ok(Self(program))
    }

    /// One of the compiler's outputs, through the two functions that give its size and its bytes.
    fn output(
        &self,
        size: unsafe fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        read: unsafe fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>, String> {
        let mut len = 0;
        // SAFETY: the program is alive, and the buffer has the size that NVRTC asked for.
        unsafe {
            check(size(self.0, &mut len))?;
            let mut bytes = vec![0u8; len.max(1)];
            check(read(self.0, bytes.as_mut_ptr().cast()))?;
            Ok(bytes)
        }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: the program is destroyed once.
        unsafe { sys::nvrtcDestroyProgram(&mut self.0) };
    }
}

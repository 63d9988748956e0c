//! NVRTC, which needs no GPU. A machine may have several releases, and each serves only some GPUs and drivers.

use einkorn_abi::{Failure, Result};
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fmt;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

/// In the order in which they are tried. 11.2 is the first that lists its architectures.
#[cfg(not(windows))]
const FILES: [&str; 4] = ["libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"];
#[cfg(windows)]
const FILES: [&str; 3] = ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"];

const REMEDY: &str = "from the CUDA toolkit or PyPI's nvidia-cuda-nvrtc, and put its folder on LD_LIBRARY_PATH, or on Windows on PATH; \
     in Python, install einkorn[cuda]";

type Program = *mut c_void;
type Texts = *const *const c_char;

/// The size of some output of a program, and then that output.
type Output = (unsafe extern "C" fn(Program, *mut usize) -> c_int, unsafe extern "C" fn(Program, *mut u8) -> c_int);

pub struct Compiler {
    release: Release,
    create: unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Texts, Texts) -> c_int,
    compile: unsafe extern "C" fn(Program, c_int, Texts) -> c_int,
    cubin: Output,
    log: Output,
    destroy: unsafe extern "C" fn(*mut Program) -> c_int,
    describe: unsafe extern "C" fn(c_int) -> *const c_char,
    _library: Library,
}

struct Release {
    major: i32,
    minor: i32,
    architectures: Vec<i32>,
}

impl Release {
    /// Why its code would not run on an architecture such as 90, under a driver of this major version of CUDA.
    fn obstacle(&self, architecture: i32, driver: i32) -> Option<String> {
        let remedy = match () {
            () if self.major > driver => {
                return Some(format!(
                    "{self} is newer than the driver's CUDA {driver}; upgrade the driver, or install NVRTC {driver}"
                ));
            }
            () if self.architectures.contains(&architecture) => return None,
            () if self.architectures.iter().all(|&known| known > architecture) => "an older",
            () => "a newer",
        };
        Some(format!("{self} cannot compile for this GPU's sm_{architecture}; install {remedy} NVRTC"))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NVRTC {}.{}", self.major, self.minor)
    }
}

/// A toolkit's stub for linking answers no question.
fn works(compiler: &Compiler) -> bool {
    !compiler.release.architectures.is_empty()
}

/// Each is loaded only when it is reached.
fn installed() -> impl Iterator<Item = &'static Compiler> {
    static LOADED: [OnceLock<Option<Compiler>>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    // SAFETY: a library of one of these names is NVRTC.
    LOADED
        .iter()
        .zip(FILES)
        .filter_map(|(loaded, file)| loaded.get_or_init(|| unsafe { Compiler::load(file) }.ok().filter(works)).as_ref())
}

pub fn check_installed() -> Result {
    let missing =
        || Failure::unavailable(format_args!("NVRTC (libnvrtc) 11.2 or later is missing; install it {REMEDY}"));
    installed().next().map(drop).ok_or_else(missing)
}

/// Fast maths stops short of `--use_fast_math`, whose `sin` and `exp` are far off for large arguments.
pub fn options(architecture: i32, fast_math: bool) -> [String; 6] {
    [
        format!("--gpu-architecture=sm_{architecture}"),
        format!("--fmad={fast_math}"),
        format!("--ftz={fast_math}"),
        format!("--prec-div={}", !fast_math),
        format!("--prec-sqrt={}", !fast_math),
        "--disable-warnings".to_owned(),
    ]
}

impl Compiler {
    /// The first that serves an architecture such as 90, under a driver of this major version of CUDA.
    pub fn suiting(architecture: i32, driver: i32) -> Result<&'static Self> {
        check_installed()?;
        let obstacle = |compiler: &Self| compiler.release.obstacle(architecture, driver);
        installed().find(|compiler| obstacle(compiler).is_none()).ok_or_else(|| {
            Failure::unavailable(format_args!("{} {REMEDY}", installed().find_map(obstacle).unwrap_or_default()))
        })
    }

    /// # Safety
    ///
    /// The file is NVRTC.
    unsafe fn load(file: &str) -> std::result::Result<Self, libloading::Error> {
        type Fill = unsafe extern "C" fn(*mut c_int) -> c_int;
        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: these are the signatures in `nvrtc.h`, the list has the length that NVRTC gives, and the result keeps the library.
        unsafe {
            let library = Library::new(file)?;
            library.get::<unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int>("nvrtcVersion")?(
                &mut major, &mut minor,
            );
            library.get::<Fill>("nvrtcGetNumSupportedArchs")?(&mut count);
            let mut architectures = vec![0; count as usize];
            library.get::<Fill>("nvrtcGetSupportedArchs")?(architectures.as_mut_ptr());
            Ok(Self {
                release: Release { major, minor, architectures },
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                cubin: (*library.get("nvrtcGetCUBINSize")?, *library.get("nvrtcGetCUBIN")?),
                log: (*library.get("nvrtcGetProgramLogSize")?, *library.get("nvrtcGetProgramLog")?),
                destroy: *library.get("nvrtcDestroyProgram")?,
                describe: *library.get("nvrtcGetErrorString")?,
                _library: library,
            })
        }
    }

    pub fn version(&self) -> String {
        self.release.to_string()
    }

    fn checked(&self, status: c_int) -> Result {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: every status has a static text.
        let text = unsafe { CStr::from_ptr((self.describe)(status)) };
        Err(Failure::device(format_args!("NVRTC failed ({})", text.to_string_lossy())))
    }

    /// Machine code for an architecture such as 90. Unlike PTX it loads at once, and on a driver of an earlier minor version.
    pub fn compile(&self, source: &str, architecture: i32, fast_math: bool) -> Result<Vec<u8>> {
        let source = CString::new(source).map_err(Failure::device)?;
        let options = options(architecture, fast_math).map(|option| option + "\0");
        let (options, mut program) = (options.each_ref().map(|option| option.as_ptr().cast()), null_mut());
        // SAFETY: each text ends in a zero, the program is alive until the last line, and each buffer has the size that NVRTC asks for.
        unsafe {
            self.checked((self.create)(&mut program, source.as_ptr(), null(), 0, null(), null()))?;
            let read = |(size_of, copy): Output| {
                let mut size = 0;
                self.checked(size_of(program, &mut size))?;
                let mut bytes = vec![0; size];
                self.checked(copy(program, bytes.as_mut_ptr())).map(|()| bytes)
            };
            let compiled = self.checked((self.compile)(program, options.len() as c_int, options.as_ptr()));
            let cubin = compiled.and_then(|()| read(self.cubin)).map_err(|failure| {
                let log = read(self.log).unwrap_or_default();
                Failure::device(format_args!("{failure}: {}", String::from_utf8_lossy(&log).trim_matches(['\0', '\n'])))
            });
            self.checked((self.destroy)(&mut program)).and(cubin)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_must_know_the_gpu_and_not_be_newer_than_the_driver() {
        let twelve = Release { major: 12, minor: 0, architectures: vec![50, 70, 75, 80, 90] };
        let thirteen = Release { major: 13, minor: 0, architectures: vec![75, 80, 90, 120] };
        assert_eq!([twelve.obstacle(70, 13), thirteen.obstacle(120, 13)], [None, None]);
        assert!(thirteen.obstacle(70, 13).unwrap().ends_with("sm_70; install an older NVRTC"));
        assert!(twelve.obstacle(120, 13).unwrap().ends_with("sm_120; install a newer NVRTC"));
        assert!(thirteen.obstacle(90, 12).unwrap().starts_with("NVRTC 13.0 is newer than the driver's CUDA 12"));
    }
}

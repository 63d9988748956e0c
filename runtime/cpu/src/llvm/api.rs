//! The functions of LLVM's C API that are used.

use libloading::Library;
use std::ffi::{c_char, c_int, c_void};

/// Any of LLVM's opaque objects.
pub type Ref = *mut c_void;

/// Text that LLVM has allocated.
pub type Message = *mut c_char;

macro_rules! api {
    ($(fn $name:ident($($param:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($param),*) $(-> $result)?,)*
        }

        impl Api {
            /// # Safety
            ///
            /// The library is LLVM, and outlives the result.
            pub unsafe fn of(library: &Library) -> Result<Self, libloading::Error> {
                // SAFETY: these are the signatures in LLVM's headers.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name))?,)* }) }
            }
        }
    };
}

api! {
    fn LLVMGetVersion(*mut u32, *mut u32, *mut u32);
    fn LLVMDisposeMessage(Message);
    fn LLVMGetErrorMessage(Ref) -> Message;
    fn LLVMDisposeErrorMessage(Message);
    fn LLVMContextCreate() -> Ref;
    fn LLVMContextDispose(Ref);
    fn LLVMContextSetDiagnosticHandler(Ref, unsafe extern "C" fn(Ref, Ref), Ref);
    fn LLVMGetDiagInfoSeverity(Ref) -> c_int;
    fn LLVMGetDiagInfoDescription(Ref) -> Message;
    fn LLVMCreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, *const c_char) -> Ref;
    fn LLVMParseIRInContext(Ref, Ref, *mut Ref, *mut Message) -> c_int;
    fn LLVMVerifyModule(Ref, c_int, *mut Message) -> c_int;
    fn LLVMSetTarget(Ref, *const c_char);
    fn LLVMSetDataLayout(Ref, *const c_char);
    fn LLVMGetTargetFromTriple(*const c_char, *mut Ref, *mut Message) -> c_int;
    fn LLVMCreateTargetMachine(Ref, *const c_char, *const c_char, *const c_char, c_int, c_int, c_int) -> Ref;
    fn LLVMDisposeTargetMachine(Ref);
    fn LLVMCreatePassBuilderOptions() -> Ref;
    fn LLVMDisposePassBuilderOptions(Ref);
    fn LLVMRunPasses(Ref, *const c_char, Ref, Ref) -> Ref;
    fn LLVMTargetMachineEmitToMemoryBuffer(Ref, Ref, c_int, *mut Message, *mut Ref) -> c_int;
    fn LLVMOrcCreateLLJIT(*mut Ref, Ref) -> Ref;
    fn LLVMOrcDisposeLLJIT(Ref) -> Ref;
    fn LLVMOrcLLJITGetTripleString(Ref) -> *const c_char;
    fn LLVMOrcLLJITGetDataLayoutStr(Ref) -> *const c_char;
    fn LLVMOrcLLJITGetMainJITDylib(Ref) -> Ref;
    fn LLVMOrcLLJITAddObjectFile(Ref, Ref, Ref) -> Ref;
    fn LLVMOrcLLJITLookup(Ref, *mut u64, *const c_char) -> Ref;
}

pub const SEVERITY_ERROR: c_int = 0;
pub const RETURN_STATUS: c_int = 2;
pub const DEFAULT_OPTIMISATION: c_int = 2;
pub const POSITION_INDEPENDENT: c_int = 2;
pub const SMALL_CODE_MODEL: c_int = 3;
pub const OBJECT_FILE: c_int = 1;

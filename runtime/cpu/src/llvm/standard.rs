//! An LLVM that exports its C API, as libLLVM does.

use super::foreign::{Message, Owned, Ref, api, text_of};
use super::{Linked, Processor, Toolchain};
use libloading::Library;
use std::cell::OnceCell;
use std::ffi::{CStr, c_char, c_int};
use std::ptr::null_mut;

const ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") { "AArch64" } else { "X86" };

/// The text is inlined, unrolled and in vectors already, so these give code as quick as `-O2` does, in half the time. They
/// also leave out LLVM 22's SLP vectoriser, which miscompiles some casts for AVX-512.
const PASSES: &CStr = c"function(sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,\
    loop-mssa(loop-rotate,licm),loop(indvars,loop-unroll-full),\
    sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce)";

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
    fn LLVMGetBufferStart(Ref) -> *const u8;
    fn LLVMGetBufferSize(Ref) -> usize;
    fn LLVMDisposeMemoryBuffer(Ref);
    fn LLVMOrcCreateLLJIT(*mut Ref, Ref) -> Ref;
    fn LLVMOrcDisposeLLJIT(Ref) -> Ref;
    fn LLVMOrcLLJITGetTripleString(Ref) -> *const c_char;
    fn LLVMOrcLLJITGetDataLayoutStr(Ref) -> *const c_char;
    fn LLVMOrcLLJITGetMainJITDylib(Ref) -> Ref;
    fn LLVMOrcLLJITAddObjectFile(Ref, Ref, Ref) -> Ref;
    fn LLVMOrcLLJITLookup(Ref, *mut u64, *const c_char) -> Ref;
}

const SEVERITY_ERROR: c_int = 0;
const RETURN_STATUS: c_int = 2;
const DEFAULT_OPTIMISATION: c_int = 2;
const POSITION_INDEPENDENT: c_int = 2;
const SMALL_CODE_MODEL: c_int = 3;
const OBJECT_FILE: c_int = 1;

impl Api {
    /// # Safety
    ///
    /// The library is LLVM, and outlives the result.
    pub unsafe fn start(library: &Library) -> Result<Self, libloading::Error> {
        // SAFETY: as the caller promises, and these are the signatures in LLVM's headers.
        unsafe {
            let api = Self::of(library)?;
            for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter"] {
                library.get::<unsafe extern "C" fn()>(format!("LLVMInitialize{ARCHITECTURE}{part}"))?();
            }
            Ok(api)
        }
    }

    /// Takes over the error that a call gave, which is null if it succeeded.
    ///
    /// # Safety
    ///
    /// Nothing else owns the error.
    unsafe fn succeeded(&self, error: Ref) -> Result<(), String> {
        // SAFETY: asking for the message consumes the error, and gives a C string of ours.
        let text = || unsafe { text_of((self.LLVMGetErrorMessage)(error), self.LLVMDisposeErrorMessage) };
        if error.is_null() { Ok(()) } else { Err(text()) }
    }

    fn jit(&self) -> Result<Owned<Ref>, String> {
        let mut jit = null_mut();
        // SAFETY: it needs no builder, and its error is ours.
        unsafe { self.succeeded((self.LLVMOrcCreateLLJIT)(&mut jit, null_mut()))? };
        Ok(Owned(jit, self.LLVMOrcDisposeLLJIT))
    }

    /// For a call that gives 0 if it succeeds, and may set a message.
    ///
    /// # Safety
    ///
    /// The call leaves the message null, or sets it to one that this library has made for the caller.
    unsafe fn checked(&self, call: impl FnOnce(*mut Message) -> i32) -> Result<(), String> {
        let mut message = null_mut();
        let status = call(&mut message);
        // SAFETY: the call has left it null, or given it to us.
        let text = unsafe { text_of(message, self.LLVMDisposeMessage) };
        if status == 0 { Ok(()) } else { Err(text) }
    }
}

/// Keeps a context's first error. Left to itself, LLVM prints its warnings and ends the process at an error.
struct Diagnostics {
    api: &'static Api,
    error: OnceCell<String>,
}

unsafe extern "C" fn record(diagnostic: Ref, diagnostics: Ref) {
    // SAFETY: LLVM passes a live diagnostic, and the pointer that it was given, which outlives the context.
    unsafe {
        let Diagnostics { api, error } = &*diagnostics.cast();
        if (api.LLVMGetDiagInfoSeverity)(diagnostic) == SEVERITY_ERROR {
            _ = error.set(text_of((api.LLVMGetDiagInfoDescription)(diagnostic), api.LLVMDisposeMessage));
        }
    }
}

impl Toolchain for Api {
    fn version(&self) -> [u32; 3] {
        let mut version = [0; 3];
        let [major, minor, patch] = &mut version;
        // SAFETY: it writes the three numbers.
        unsafe { (self.LLVMGetVersion)(major, minor, patch) };
        version
    }

    fn object_file(&'static self, text: &str, processor: &Processor) -> Result<Vec<u8>, String> {
        let [mut target, mut module, mut object] = [null_mut(); 3];
        // A JIT knows the triple and the data layout of this process.
        let (api, jit, diagnostics) = (self, self.jit()?, Diagnostics { api: self, error: OnceCell::new() });
        // SAFETY: each call gets objects that earlier ones made without an error, on this thread alone. The parser takes
        // over the text's buffer, and the context owns the module.
        unsafe {
            let triple = (api.LLVMOrcLLJITGetTripleString)(jit.0);
            api.checked(|message| (api.LLVMGetTargetFromTriple)(triple, &mut target, message))?;
            let machine = (api.LLVMCreateTargetMachine)(
                target,
                triple,
                processor.name.as_ptr(),
                processor.features.as_ptr(),
                DEFAULT_OPTIMISATION,
                POSITION_INDEPENDENT,
                SMALL_CODE_MODEL,
            );
            let machine = Owned(machine, api.LLVMDisposeTargetMachine);

            let context = Owned((api.LLVMContextCreate)(), api.LLVMContextDispose);
            (api.LLVMContextSetDiagnosticHandler)(context.0, record, (&raw const diagnostics).cast_mut().cast());
            let buffer = (api.LLVMCreateMemoryBufferWithMemoryRangeCopy)(text.as_ptr(), text.len(), c"kernel".as_ptr());
            api.checked(|message| (api.LLVMParseIRInContext)(context.0, buffer, &mut module, message))?;
            (api.LLVMSetTarget)(module, triple);
            (api.LLVMSetDataLayout)(module, (api.LLVMOrcLLJITGetDataLayoutStr)(jit.0));
            api.checked(|message| (api.LLVMVerifyModule)(module, RETURN_STATUS, message))?;

            let options = Owned((api.LLVMCreatePassBuilderOptions)(), api.LLVMDisposePassBuilderOptions);
            api.succeeded((api.LLVMRunPasses)(module, PASSES.as_ptr(), machine.0, options.0))?;

            let emit = api.LLVMTargetMachineEmitToMemoryBuffer;
            api.checked(|message| emit(machine.0, module, OBJECT_FILE, message, &mut object))?;
            let object = Owned(object, api.LLVMDisposeMemoryBuffer);
            let bytes =
                std::slice::from_raw_parts((api.LLVMGetBufferStart)(object.0), (api.LLVMGetBufferSize)(object.0));
            diagnostics.error.get().cloned().map_or_else(|| Ok(bytes.to_vec()), Err)
        }
    }

    unsafe fn link(&'static self, object: &[u8], names: &[&CStr]) -> Result<Linked, String> {
        let (jit, mut addresses) = (self.jit()?, vec![0; names.len()]);
        // SAFETY: the caller vouches for the object file, whose copy the JIT takes over.
        unsafe {
            let copy =
                (self.LLVMCreateMemoryBufferWithMemoryRangeCopy)(object.as_ptr(), object.len(), c"kernel".as_ptr());
            self.succeeded((self.LLVMOrcLLJITAddObjectFile)(jit.0, (self.LLVMOrcLLJITGetMainJITDylib)(jit.0), copy))?;
            for (address, name) in addresses.iter_mut().zip(names) {
                self.succeeded((self.LLVMOrcLLJITLookup)(jit.0, address, name.as_ptr()))?;
            }
        }
        Ok(Linked { addresses, _owner: Box::new(jit) })
    }
}

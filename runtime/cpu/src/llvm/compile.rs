//! From the text of a module to machine code in this process.

use super::Llvm;
use super::api::{self, Api, Message, Ref};
use crate::InstructionSet;
use std::cell::OnceCell;
use std::ffi::{CStr, CString};
use std::ptr::null_mut;

/// The text is inlined, unrolled and in vectors already, so these give code as quick as `-O2` does, in half the time. They
/// also leave out LLVM 22's SLP vectoriser, which miscompiles some casts for AVX-512.
const PASSES: &CStr = c"function(sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,\
    loop-mssa(loop-rotate,licm),loop(indvars,loop-unroll-full),\
    sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce)";

/// An object of LLVM's, with the function that frees it.
struct Owned(Ref, unsafe extern "C" fn(Ref));

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: it was made with its own destructor, and is owned here.
        unsafe { self.1(self.0) }
    }
}

/// The machine code of one module, which is freed with this.
pub struct Linked {
    api: &'static Api,
    jit: Ref,
}

// SAFETY: LLVM's JIT may be used from any thread, and from several at once.
unsafe impl Send for Linked {}
// SAFETY: as above.
unsafe impl Sync for Linked {}

impl Api {
    /// Takes over the error that a call gave, which is null if it succeeded.
    unsafe fn succeeded(&self, error: Ref) -> Result<(), String> {
        if error.is_null() {
            return Ok(());
        }
        // SAFETY: asking for the message consumes the error, and gives a C string of ours.
        unsafe {
            let message = (self.LLVMGetErrorMessage)(error);
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            (self.LLVMDisposeErrorMessage)(message);
            Err(text)
        }
    }

    /// Takes over a message, which may be null.
    unsafe fn take(&self, message: Message) -> String {
        if message.is_null() {
            return String::new();
        }
        // SAFETY: it is a C string of ours.
        unsafe {
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            (self.LLVMDisposeMessage)(message);
            text
        }
    }

    /// For a call that gives 0 if it succeeds, and may set a message.
    unsafe fn checked(&self, call: impl FnOnce(*mut Message) -> i32) -> Result<(), String> {
        let mut message = null_mut();
        let status = call(&mut message);
        // SAFETY: the call has left it null, or given it to us.
        let text = unsafe { self.take(message) };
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
        if (api.LLVMGetDiagInfoSeverity)(diagnostic) == api::SEVERITY_ERROR {
            _ = error.set(api.take((api.LLVMGetDiagInfoDescription)(diagnostic)));
        }
    }
}

impl Llvm {
    pub(crate) fn compile(&'static self, text: &str, instruction_set: InstructionSet) -> Result<Linked, String> {
        let api = &self.api;
        // The features that are left out gain nothing, and a virtual machine may hide them.
        let (processor, features) = match instruction_set {
            InstructionSet::Baseline if cfg!(target_arch = "x86_64") => (c"x86-64", c""),
            InstructionSet::Baseline => (c"generic", c""),
            InstructionSet::Avx2 => (c"x86-64-v3", c"-f16c,-movbe"),
            InstructionSet::Avx512 => (c"x86-64-v4", c"-movbe"),
        };
        let [mut jit, mut target, mut module, mut object] = [null_mut(); 4];
        let diagnostics = Diagnostics { api, error: OnceCell::new() };
        // SAFETY: each call gets objects that earlier ones made without an error, on this thread alone. The parser takes
        // over the text's buffer, the context owns the module, and the JIT takes over the object file.
        unsafe {
            api.succeeded((api.LLVMOrcCreateLLJIT)(&mut jit, null_mut()))?;
            let (linked, triple) = (Linked { api, jit }, (api.LLVMOrcLLJITGetTripleString)(jit));
            api.checked(|message| (api.LLVMGetTargetFromTriple)(triple, &mut target, message))?;
            let (level, relocation, model) =
                (api::DEFAULT_OPTIMISATION, api::POSITION_INDEPENDENT, api::SMALL_CODE_MODEL);
            let machine = (api.LLVMCreateTargetMachine)(
                target,
                triple,
                processor.as_ptr(),
                features.as_ptr(),
                level,
                relocation,
                model,
            );
            let machine = Owned(machine, api.LLVMDisposeTargetMachine);

            let context = Owned((api.LLVMContextCreate)(), api.LLVMContextDispose);
            (api.LLVMContextSetDiagnosticHandler)(context.0, record, (&raw const diagnostics).cast_mut().cast());
            let buffer = (api.LLVMCreateMemoryBufferWithMemoryRangeCopy)(text.as_ptr(), text.len(), c"kernel".as_ptr());
            api.checked(|message| (api.LLVMParseIRInContext)(context.0, buffer, &mut module, message))?;
            (api.LLVMSetTarget)(module, triple);
            (api.LLVMSetDataLayout)(module, (api.LLVMOrcLLJITGetDataLayoutStr)(jit));
            api.checked(|message| (api.LLVMVerifyModule)(module, api::RETURN_STATUS, message))?;

            let options = Owned((api.LLVMCreatePassBuilderOptions)(), api.LLVMDisposePassBuilderOptions);
            api.succeeded((api.LLVMRunPasses)(module, PASSES.as_ptr(), machine.0, options.0))?;

            let emit = api.LLVMTargetMachineEmitToMemoryBuffer;
            api.checked(|message| emit(machine.0, module, api::OBJECT_FILE, message, &mut object))?;
            api.succeeded((api.LLVMOrcLLJITAddObjectFile)(jit, (api.LLVMOrcLLJITGetMainJITDylib)(jit), object))?;
            diagnostics.error.get().cloned().map_or(Ok(linked), Err)
        }
    }
}

impl Linked {
    pub fn address_of(&self, function: &str) -> Result<*const (), String> {
        let (name, mut address) = (CString::new(function).map_err(|error| error.to_string())?, 0);
        // SAFETY: the JIT is alive, and the name is a C string.
        unsafe { self.api.succeeded((self.api.LLVMOrcLLJITLookup)(self.jit, &mut address, name.as_ptr()))? };
        Ok(std::ptr::with_exposed_provenance(address as usize))
    }
}

impl Drop for Linked {
    fn drop(&mut self) {
        // SAFETY: the JIT is owned here, and its code is borrowed from it by whoever runs it.
        _ = unsafe { self.api.succeeded((self.api.LLVMOrcDisposeLLJIT)(self.jit)) };
    }
}

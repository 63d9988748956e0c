//! The LLVM in Python's llvmlite, which exports wrappers of its own in place of LLVM's C API.

use super::foreign::{Message, Owned, Ref, api, text_of};
use super::{Linked, Processor, Toolchain};
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_uint};
use std::ptr::{null, null_mut};

/// A function that only llvmlite has.
pub const MARK: &str = "LLVMPY_GetVersionInfo";

const OPTIMISATION: c_int = 2;
const OBJECT_FILE: u8 = 2;
/// With an empty name, the library is this process.
const LIBRARY: u8 = 3;

#[repr(C)]
struct Input {
    kind: u8,
    bytes: *const u8,
    len: usize,
}

#[repr(C)]
struct Symbol {
    name: *const c_char,
    address: u64,
}

api! {
    fn LLVMPY_GetVersionInfo() -> c_uint;
    fn LLVMPY_InitializeNativeTarget();
    fn LLVMPY_InitializeNativeAsmPrinter();
    fn LLVMPY_DisposeString(Message);
    fn LLVMPY_GetProcessTriple(*mut Message);
    fn LLVMPY_GetTargetFromTriple(*const c_char, *mut Message) -> Ref;
    fn LLVMPY_CreateTargetMachine(
        Ref, *const c_char, *const c_char, *const c_char, c_int, *const c_char, *const c_char, c_int, c_int, *const c_char
    ) -> Ref;
    fn LLVMPY_DisposeTargetMachine(Ref);
    fn LLVMPY_CreateTargetMachineData(Ref) -> Ref;
    fn LLVMPY_CopyStringRepOfTargetData(Ref, *mut Message);
    fn LLVMPY_DisposeTargetData(Ref);
    fn LLVMPY_ContextCreate() -> Ref;
    fn LLVMPY_ContextDispose(Ref);
    fn LLVMPY_ParseAssembly(Ref, *const c_char, *mut Message) -> Ref;
    fn LLVMPY_VerifyModule(Ref, *mut Message) -> bool;
    fn LLVMPY_CreatePipelineTuningOptions() -> Ref;
    fn LLVMPY_DisposePipelineTuningOptions(Ref);
    fn LLVMPY_PTOSetLoopVectorization(Ref, bool);
    fn LLVMPY_PTOSetSLPVectorization(Ref, bool);
    fn LLVMPY_PTOSetLoopUnrolling(Ref, bool);
    fn LLVMPY_CreatePassBuilder(Ref, Ref) -> Ref;
    fn LLVMPY_DisposePassBuilder(Ref);
    // Earlier releases take a level for size too, and later ones ignore it.
    fn LLVMPY_buildPerModuleDefaultPipeline(Ref, c_int, c_int) -> Ref;
    fn LLVMPY_DisposeNewModulePassManger(Ref);
    fn LLVMPY_RunNewModulePassManager(Ref, Ref, Ref);
    fn LLVMPY_TargetMachineEmitToMemory(Ref, Ref, c_int, *mut Message) -> Ref;
    fn LLVMPY_GetBufferStart(Ref) -> *const u8;
    fn LLVMPY_GetBufferSize(Ref) -> usize;
    fn LLVMPY_DisposeMemoryBuffer(Ref);
    fn LLVMPY_CreateLLJITCompiler(Ref, bool, bool, *mut Message) -> Ref;
    fn LLVMPY_LLJITDispose(Ref);
    fn LLVMPY_LLJIT_Link(
        Ref, *const c_char, *const Input, usize, *const Symbol, usize, *mut Symbol, usize, *mut Message
    ) -> Ref;
    fn LLVMPY_LLJIT_Dylib_Tracker_Dispose(Ref, *mut Message) -> bool;
}

impl Api {
    /// # Safety
    ///
    /// The library is llvmlite's, and outlives the result.
    pub unsafe fn start(library: &Library) -> Result<Self, libloading::Error> {
        // SAFETY: as the caller promises.
        unsafe {
            let api = Self::of(library)?;
            (api.LLVMPY_InitializeNativeTarget)();
            (api.LLVMPY_InitializeNativeAsmPrinter)();
            Ok(api)
        }
    }

    /// The result of a call, and the text that it has set, if any.
    ///
    /// # Safety
    ///
    /// The call leaves the message null, or sets it to one that this library has made for the caller.
    unsafe fn with_text<T>(&self, call: impl FnOnce(*mut Message) -> T) -> (T, String) {
        let mut message = null_mut();
        let result = call(&mut message);
        // SAFETY: the call has left it null, or given it to us.
        (result, unsafe { text_of(message, self.LLVMPY_DisposeString) })
    }

    /// For a call that gives null and a message if it fails.
    ///
    /// # Safety
    ///
    /// The call leaves the message null, or sets it to one that this library has made for the caller.
    unsafe fn made(&self, call: impl FnOnce(*mut Message) -> Ref) -> Result<Ref, String> {
        // SAFETY: the contracts are the same.
        let (object, text) = unsafe { self.with_text(call) };
        if object.is_null() { Err(text) } else { Ok(object) }
    }
}

/// Keeps linked code in its JIT.
struct Tracker(&'static Api, Ref);

// SAFETY: it is only dropped, which any thread may do.
unsafe impl Send for Tracker {}
// SAFETY: as above.
unsafe impl Sync for Tracker {}

impl Drop for Tracker {
    fn drop(&mut self) {
        // SAFETY: it is owned here, and nothing runs its code any more.
        unsafe { self.0.with_text(|message| (self.0.LLVMPY_LLJIT_Dylib_Tracker_Dispose)(self.1, message)) };
    }
}

impl Toolchain for Api {
    fn version(&self) -> [u32; 3] {
        // SAFETY: it takes nothing.
        let packed = unsafe { (self.LLVMPY_GetVersionInfo)() };
        [16, 8, 0].map(|shift| packed >> shift & 0xff)
    }

    fn object_file(&'static self, text: &str, processor: &Processor) -> Result<Vec<u8>, String> {
        let c_string = |text: String| CString::new(text).map_err(|error| error.to_string());
        // SAFETY: each call gets objects that earlier ones made without an error, on this thread alone. The context owns the
        // module, and each other object is freed before those that it refers to.
        unsafe {
            let triple = self.with_text(|text| (self.LLVMPY_GetProcessTriple)(text)).1;
            let c_triple = c_string(triple.clone())?;
            let machine = (self.LLVMPY_CreateTargetMachine)(
                self.made(|message| (self.LLVMPY_GetTargetFromTriple)(c_triple.as_ptr(), message))?,
                c_triple.as_ptr(),
                processor.name.as_ptr(),
                processor.features.as_ptr(),
                OPTIMISATION,
                c"pic".as_ptr(),
                c"small".as_ptr(),
                0,
                0,
                c"".as_ptr(),
            );
            let machine = Owned(self.made(|_| machine)?, self.LLVMPY_DisposeTargetMachine);
            let data = Owned((self.LLVMPY_CreateTargetMachineData)(machine.0), self.LLVMPY_DisposeTargetData);
            let layout = self.with_text(|text| (self.LLVMPY_CopyStringRepOfTargetData)(data.0, text)).1;
            let text = c_string(format!("target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n{text}"))?;

            let context = Owned((self.LLVMPY_ContextCreate)(), self.LLVMPY_ContextDispose);
            let module = self.made(|message| (self.LLVMPY_ParseAssembly)(context.0, text.as_ptr(), message))?;
            if let (true, flaw) = self.with_text(|message| (self.LLVMPY_VerifyModule)(module, message)) {
                return Err(flaw);
            }

            // There are no wrappers for the passes that `standard` picks, so this is `-O2` without those that widen loops.
            let options = Owned((self.LLVMPY_CreatePipelineTuningOptions)(), self.LLVMPY_DisposePipelineTuningOptions);
            (self.LLVMPY_PTOSetLoopVectorization)(options.0, false);
            (self.LLVMPY_PTOSetSLPVectorization)(options.0, false);
            (self.LLVMPY_PTOSetLoopUnrolling)(options.0, false);
            let builder = Owned((self.LLVMPY_CreatePassBuilder)(machine.0, options.0), self.LLVMPY_DisposePassBuilder);
            let passes = (self.LLVMPY_buildPerModuleDefaultPipeline)(builder.0, OPTIMISATION, 0);
            let passes = Owned(passes, self.LLVMPY_DisposeNewModulePassManger);
            (self.LLVMPY_RunNewModulePassManager)(passes.0, module, builder.0);

            let object = self.made(|message| (self.LLVMPY_TargetMachineEmitToMemory)(machine.0, module, 1, message))?;
            let object = Owned(object, self.LLVMPY_DisposeMemoryBuffer);
            let (start, len) = ((self.LLVMPY_GetBufferStart)(object.0), (self.LLVMPY_GetBufferSize)(object.0));
            Ok(std::slice::from_raw_parts(start, len).to_vec())
        }
    }

    unsafe fn link(&'static self, object: &[u8], names: &[&CStr]) -> Result<Linked, String> {
        let inputs = [
            Input { kind: OBJECT_FILE, bytes: object.as_ptr(), len: object.len() },
            Input { kind: LIBRARY, bytes: c"".as_ptr().cast(), len: 0 },
        ];
        let mut symbols = Vec::from_iter(names.iter().map(|name| Symbol { name: name.as_ptr(), address: 0 }));
        // SAFETY: the caller vouches for the object file. The lists have these lengths and outlive the call, which copies
        // what it keeps.
        let (tracker, jit) = unsafe {
            let jit = self.made(|message| (self.LLVMPY_CreateLLJITCompiler)(null_mut(), true, false, message))?;
            let (jit, link) = (Owned(jit, self.LLVMPY_LLJITDispose), self.LLVMPY_LLJIT_Link);
            let (name, exports, count) = (c"kernel".as_ptr(), symbols.as_mut_ptr(), symbols.len());
            let tracker = self
                .made(|message| link(jit.0, name, inputs.as_ptr(), inputs.len(), null(), 0, exports, count, message))?;
            (Tracker(self, tracker), jit)
        };
        Ok(Linked {
            addresses: symbols.iter().map(|symbol| symbol.address).collect(),
            _owner: Box::new((tracker, jit)),
        })
    }
}

//! Products by cuBLAS. Each function gives false, and has changed nothing, if cuBLAS cannot serve.

use super::operand::{Op, Operand, Weights};
use crate::Scalar;
use crate::cuda::{self, Status, Stream, check, function};
use einkorn::{Result, Space, ViewRef};
use std::collections::btree_map::{BTreeMap, Entry};
use std::ffi::{c_int, c_void};
use std::sync::{LazyLock, Mutex, PoisonError};

const PLAIN: c_int = 0;
const TRANSPOSED: c_int = 1;
const ADJOINT: c_int = 2;

/// The default keeps every digit of the type. The pedantic mode also forgoes the tensor cores' exact `f64`.
const DEFAULT_MATH: c_int = 0;
const PEDANTIC_MATH: c_int = 2;

type In = *const c_void;
type Out = *mut c_void;

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Handle(*mut c_void);

// SAFETY: a handle works on any thread, and `HANDLES` lends it to one at a time.
unsafe impl Send for Handle {}

type Gemm = unsafe extern "system" fn(
    Handle,
    c_int,
    c_int,
    c_int,
    c_int,
    c_int,
    In,
    In,
    c_int,
    In,
    c_int,
    In,
    Out,
    c_int,
) -> Status;
type Gemv = unsafe extern "system" fn(Handle, c_int, c_int, c_int, In, In, c_int, In, c_int, In, Out, c_int) -> Status;

struct Cublas {
    create: unsafe extern "system" fn(*mut Handle) -> Status,
    set_stream: unsafe extern "system" fn(Handle, *mut c_void) -> Status,
    set_math_mode: unsafe extern "system" fn(Handle, c_int) -> Status,
    /// In the order of [`type_number`].
    products: [(Gemm, Gemv); 4],
}

static CUBLAS: LazyLock<Option<Cublas>> = LazyLock::new(|| {
    let library = cuda::library("cublas", |cuda| cuda)?;
    // SAFETY: each type is that of the function in `cublas_api.h`.
    unsafe {
        let products = |letter| {
            function(library, &format!("cublas{letter}gemm_v2"))
                .zip(function(library, &format!("cublas{letter}gemv_v2")))
        };
        Some(Cublas {
            create: function(library, "cublasCreate_v2")?,
            set_stream: function(library, "cublasSetStream_v2")?,
            set_math_mode: function(library, "cublasSetMathMode")?,
            products: [products('S')?, products('D')?, products('C')?, products('Z')?],
        })
    }
});

/// One for each stream of each device, as a handle has working memory of its own. Like the streams, they last for good.
static HANDLES: Mutex<BTreeMap<(usize, usize), (Stream, Handle)>> = Mutex::new(BTreeMap::new());

fn type_number<T: Scalar>() -> usize {
    2 * usize::from(T::IS_COMPLEX) + size_of::<T::Real>() / 8
}

fn library(space: &Space) -> Option<&'static Cublas> {
    cuda::serves(space).then(|| CUBLAS.as_ref())?
}

pub(super) fn serves(space: &Space) -> bool {
    library(space).is_some()
}

impl Cublas {
    /// Makes a call that queues work on the space's stream.
    fn queue(&self, space: &Space, name: &str, call: impl FnOnce(Handle) -> Status) -> Result<()> {
        let key = (space.device_number(), space.native_queue()?.addr());
        let mut handles = HANDLES.lock().unwrap_or_else(PoisonError::into_inner);
        let (stream, handle) = match handles.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.open(space)?),
        };
        stream.enter().and_then(|()| check(name, call(*handle)))
    }

    fn open(&self, space: &Space) -> Result<(Stream, Handle)> {
        let (stream, mut handle) = (Stream::of(space)?, Handle(std::ptr::null_mut()));
        // This variable can make the default mode round `f32` to TF32.
        let is_overridden = std::env::var_os("NVIDIA_TF32_OVERRIDE").is_some_and(|value| value != "0");
        let mode = if is_overridden { PEDANTIC_MATH } else { DEFAULT_MATH };
        stream.enter()?;
        // SAFETY: the stream's context is current, and the handle is used only once it is made.
        unsafe {
            check("cublasCreate", (self.create)(&mut handle))?;
            check("cublasSetStream", (self.set_stream)(handle, stream.handle))?;
            check("cublasSetMathMode", (self.set_math_mode)(handle, mode))?;
        }
        Ok((stream, handle))
    }
}

/// A factor in host memory. CUDA aligns a complex number to its size, and Rust only to that of a part.
#[repr(C, align(16))]
struct Factor<T>(T);

impl<T> Factor<T> {
    fn address(&self) -> In {
        std::ptr::from_ref(self).cast()
    }
}

/// Only a view of the user's own pointer can fail this.
fn are_aligned<T>(addresses: [*const T; 3]) -> bool {
    addresses.iter().all(|address| address.addr().is_multiple_of(size_of::<T>()))
}

fn narrow(number: usize) -> Option<c_int> {
    number.try_into().ok()
}

/// The distance between the columns of a matrix whose columns have no gaps.
fn leading_dimension([rows, columns]: [usize; 2], [down, across]: [usize; 2]) -> Option<c_int> {
    narrow(if columns == 1 { rows } else { across }).filter(|_| rows == 1 || down == 1)
}

/// The operation that makes the operand from a column-major matrix, and that matrix's leading dimension.
fn describe<T: Scalar>(operand: &Operand<T>) -> Option<(c_int, c_int)> {
    let ([rows, columns], [down, across]) = (operand.view.extents(), operand.view.layout().strides());
    let plain = leading_dimension([rows, columns], [down, across]).filter(|_| !operand.is_conjugated);
    let transposing = if operand.is_conjugated { ADJOINT } else { TRANSPOSED };
    let transposed = leading_dimension([columns, rows], [across, down]).map(|leading| (transposing, leading));
    plain.map(|leading| (PLAIN, leading)).or(transposed)
}

fn increment<T: Scalar>(vector: &ViewRef<T, 1>) -> Option<c_int> {
    // cuBLAS may compute a vector's offsets in 32 bits.
    narrow(vector.layout().span()).and(if vector.len() == 1 { Some(1) } else { narrow(vector.layout().strides()[0]) })
}

pub(super) fn gemm<T: Scalar>(
    space: &Space,
    weights: Weights<T>,
    a: Operand<T>,
    b: Operand<T>,
    c: &mut ViewRef<T, 2>,
) -> Result<bool> {
    let (Some(cublas), Some(c_leading)) = (library(space), leading_dimension(c.extents(), c.layout().strides())) else {
        return Ok(false);
    };
    let [Some(rows), Some(columns), Some(depth)] = [c.extent(0), c.extent(1), a.view.extent(1)].map(narrow) else {
        return Ok(false);
    };
    // A packed matrix can always be described, as its leading dimension is one of those extents.
    let Some((a_op, a_leading)) = describe(&a) else {
        return gemm(space, weights, Operand::new(&*a.packed(space)?, Op::Plain)?, b, c);
    };
    let Some((b_op, b_leading)) = describe(&b) else {
        return gemm(space, weights, a, Operand::new(&*b.packed(space)?, Op::Plain)?, c);
    };
    let mut addresses = || -> Result<_> { Ok((a.view.as_ptr(space)?, b.view.as_ptr(space)?, c.as_mut_ptr(space)?)) };
    let (a, b, c) = addresses()?;
    if !are_aligned([a, b, c]) {
        return Ok(false);
    }
    let (factors, (gemm, _)) = ([weights.alpha, weights.beta].map(Factor), cublas.products[type_number::<T>()]);
    let ([alpha, beta], a, b, c) = (factors.each_ref().map(Factor::address), a.cast(), b.cast(), c.cast());
    // SAFETY: the function is that for `T`, the numbers describe the views, and their addresses are asked for again.
    let call = |handle| unsafe {
        gemm(handle, a_op, b_op, rows, columns, depth, alpha, a, a_leading, b, b_leading, beta, c, c_leading)
    };
    cublas.queue(space, "cuBLAS's gemm", call)?;
    // Another instance may have used a part of the same allocation meanwhile, and taken this queue for done with it.
    addresses().map(|_| true)
}

pub(super) fn gemv<T: Scalar>(
    space: &Space,
    weights: Weights<T>,
    a: Operand<T>,
    x: &ViewRef<T, 1>,
    y: &mut ViewRef<T, 1>,
) -> Result<bool> {
    // Packing the matrix would take longer than the portable kernel does.
    let (Some(cublas), Some((op, leading)), Some(x_step), Some(y_step)) =
        (library(space), describe(&a), increment(x), increment(y))
    else {
        return Ok(false);
    };
    // These are the extents before the operation. They fit, as the vectors' spans do.
    let [rows, columns] = if op == PLAIN { [y.len(), x.len()] } else { [x.len(), y.len()] }.map(|len| len as c_int);
    let mut addresses = || -> Result<_> { Ok((a.view.as_ptr(space)?, x.as_ptr(space)?, y.as_mut_ptr(space)?)) };
    let (a, x, y) = addresses()?;
    if !are_aligned([a, x, y]) {
        return Ok(false);
    }
    let (factors, (_, gemv)) = ([weights.alpha, weights.beta].map(Factor), cublas.products[type_number::<T>()]);
    let ([alpha, beta], a, x, y) = (factors.each_ref().map(Factor::address), a.cast(), x.cast(), y.cast());
    // SAFETY: as in `gemm`.
    let call = |handle| unsafe { gemv(handle, op, rows, columns, alpha, a, leading, x, x_step, beta, y, y_step) };
    cublas.queue(space, "cuBLAS's gemv", call)?;
    addresses().map(|_| true)
}

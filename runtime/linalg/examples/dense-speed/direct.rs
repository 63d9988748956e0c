//! The libraries, called as a program without Einkorn would call them, on whole column-major views.

use crate::{Result, Way};
use cudarc::cublas::sys::{self as blas, cublasOperation_t};
use cudarc::cufft::sys::{self as fft, cufftType};
use cudarc::driver::CudaContext;
use einkorn::{Complex, Real, Space, ViewRef};
use einkorn_linalg::{Op, Scalar, fft_library, gemm_library};
use matrixmultiply::CGemmOption::Standard;
use rustfft::{FftNum, FftPlanner};
use std::ptr::null_mut;

pub struct Direct {
    space: Space,
    /// None on the host.
    cublas: Option<blas::cublasHandle_t>,
}

/// 1 and 0 in any of the types, with the alignment that CUDA wants.
#[repr(align(16))]
struct Factor<T>(T);

fn factors<T: Scalar>() -> [Factor<T>; 2] {
    [1.0, 0.0].map(|value| Factor(T::of(value)))
}

fn operation(op: Op) -> cublasOperation_t {
    if op == Op::Plain { cublasOperation_t::CUBLAS_OP_N } else { cublasOperation_t::CUBLAS_OP_T }
}

/// Calls the function for `T`, which is `f32`, `f64` or `Complex<f64>`.
macro_rules! for_type {
    ($T:ty, $single:path, $double:path, $complex:path, $arguments:tt) => {
        match size_of::<$T>() {
            4 => $single $arguments,
            8 => $double $arguments,
            _ => $complex $arguments,
        }
    };
}

impl Direct {
    /// None where a library is missing.
    pub fn new(space: &Space) -> Result<Option<Self>> {
        if gemm_library(space).is_none() || fft_library(space).is_none() {
            return Ok(None);
        }
        let mut cublas = None;
        if !space.limits().host_memory {
            CudaContext::new(space.device_number())?.bind_to_thread()?;
            let handle = *cublas.insert(cudarc::cublas::result::create_handle()?);
            // SAFETY: the handle is new, and the stream is never destroyed.
            unsafe { cudarc::cublas::result::set_stream(handle, space.native_queue()?.cast()) }?;
        }
        Ok(Some(Self { space: space.clone(), cublas }))
    }

    pub fn gemm<'a, T: Scalar>(&'a self, op: Op, a: &'a ViewRef<T, 2>, b: &'a ViewRef<T, 2>) -> Way<'a, T, 2> {
        let (side, [one, zero]) = (a.extent(0), factors::<T>());
        Box::new(move |c| {
            let (a, b, c) = (a.as_ptr(&self.space)?, b.as_ptr(&self.space)?, c.as_mut_ptr(&self.space)?);
            let Some(handle) = self.cublas else {
                let far = side as isize;
                let (down, across) = if op == Op::Plain { (1, far) } else { (far, 1) };
                macro_rules! call {
                    ($function:ident($($flag:expr),*), $one:expr, $zero:expr) => {
                        matrixmultiply::$function(
                            $($flag,)* side, side, side, $one, a.cast(), down, across, b.cast(), 1, far, $zero, c.cast(), 1, far,
                        )
                    };
                }
                // SAFETY: each view has `side` by `side` elements of the function's type.
                unsafe {
                    match size_of::<T>() {
                        4 => call!(sgemm(), 1.0, 0.0),
                        8 => call!(dgemm(), 1.0, 0.0),
                        _ => call!(zgemm(Standard, Standard), [1.0, 0.0], [0.0; 2]),
                    }
                }
                return Ok(());
            };
            let (n, one, zero, [op, plain]) =
                (side as i32, &raw const one, &raw const zero, [op, Op::Plain].map(operation));
            // SAFETY: as above, and the work is queued before the views' next use.
            let status = unsafe {
                for_type!(
                    T,
                    blas::cublasSgemm_v2,
                    blas::cublasDgemm_v2,
                    blas::cublasZgemm_v2,
                    (handle, op, plain, n, n, n, one.cast(), a.cast(), n, b.cast(), n, zero.cast(), c.cast(), n)
                )
            };
            Ok(status.result()?)
        })
    }

    /// matrixmultiply has no such product.
    pub fn gemv<'a, T: Scalar>(&'a self, op: Op, a: &'a ViewRef<T, 2>, x: &'a ViewRef<T, 1>) -> Option<Way<'a, T, 1>> {
        let (handle, n, [one, zero]) = (self.cublas?, x.len() as i32, factors::<T>());
        Some(Box::new(move |y| {
            let (a, x, y) = (a.as_ptr(&self.space)?, x.as_ptr(&self.space)?, y.as_mut_ptr(&self.space)?);
            let (one, zero) = (&raw const one, &raw const zero);
            // SAFETY: as in `gemm`.
            let status = unsafe {
                for_type!(
                    T,
                    blas::cublasSgemv_v2,
                    blas::cublasDgemv_v2,
                    blas::cublasZgemv_v2,
                    (handle, operation(op), n, n, one.cast(), a.cast(), n, x.cast(), 1, zero.cast(), y.cast(), 1)
                )
            };
            Ok(status.result()?)
        }))
    }

    /// The plan lasts until the program ends.
    fn plan(&self, extents: [usize; 3], rank: usize, kind: cufftType) -> Result<fft::cufftHandle> {
        let mut lens = Vec::from_iter(extents[..rank].iter().rev().map(|&len| len as i32));
        let (mut plan, batch, none) = (0, extents[rank..].iter().product::<usize>() as i32, null_mut());
        // SAFETY: the list has `rank` lengths, and the stream is never destroyed.
        unsafe {
            fft::cufftPlanMany(&mut plan, rank as i32, lens.as_mut_ptr(), none, 1, 0, none, 1, 0, kind, batch)
                .result()?;
            fft::cufftSetStream(plan, self.space.native_queue()?.cast()).result()?;
        }
        Ok(plan)
    }

    /// rustfft transforms only along memory.
    pub fn fft<T: Real + FftNum>(&self, extents: [usize; 3], rank: usize) -> Result<Option<Way<'_, Complex<T>, 3>>> {
        if self.cublas.is_none() {
            let plan = FftPlanner::new().plan_fft_forward(extents[0]);
            let mut scratch = vec![Complex::default(); plan.get_inplace_scratch_len()];
            let way: Way<_, 3> = Box::new(move |data| {
                plan.process_with_scratch(data.as_mut_slice()?, &mut scratch);
                Ok(())
            });
            return Ok((rank == 1).then_some(way));
        }
        let is_single = size_of::<T>() == 4;
        let plan = self.plan(extents, rank, if is_single { cufftType::CUFFT_C2C } else { cufftType::CUFFT_Z2Z })?;
        Ok(Some(Box::new(move |data| {
            let data = data.as_mut_ptr(&self.space)?;
            // SAFETY: the view is as planned, and the work is queued before its next use.
            let status = unsafe {
                for_type!(
                    T,
                    fft::cufftExecC2C,
                    fft::cufftExecZ2Z,
                    fft::cufftExecZ2Z,
                    (plan, data.cast(), data.cast(), -1)
                )
            };
            Ok(status.result()?)
        })))
    }

    pub fn real_fft<'a, T: Real + FftNum>(
        &'a self,
        signal: &'a ViewRef<T, 3>,
        rank: usize,
    ) -> Result<Option<Way<'a, Complex<T>, 3>>> {
        if self.cublas.is_none() {
            let plan = realfft::RealFftPlanner::new().plan_fft_forward(signal.extent(0));
            let (mut line, mut scratch) = (plan.make_input_vec(), plan.make_scratch_vec());
            let way: Way<_, 3> = Box::new(move |spectrum| {
                let lines = signal.as_slice()?.chunks(plan.len());
                for (from, to) in lines.zip(spectrum.as_mut_slice()?.chunks_mut(plan.complex_len())) {
                    // The crate overwrites its input.
                    line.copy_from_slice(from);
                    plan.process_with_scratch(&mut line, to, &mut scratch)?;
                }
                Ok(())
            });
            return Ok((rank == 1).then_some(way));
        }
        let kind = if size_of::<T>() == 4 { cufftType::CUFFT_R2C } else { cufftType::CUFFT_D2Z };
        let plan = self.plan(signal.extents(), rank, kind)?;
        Ok(Some(Box::new(move |spectrum| {
            let (from, to) = (signal.as_ptr(&self.space)?.cast_mut(), spectrum.as_mut_ptr(&self.space)?);
            // SAFETY: as in `fft`, and it only reads the signal.
            let status = unsafe {
                for_type!(T, fft::cufftExecR2C, fft::cufftExecD2Z, fft::cufftExecD2Z, (plan, from.cast(), to.cast()))
            };
            Ok(status.result()?)
        })))
    }
}

//! Multiplies Einkorn's views with cuBLAS, and runs an Einkorn kernel on cudarc's memory and stream.
//!
//! It needs an NVIDIA GPU, cuBLAS, and the `cuda` plugin in `EINKORN_PLUGIN_PATH`.

use cudarc::cublas::{result as blas, sys::cublasOperation_t::CUBLAS_OP_N};
use cudarc::driver::{CudaContext, DevicePtrMut};
use einkorn::UnmanagedMut;
use einkorn::prelude::*;
use std::sync::Arc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIDE: usize = 512;

/// cuBLAS works on Einkorn's stream, so nothing waits between the kernels and the product.
fn product_of_views(space: &Space) -> Result<()> {
    let matrix = |label| View::<f64, 2>::zeros(space, label, Layout::left([SIDE, SIDE]));
    let (mut a, mut b, mut c) = (matrix("a")?, matrix("b")?, matrix("c")?);
    let cells = [0..SIDE, 0..SIDE];
    space.parallel_for("a", cells.clone(), kernel!(|[i, k]| a[[i, k]] = (i + k) as f64))?;
    space.parallel_for("b", cells.clone(), kernel!(|[k, j]| b[[k, j]] = j as f64))?;

    let (handle, n) = (blas::create_handle()?, SIDE as i32);
    let (left, right, product) = (a.as_ptr(space)?, b.as_ptr(space)?, c.as_mut_ptr(space)?);
    // SAFETY: each pointer is to n by n column-major elements, and the work is queued before the views are next used.
    unsafe {
        blas::set_stream(handle, space.native_queue()?.cast())?;
        blas::dgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &1.0, left, n, right, n, &0.0, product, n)?;
    }

    let is_exact = kernel!(|[i, j]| c[[i, j]] == (j * (SIDE * i + SIDE * (SIDE - 1) / 2)) as f64);
    let all_exact = space.parallel_reduce("check", cells, All, is_exact)?;
    // SAFETY: the handle is not used again.
    unsafe { blas::destroy_handle(handle) }?;
    if all_exact { Ok(()) } else { Err("the product is wrong".into()) }
}

fn kernel_on_foreign_memory(space: &Space, context: &Arc<CudaContext>) -> Result<()> {
    // A space is never closed, so its stream must last as well.
    let stream = Box::leak(Box::new(context.new_stream()?));
    // SAFETY: the stream is of the device's primary context, and is never destroyed.
    let on_stream = unsafe { space.on_native_queue(stream.cu_stream().cast()) }?;
    let mut memory = stream.clone_htod(&[1.0_f32, 2.0, 3.0])?;
    {
        let (address, _in_use) = memory.device_ptr_mut(stream);
        // SAFETY: the three elements are borrowed for longer than the view lives.
        let mut x = unsafe { UnmanagedMut::from_ptr(&on_stream, "x", Layout::right([3]), address as *mut f32) }?;
        on_stream.parallel_for("square", 0..3, kernel!(|i| x[i] *= x[i]))?;
    }
    if stream.clone_dtoh(&memory)? == [1.0, 4.0, 9.0] { Ok(()) } else { Err("the squares are wrong".into()) }
}

fn main() -> Result<()> {
    let space = Space::open("cuda")?;
    // cudarc takes the primary context too, and makes it current for cuBLAS.
    let context = CudaContext::new(space.device_number())?;
    product_of_views(&space)?;
    println!("cuBLAS multiplied two {SIDE} by {SIDE} views exactly");
    kernel_on_foreign_memory(&space, &context)?;
    println!("a kernel squared cudarc's memory on cudarc's stream");
    Ok(())
}

//! Finds out whether a driver's `fma` rounds once. WGSL and Vulkan both allow it to round twice.

use einkorn_abi::Result;
use einkorn_gpu::code::{Address, Expr, Math, Memory, Node, Program, Scalar, Stmt, Storage};
use einkorn_gpu::{Arguments, Driver};

pub fn fuses_mul_add(driver: &mut impl Driver) -> Result<bool> {
    Ok(fuses(driver, Scalar::F32, 12)? && (!driver.target().has_f64 || fuses(driver, Scalar::F64, 27)?))
}

/// With e = 2^-`bits`, (1 + e)^2 - (1 + 2e) is e^2 if fused, and otherwise 0.
fn fuses(driver: &mut impl Driver, ty: Scalar, bits: u32) -> Result<bool> {
    let e = 1.0 / f64::from(1_u32 << bits);
    let params = [ty.float(1.0 + e), ty.float(1.0 + e), ty.float(-1.0 - 2.0 * e)];
    let program = mul_add_program(ty);
    let module = driver.compile(&program, &driver.print(&program))?;
    let buffer = driver.allocate(8)?;
    driver.zero(&buffer, 8)?;
    // SAFETY: the program stores one cell of at most 8 bytes, at index 0.
    unsafe { driver.launch(&module, &Arguments { groups: 1, buffers: &[&buffer], params: &params })? };
    let mut result = [0; 2];
    // SAFETY: the buffer is this function's own.
    unsafe { driver.read_words(&buffer, &mut result) }?;
    driver.free(buffer);
    Ok(u64::from(result[0]) | u64::from(result[1]) << 32 == ty.float(e * e))
}

fn mul_add_program(ty: Scalar) -> Program {
    let expr = |ty, node: Node| Expr { ty, node: node.into() };
    let operands = (0..3).map(|word| expr(ty, Node::Bitcast(expr(ty.unsigned(), Node::Param(word)))));
    let at = Address { memory: 0, cell: ty, index: expr(Scalar::U32, Node::Const(0)), volatile: false };
    Program {
        name: "ek_fma_probe".into(),
        group_size: 1,
        least_groups: None,
        params: 3,
        memories: vec![Memory { storage: Storage::Buffer, cell: ty, written: true, atomic: false, unshared: false }],
        vars: Vec::new(),
        arrays: Vec::new(),
        // This prints the built-in function.
        fast_math: true,
        body: vec![Stmt::Store(at, expr(ty, Node::Math(Math::MulAdd, operands.collect())))],
    }
}

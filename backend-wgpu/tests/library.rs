//! naga accepts every function of the WGSL library, with no capability beyond those of its type. Needs no device.

use einkorn_gpu::code::{Address, Binary, Expr, Math, Memory, Node, Program, Scalar, Stmt, Storage};
use einkorn_gpu::print::{WgslOptions, wgsl};
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

fn every_function(ty: Scalar) -> Program {
    let expr = |ty, node: Node| Expr { ty, node: node.into() };
    let x = || expr(ty, Node::Bitcast(expr(ty.unsigned(), Node::Param(0))));
    let functions = Math::ALL
        .iter()
        .filter(|function| !function.is_in_library())
        .map(|&function| Node::Math(function, vec![x(); function.arity()]));
    let operators = [Binary::Sub, Binary::Div, Binary::Rem, Binary::Min, Binary::Max];
    let nodes = functions.chain(operators.map(|op| Node::Binary(op, x(), x())));
    let at = Address { memory: 0, cell: ty, index: expr(Scalar::U32, Node::LocalId), volatile: false };
    Program {
        name: "ek_library".into(),
        group_size: 1,
        least_groups: None,
        params: 1,
        memories: vec![Memory { storage: Storage::Buffer, cell: ty, written: true, atomic: false, unshared: false }],
        vars: Vec::new(),
        arrays: Vec::new(),
        fast_math: false,
        body: nodes.map(|node| Stmt::Store(at.clone(), expr(ty, node))).collect(),
    }
}

fn validate(ty: Scalar, capabilities: Capabilities) {
    let source = wgsl(&every_function(ty), WgslOptions::default());
    let module = wgpu::naga::front::wgsl::parse_str(&source);
    let module = module.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    if let Err(error) = Validator::new(ValidationFlags::all(), capabilities).validate(&module) {
        panic!("{}", error.emit_to_string(&source));
    }
}

#[test]
fn f32_functions_need_no_64_bit_type() {
    validate(Scalar::F32, Capabilities::empty());
}

#[test]
fn f64_functions_are_valid() {
    validate(Scalar::F64, Capabilities::FLOAT64 | Capabilities::SHADER_INT64);
}

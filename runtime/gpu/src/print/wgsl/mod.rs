//! WGSL, for a target with typed memory and no warps.
//!
//! All bindings are in group 0. The program's buffers come first, in order, and are read-only unless written. The
//! parameter block is the program's words followed by one word that must be zero; it is either the immediates or a
//! uniform buffer at the next binding.

mod expr;
mod flatten;
mod flow;
mod library;
mod memory;
mod uniformity;

pub use flatten::check_wgsl_depth;

use crate::code::{Program, Scalar, Stmt};
use std::collections::HashMap;
use uniformity::Uniformity;

/// A `u32` that is 0, though the driver cannot know it. WGSL has no other way to stop it from fusing or folding.
const OPAQUE_ZERO: &str = "params.zero";

/// What a device offers beyond plain WGSL.
#[derive(Clone, Copy, Debug, Default)]
pub struct WgslOptions {
    /// The most bytes of immediates, or 0.
    pub immediate_bytes: u32,
    /// Whether the built-in `fma` rounds once.
    pub fused_mul_add: bool,
    /// Whether the driver's optimiser never takes an `fma` apart.
    pub keeps_fma_whole: bool,
    pub divides_f64_exactly: bool,
    pub has_i64_atomics: bool,
    /// If not, the driver may be one that loses deep branches, or rounds a large `u32` twice.
    pub is_real_gpu: bool,
}

impl WgslOptions {
    /// The size of the parameter block, with its zero word.
    pub fn param_bytes(program: &Program) -> u32 {
        8 * (program.params + 1)
    }

    /// Whether the parameter block is the immediates, and not a uniform buffer.
    pub fn uses_immediates(&self, program: &Program) -> bool {
        Self::param_bytes(program) <= self.immediate_bytes
    }
}

/// Prints a module whose entry point has the program's name.
pub fn wgsl(program: &Program, options: WgslOptions) -> String {
    let flattened = flatten::flattened(program, options.is_real_gpu);
    let program = flattened.as_ref().unwrap_or(program);
    let mut printer = Printer {
        program,
        is_real_gpu: options.is_real_gpu,
        memories: memory::Usage::survey(program, options),
        uniformity: Uniformity::of(program),
        text: String::new(),
        depth: 0,
        names: 0,
        shared: HashMap::new(),
        scopes: flow::Scopes::default(),
    };
    printer.bindings(options);
    printer.entry_point();
    let module = printer.text.clone() + &library::link(&printer.text, options);
    let has_f64 = library::words(&module).any(|word| word == "f64" || word.ends_with("lf"));
    if has_f64 { format!("enable wgpu_f64;\n\n{module}") } else { module }
}

struct Printer<'a> {
    program: &'a Program,
    is_real_gpu: bool,
    memories: Vec<memory::Usage>,
    uniformity: Uniformity,
    text: String,
    depth: usize,
    names: u32,
    /// The names of the current statement's nodes that have several users.
    shared: HashMap<*const crate::code::Node, String>,
    scopes: flow::Scopes,
}

impl Printer<'_> {
    fn bindings(&mut self, options: WgslOptions) {
        self.braces("struct Params", |this| {
            (0..this.program.params).for_each(|word| this.line(format_args!("p{word}: vec2<u32>,")));
            this.line("zero: u32,");
        });
        self.text.push('\n');
        let binding = self.declare_memories();
        if options.uses_immediates(self.program) {
            self.line("var<immediate> params: Params;\n");
        } else {
            self.line(format_args!("@group(0) @binding({binding}) var<uniform> params: Params;\n"));
        }
    }

    fn entry_point(&mut self) {
        let program = self.program;
        self.line(format_args!("@compute @workgroup_size({})", program.group_size));
        let inputs = "@builtin(local_invocation_id) local_id: vec3<u32>, @builtin(workgroup_id) group_id: vec3<u32>";
        let votes = program.body.iter().any(|stmt| stmt.contains(&|stmt| matches!(stmt, Stmt::RunningLanes(_))));
        let lane = if votes { ", @builtin(subgroup_invocation_id) lane: u32" } else { "" };
        self.braces(format_args!("fn {}({inputs}{lane})", program.name), |this| {
            for (var, ty) in program.vars.iter().enumerate() {
                this.line(format_args!("var v{var}: {ty};"));
            }
            for (array, &(ty, len)) in program.arrays.iter().enumerate() {
                this.line(format_args!("var a{array}: array<{ty}, {}>;", len.max(1)));
            }
            this.function_body();
        });
    }

    fn line(&mut self, line: impl std::fmt::Display) {
        self.text += &format!("{:indent$}{line}\n", "", indent = 4 * self.depth);
    }

    fn indented(&mut self, inside: impl FnOnce(&mut Self)) {
        self.depth += 1;
        inside(self);
        self.depth -= 1;
    }

    fn braces(&mut self, head: impl std::fmt::Display, inside: impl FnOnce(&mut Self)) {
        self.line(format_args!("{head} {{"));
        self.indented(inside);
        self.line("}");
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Names a value, which also keeps it out of WGSL's constant evaluation.
    fn bind(&mut self, value: &str) -> String {
        let name = self.fresh_name("t");
        self.line(format_args!("let {name} = {value};"));
        name
    }
}

fn bitcast(value: String, from: Scalar, to: Scalar) -> String {
    if from == to { value } else { format!("bitcast<{to}>({value})") }
}

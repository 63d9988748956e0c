//! Expressions, with Rust's meaning where WGSL's differs.

use super::{OPAQUE_ZERO, Printer, bitcast};
use crate::code::{Binary, Expr, Math, Node, Scalar, Unary};
use crate::print::spelling;
use std::rc::Rc;

/// naga's parser gives up on deep expressions, so parts deeper than this get names.
const MAX_NESTING: u32 = 12;

impl Printer<'_> {
    /// The text of `expr`. Any `let` that it needs is printed first.
    pub(super) fn expr(&mut self, expr: &Expr) -> String {
        self.nested(expr, 0)
    }

    /// An index into `len` items. WGSL rejects a constant past the end even where it is never reached.
    pub(super) fn index(&mut self, index: &Expr, len: u32) -> String {
        match *index.node {
            Node::Const(at) if at >= u64::from(len) => OPAQUE_ZERO.into(),
            _ => self.expr(index),
        }
    }

    /// The test at the head of a loop. One of a counter against a constant stays plain, so that the driver can unroll.
    pub(super) fn loop_test(&mut self, test: &Expr) -> String {
        match &*test.node {
            Node::Binary(op, left, right)
                if left.ty == Scalar::U32
                    && matches!(
                        (&*left.node, &*right.node),
                        (Node::Const(_), Node::Var(_)) | (Node::Var(_), Node::Const(_))
                    ) =>
            {
                built_in(*op, &self.expr(left), &self.expr(right))
            }
            _ => self.expr(test),
        }
    }

    fn nested(&mut self, expr: &Expr, nesting: u32) -> String {
        let is_leaf = matches!(
            *expr.node,
            Node::Const(_) | Node::Var(_) | Node::Param(_) | Node::LocalId | Node::Lane | Node::GroupId
        );
        if is_leaf || (nesting < MAX_NESTING && Rc::strong_count(&expr.node) == 1) {
            return self.node(expr, nesting + 1);
        }
        if let Some(name) = self.shared.get(&Rc::as_ptr(&expr.node)) {
            return name.clone();
        }
        let value = self.node(expr, 1);
        let name = self.bind(&value);
        self.shared.insert(Rc::as_ptr(&expr.node), name.clone());
        name
    }

    /// Constant evaluation makes an error of overflow and NaN, so it must not see an operation on constants alone.
    fn operands<const N: usize>(&mut self, operands: [&Expr; N], nesting: u32) -> [String; N] {
        let mut texts = operands.map(|operand| self.nested(operand, nesting));
        if operands.iter().all(|operand| matches!(*operand.node, Node::Const(_))) {
            texts[0] = self.bind(&texts[0]);
        }
        texts
    }

    fn node(&mut self, expr: &Expr, nesting: u32) -> String {
        let ty = expr.ty;
        match &*expr.node {
            Node::Const(bits) => constant(ty, *bits),
            Node::Var(var) => format!("v{}", var.0),
            Node::Param(word) if ty.size() == 8 => bitcast(format!("join_u64(params.p{word})"), Scalar::U64, ty),
            Node::Param(word) => bitcast(format!("params.p{word}.x"), Scalar::U32, ty),
            Node::LocalId => "local_id.x".into(),
            Node::Lane => "lane".into(),
            Node::GroupId => "group_id.x".into(),
            Node::Item(array, index) => {
                format!("a{array}[{}]", self.index(index, self.program.arrays[*array as usize].1))
            }
            Node::Unary(op, operand) => {
                let [a] = self.operands([operand], nesting);
                self.unary(*op, operand.ty, &a)
            }
            Node::Binary(op, left, right) => {
                let [a, mut b] = self.operands([left, right], nesting);
                if left.ty.is_float() {
                    return self.float_binary(*op, left.ty, &a, &b);
                }
                // WGSL rejects a constant divisor of 0 even where it is never reached.
                if matches!((op, &*right.node), (Binary::Div | Binary::Rem, Node::Const(0))) {
                    b = format!("{ty}({OPAQUE_ZERO})");
                }
                self.integer_binary(*op, left.ty, a, b)
            }
            Node::Math(function, operands) => self.math(*function, ty, operands, nesting),
            Node::Convert(operand) => {
                let [a] = self.operands([operand], nesting);
                self.convert(a, operand.ty, ty)
            }
            Node::Bitcast(operand) => {
                let [a] = self.operands([operand], nesting);
                bitcast(a, operand.ty, ty)
            }
            Node::Select(condition, then, otherwise) => {
                let [condition, then, otherwise] = self.operands([condition, then, otherwise], nesting);
                format!("select({otherwise}, {then}, {condition})")
            }
        }
    }

    fn unary(&mut self, op: Unary, ty: Scalar, a: &str) -> String {
        match op {
            Unary::Neg if self.program.fast_math => format!("(-{a})"),
            Unary::Neg => format!("negate_{ty}({a})"),
            Unary::Not if ty == Scalar::Bool => format!("(!{a})"),
            Unary::Not => format!("(~{a})"),
            Unary::CountOnes if ty.size() == 4 => format!("countOneBits({a})"),
            Unary::LeadingZeros if ty.size() == 4 => format!("countLeadingZeros({a})"),
            Unary::TrailingZeros if ty.size() == 4 => format!("countTrailingZeros({a})"),
            Unary::ReverseBits if ty.size() == 4 => format!("reverseBits({a})"),
            Unary::CountOnes => format!("count_ones_u64({a})"),
            Unary::LeadingZeros => format!("leading_zeros_u64({a})"),
            Unary::TrailingZeros => format!("trailing_zeros_u64({a})"),
            Unary::ReverseBits => format!("reverse_bits_u64({a})"),
            other => crate::unknown(other),
        }
    }

    /// NVIDIA's Vulkan driver 580 recognises idioms such as saturating sums and narrow ranges, and then rejects or
    /// miscompiles the code it makes of them. So what is compared, and what is known to have few bits, is kept opaque.
    fn integer_binary(&mut self, op: Binary, ty: Scalar, a: String, b: String) -> String {
        let opaque = |text: String| if ty.is_integer() { format!("({text} | {ty}({OPAQUE_ZERO}))") } else { text };
        // It also rejects the three-way comparison that it makes of two tests of one pair, so one side has a zero of its own.
        let apart = |text: String| format!("({text} | {ty}({OPAQUE_ZERO} * {OPAQUE_ZERO}))");
        match op {
            Binary::Lt if ty.is_integer() => built_in(op, &opaque(a), &apart(b)),
            Binary::Le if ty.is_integer() => built_in(op, &apart(a), &opaque(b)),
            Binary::Rem if ty.is_signed() => {
                // Vulkan leaves the remainder of negative operands to the driver.
                let (a, b) = (self.bind(&a), self.bind(&b));
                opaque(format!("({a} - {a} / {b} * {b})"))
            }
            Binary::And | Binary::Rem | Binary::Shr => opaque(built_in(op, &a, &b)),
            _ if op.compares() || matches!(op, Binary::Min | Binary::Max) => built_in(op, &opaque(a), &opaque(b)),
            _ => built_in(op, &a, &b),
        }
    }

    fn float_binary(&self, op: Binary, ty: Scalar, a: &str, b: &str) -> String {
        let exact = !self.program.fast_math;
        let function = match op {
            Binary::Add if exact => "add",
            Binary::Sub if exact => "sub",
            Binary::Mul if exact => "mul",
            Binary::Div if exact => "div",
            Binary::Rem => "remainder",
            Binary::Min => "minimum",
            Binary::Max => "maximum",
            // Drivers turn a choice between the two operands into `min` or `max`, which loses a NaN or a zero's sign.
            Binary::Lt | Binary::Le if exact => return built_in(op, a, &format!("distinct_{ty}({b})")),
            Binary::Eq => "equals",
            Binary::Ne => return format!("(!equals_{ty}({a}, {b}))"),
            _ => return built_in(op, a, b),
        };
        format!("{function}_{ty}({a}, {b})")
    }

    fn math(&mut self, function: Math, ty: Scalar, operands: &[Expr], nesting: u32) -> String {
        let operands: Vec<_> = operands.iter().flat_map(|operand| self.operands([operand], nesting)).collect();
        let operands = operands.join(", ");
        match function {
            Math::Abs if self.program.fast_math => format!("abs({operands})"),
            Math::Sqrt if self.program.fast_math => format!("sqrt({operands})"),
            Math::MulAdd if self.program.fast_math => format!("fma({operands})"),
            _ => self.rounded(format!("std_{}_{ty}({operands})", function.name()), ty),
        }
    }

    fn convert(&mut self, value: String, from: Scalar, to: Scalar) -> String {
        if (from, to, self.is_real_gpu) == (Scalar::U32, Scalar::F32, false) {
            // SwiftShader rounds twice from 2^31 on. Here only the sum rounds.
            let value = self.bind(&value);
            self.rounded(format!("(f32({value} >> 16u) * 65536.0f + f32({value} & 0xffffu))"), to)
        } else if to.is_float() {
            self.rounded(format!("{to}({value})"), to)
        } else if from.is_float() && to.size() == 8 {
            // Where only the low half is used, NVIDIA's Vulkan driver 580 converts to 32 bits instead, and saturates.
            format!("({to}({value}) >> {OPAQUE_ZERO})")
        } else if from.is_float() || from.is_signed() == to.is_signed() {
            format!("{to}({value})")
        } else {
            format!("bitcast<{to}>({}{}({value}))", if from.is_signed() { 'i' } else { 'u' }, to.bits())
        }
    }

    /// Keeps the driver from merging the operation that made a float with the one that uses it.
    fn rounded(&self, value: String, ty: Scalar) -> String {
        if self.program.fast_math { value } else { format!("opaque_{ty}({value})") }
    }
}

fn built_in(op: Binary, a: &str, b: &str) -> String {
    if matches!(op, Binary::Min | Binary::Max) {
        format!("{}({a}, {b})", spelling(op))
    } else {
        format!("({a} {} {b})", spelling(op))
    }
}

/// WGSL has no literal for an infinity or a NaN, and drivers fold zeros as if neither these nor -0 existed.
fn constant(ty: Scalar, bits: u64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    let literal = match ty {
        Scalar::Bool => (bits != 0).to_string(),
        // Its shortest digits lie above it, which WGSL forbids.
        Scalar::F32 if single.abs() == f32::MAX => format!("{:e}f", f64::from(single)),
        Scalar::F32 if single.is_normal() => format!("{single:e}f"),
        Scalar::F64 if double.is_normal() => format!("{double:e}lf"),
        Scalar::F32 => format!("bitcast<f32>({bits:#x}u ^ {OPAQUE_ZERO})"),
        Scalar::F64 => format!("bitcast<f64>({bits:#x}lu ^ u64({OPAQUE_ZERO}))"),
        _ => {
            let suffix = format!("{}{}", if ty.size() == 8 { "l" } else { "" }, if ty.is_signed() { 'i' } else { 'u' });
            match ty.integer(bits) {
                least if ty.is_signed() && least == ty.bounds().0 => format!("{}{suffix} - 1{suffix}", least + 1),
                value => format!("{value}{suffix}"),
            }
        }
    };
    if literal.starts_with('-') { format!("({literal})") } else { literal }
}

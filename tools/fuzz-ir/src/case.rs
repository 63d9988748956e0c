//! A kernel with a launch. In its text, the launch is in comments before the kernel.

use einkorn_ir::interpreter::{Launch, View};
use einkorn_ir::{Kernel, MAX_RANK};
use std::error::Error;
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug)]
pub struct Case {
    pub kernel: Kernel,
    pub launch: Launch,
    /// For each view, whether its extents are only a generous guess, which a check should fit to the indices.
    pub(crate) loose: Vec<bool>,
}

/// Sets the strides from the extents, with the first index the fastest.
pub(crate) fn pack(view: &mut View) {
    let mut span = 1_u64;
    for (stride, extent) in view.strides.iter_mut().zip(view.extents) {
        (*stride, span) = (span, span.saturating_mul(extent.max(1)));
    }
}

impl Case {
    /// The first and last value of each coordinate.
    pub fn indices(&self, launch: &Launch) -> Vec<(i128, i128)> {
        let ends = launch.range.iter().map(|&(first, len)| (self.kernel.index_type().integer(first), i128::from(len)));
        ends.map(|(first, len)| (first, first + len - 1)).collect()
    }

    pub(crate) fn with_launch(&self, launch: &Launch) -> Self {
        Self { kernel: self.kernel.clone(), launch: launch.clone(), loose: vec![false; self.loose.len()] }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { kernel, launch, .. }, spaced) =
            (self, |words: &[u64]| words.iter().map(|word| format!(" {word}")).collect::<String>());
        writeln!(f, "// usize: {}", if launch.wide_usize { 64 } else { 32 })?;
        self.indices(launch).iter().try_for_each(|(first, last)| writeln!(f, "// from and through: {first} {last}"))?;
        writeln!(f, "// params:{}", spaced(&launch.params))?;
        for (view, param) in launch.views.iter().zip(&kernel.views) {
            let kind = if view.is_scratch { "scratch" } else { "view" };
            writeln!(f, "// {kind}:{}", spaced(&view.extents[..param.rank.into()]))?;
        }
        kernel.fmt(f)
    }
}

impl FromStr for Case {
    type Err = Box<dyn Error>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let kernel: Kernel = text.parse()?;
        let mut launch = Launch { range: Vec::new(), params: Vec::new(), views: Vec::new(), wide_usize: true };
        for (number, line) in (1..).zip(text.lines()) {
            let Some((key, rest)) = line.strip_prefix("// ").and_then(|line| line.split_once(':')) else { continue };
            let numbers: Result<Vec<i128>, _> = rest.split_whitespace().map(str::parse).collect();
            match (key, numbers.as_deref()) {
                ("usize", Ok(&[bits @ (32 | 64)])) => launch.wide_usize = bits == 64,
                ("from and through", Ok(&[first, last])) if (0..1 << 62).contains(&last.saturating_sub(first)) => {
                    launch.range.push((kernel.index_type().wrap(first), (last - first + 1) as u64));
                }
                ("params", Ok(words)) => launch.params = words.iter().map(|&word| word as u64).collect(),
                ("view" | "scratch", Ok(extents)) if extents.len() <= MAX_RANK => {
                    let extents = std::array::from_fn(|axis| extents.get(axis).map_or(1, |&extent| extent as u64));
                    let mut view = View { is_scratch: key == "scratch", extents, strides: [0; MAX_RANK] };
                    pack(&mut view);
                    launch.views.push(view);
                }
                ("usize" | "from and through" | "params" | "view" | "scratch", _) => {
                    return Err(format!("line {number}: these are not the numbers that `{key}` takes").into());
                }
                _ => {}
            }
        }
        let counts = [launch.range.len(), launch.params.len(), launch.views.len()];
        let needed = [kernel.domain.rank(), kernel.params.len(), kernel.views.len()];
        if counts != needed {
            return Err(
                format!("the launch has {counts:?} dimensions, parameters and views, and needs {needed:?}").into()
            );
        }
        Ok(Self { loose: vec![false; kernel.views.len()], kernel, launch })
    }
}

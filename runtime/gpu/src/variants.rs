//! The compiled forms of one kernel.

use crate::analysis::Analysis;
use crate::lower::{Binding, lower};
use crate::plan::{Plan, Variant};
use crate::{Driver, Target};
use einkorn_abi::settings::DUMP_DIR;
use einkorn_abi::{Failure, Launch, Result};
use einkorn_ir::Kernel;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

/// After this many compiles, small numbers are passed at run time.
const SPECIALISED: usize = 8;
/// Beyond this many forms, the one unused for longest is dropped.
const KEPT: usize = 64;

pub struct Compiled<M> {
    variant: Variant,
    pub module: Arc<M>,
    pub has_run: bool,
    /// Where each parameter comes from among the plan's words.
    pub words: Vec<usize>,
    pub bindings: Vec<Binding>,
}

pub struct Variants<M> {
    pub analysis: Analysis,
    /// The most recently used comes first.
    pub compiled: Vec<Compiled<M>>,
    /// Counted apart for dependent launches, so that a form and its dependent twin use up one turn.
    compiles: [usize; 2],
    group_limit: u32,
}

impl<M> Variants<M> {
    pub fn new(analysis: Analysis) -> Self {
        Self { analysis, compiled: Vec::new(), compiles: [0; 2], group_limit: u32::MAX }
    }

    /// Plans the launch, and puts the form that serves it first.
    pub fn select<D: Driver<Module = M>>(
        &mut self,
        driver: &mut D,
        target: &Target,
        launch: &Launch,
        plan: &mut Plan,
    ) -> Result {
        loop {
            for specialise in [true, false] {
                plan.make(&self.analysis, target, launch, self.group_limit, specialise)?;
                if let Some(found) = self.compiled.iter().position(|compiled| compiled.variant == plan.variant) {
                    self.compiled[..=found].rotate_right(1);
                    return Ok(());
                }
                if self.compiles[usize::from(plan.variant.is_dependent)] < SPECIALISED {
                    break;
                }
            }
            let compiled = self.compile(driver, target, &launch.label, &plan.variant)?;
            let (size, limit) = (plan.variant.group_size, driver.group_limit(&compiled.module));
            if size <= limit {
                self.compiled.truncate(KEPT - 1);
                self.compiled.insert(0, compiled);
                return Ok(());
            }
            if limit == 0 || size > self.group_limit {
                return Err(Failure::unsupported(format_args!(
                    "it fits groups of {limit} work-items and needs {size}; use fewer local variables"
                )));
            }
            self.group_limit = limit;
        }
    }

    fn compile<D: Driver<Module = M>>(
        &mut self,
        driver: &mut D,
        target: &Target,
        label: &str,
        variant: &Variant,
    ) -> Result<Compiled<M>> {
        let _span = tracing::debug_span!("compile", kernel = label).entered();
        let (program, words, bindings) = lower(&self.analysis, variant, target, label);
        let argument_bytes = 8 * (words.len() + bindings.len());
        if bindings.len() > target.max_buffers as usize {
            let own = bindings.iter().filter(|binding| matches!(binding, Binding::View(_))).count();
            let most = (target.max_buffers as usize).saturating_sub(bindings.len() - own);
            return Err(Failure::unsupported(format_args!(
                "it uses views of {own} allocations, and this device binds {most}; merge some into one view"
            )));
        }
        if argument_bytes > target.max_argument_bytes as usize {
            let most = target.max_argument_bytes;
            return Err(Failure::unsupported(format_args!(
                "its captures take {argument_bytes} bytes, and this device passes {most}; put arrays in views"
            )));
        }
        let source = driver.print(&program);
        dump(&program.name, &self.analysis.kernel, &source, D::SOURCE_EXTENSION)?;
        self.compiles[usize::from(variant.is_dependent)] += 1;
        Ok(Compiled {
            variant: variant.clone(),
            module: driver.compile(&program, &source)?.into(),
            has_run: false,
            words,
            bindings,
        })
    }
}

/// Writes a kernel's source and its IR to the folder that the user names, if any.
fn dump(name: &str, kernel: &Kernel, source: &str, extension: &str) -> Result {
    let Some(value) = DUMP_DIR.get() else { return Ok(()) };
    let folder = match value.switch() {
        Ok(false) => return Ok(()),
        Ok(true) => return Err(Failure::device(value.invalid("a folder; name one, such as `./kernels`"))),
        Err(_) => value.path(),
    };
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(source) as u32;
    [(extension, source), ("ir", &kernel.to_string())].into_iter().try_for_each(|(extension, text)| {
        let path = folder.join(format!("{name}-{hash:08x}.{extension}"));
        let written = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, text));
        written.map_err(|error| Failure::device(format_args!("{DUMP_DIR}: cannot write {}: {error}", path.display())))
    })
}

//! Generates random kernels, as Rust source.
//!
//! Every kernel ends, has no race but for updates that commute, and gives bits that all backends promise. So floats stay
//! finite and normal: each variable, input and literal is *tame*, with a magnitude from 2^-4 to 2^10, and no expression
//! is deep enough to get from there to an infinity or a subnormal.

mod chain;
mod closure;
mod expr;
mod fallible;
mod launch;
mod number;
mod pack;
mod reference;
pub mod sizes;
mod stmt;
mod types;
mod update;
mod user_type;

use types::{Scalar, Type};

pub struct Kernel {
    /// The function `kernel_{number}`.
    pub source: String,
    /// Whether it launches with `parallel_for` over ranges alone, so that it can also run as plain Rust.
    pub has_twin: bool,
}

struct Variable {
    name: String,
    ty: Type,
    mutable: bool,
}

struct Generator {
    random: fastrand::Rng,
    variables: Vec<Variable>,
    /// The variables below this position cannot be changed from here.
    frozen: usize,
    /// The labels of the enclosing loops.
    loops: Vec<String>,
    /// The statement that ends an iteration early, where there is one.
    early_return: Option<String>,
    /// Each kernel favours a few types, so that its values meet each other.
    favourites: [Scalar; 3],
    /// How many more operations may be left free to fault.
    risks: u32,
    names: u32,
    lines: Vec<String>,
    indent: usize,
}

/// For a build script: the seed and the kernels that the environment asks for.
pub fn for_build() -> (u64, Vec<Kernel>) {
    let (seed, count) = (setting("EINKORN_FUZZ_SEED", 1), setting("EINKORN_FUZZ_KERNELS", 20));
    (seed, (0..count).map(|number| kernel(seed, number)).collect())
}

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    match std::env::var(name) {
        Ok(text) if !text.is_empty() => text.parse().unwrap_or_else(|_| panic!("{name} is `{text}`, not a number")),
        _ => default,
    }
}

/// It does not depend on how many others are generated.
fn kernel(seed: u64, number: u64) -> Kernel {
    let mut random = fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..) ^ number.rotate_left(32));
    let favourites = [&Scalar::INTEGERS[..], &Scalar::ALL, &Scalar::ALL].map(|set| set[random.usize(..set.len())]);
    let risks = u32::from(random.u8(..5) == 0);
    let mut generator = Generator {
        random,
        variables: Vec::new(),
        frozen: 0,
        loops: Vec::new(),
        early_return: None,
        favourites,
        risks,
        names: 0,
        lines: Vec::new(),
        indent: 0,
    };
    let has_twin = generator.function(number);
    Kernel { source: generator.lines.join("\n"), has_twin }
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.random.usize(..limit)
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn takes_risk(&mut self) -> bool {
        let takes = self.risks > 0 && self.one_in(3);
        self.risks -= u32::from(takes);
        takes
    }

    fn scalar(&mut self) -> Scalar {
        if self.one_in(5) { self.pick(&Scalar::ALL) } else { self.pick(&self.favourites.clone()) }
    }

    fn integer_type(&mut self) -> Scalar {
        Some(self.scalar()).filter(|ty| ty.is_integer()).unwrap_or(self.favourites[0])
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn declare(&mut self, name: &str, ty: impl Into<Type>, mutable: bool) {
        self.variables.push(Variable { name: name.to_owned(), ty: ty.into(), mutable });
    }

    /// A variable in scope whose type is `wanted`.
    fn variable(&mut self, to_change: bool, wanted: impl Fn(Type) -> bool) -> Option<(String, Type)> {
        let visible = self.variables[if to_change { self.frozen } else { 0 }..].iter();
        let fitting = visible.filter(|variable| wanted(variable.ty) && (variable.mutable || !to_change));
        let fitting: Vec<_> = fitting.map(|variable| (variable.name.clone(), variable.ty)).collect();
        (!fitting.is_empty()).then(|| self.pick(&fitting))
    }

    fn scoped<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.variables.len();
        let result = generate(self);
        self.variables.truncate(mark);
        result
    }

    /// Generates code that changes no outer variable and jumps nowhere outside, as in a guard or a nested closure.
    fn sealed<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let frozen = std::mem::replace(&mut self.frozen, self.variables.len());
        let (loops, early_return) = (std::mem::take(&mut self.loops), self.early_return.take());
        let result = self.scoped(generate);
        (self.frozen, self.loops, self.early_return) = (frozen, loops, early_return);
        result
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push("    ".repeat(self.indent) + text.as_ref());
    }

    /// Writes `open`, an indented scope, and `close` unless it is empty.
    fn block(&mut self, open: impl AsRef<str>, close: &str, body: impl FnOnce(&mut Self)) {
        self.line(open);
        self.indent += 1;
        self.scoped(body);
        self.indent -= 1;
        if !close.is_empty() {
            self.line(close);
        }
    }
}

#[cfg(test)]
mod tests {
    /// Every method in the manual's table of iterators is generated, in a kernel that has a twin.
    #[test]
    fn chains_have_every_documented_method() {
        let kernels = (0..600).map(|number| super::kernel(1, number)).filter(|kernel| kernel.has_twin);
        let source = String::from_iter(kernels.map(|kernel| kernel.source));
        let rows = include_str!("../../../docs/kernel-language.md").lines();
        let rows = rows.filter(|row| row.starts_with("| Adaptors") || row.starts_with("| Consumers"));
        let methods = Vec::from_iter(rows.flat_map(|row| row.split('`').skip(1).step_by(2)));
        assert!(methods.contains(&"zip") && methods.contains(&"fold"), "the table has moved");
        for method in methods.into_iter().filter(|&method| method != "for") {
            assert!(
                [format!(".{method}("), format!(".{method}::<")].iter().any(|call| source.contains(call)),
                "{method}"
            );
        }
    }
}

//! The function around a kernel, and each pattern. In all of them `i` numbers the iteration, below `COUNT`.

use super::sizes::{COLUMNS, COUNT, ROWS, WIDTH};
use super::{Generator, Scalar, Type};

const END: &str = "})))";

fn word(value: &str, ty: Scalar) -> String {
    if ty.is_float() { format!("{value}.to_bits() as u64") } else { format!("{value} as u64") }
}

/// Composes the functions `x * f.0 + f.1`, which is associative and does not commute.
fn composition(ty: Scalar) -> String {
    format!("reducer!((1_{ty}, 0_{ty}), |f, g| (f.0 * g.0, f.1 * g.0 + g.1))")
}

impl Generator {
    /// Returns whether the kernel has a twin.
    pub fn function(&mut self, number: u64) -> bool {
        // The patterns take turns, so that the few kernels of a default build have them all.
        let pattern = number % 20;
        // Only integers combine to the same bits in any order.
        let ty = if pattern < 4 { self.scalar() } else { self.integer_type() };
        let views = format!("out: &mut ViewRef<u64, 2>, y: &mut ViewRef<{ty}, 1>");
        self.block(
            format!("fn kernel_{number}(space: &Space, x: &Inputs, {views}) -> Result<String> {{"),
            "}",
            |this| {
                this.declare("i", Scalar::USIZE, false);
                match pattern {
                    0..4 => this.parallel_for(ty),
                    4..7 => this.chains(),
                    7..9 => this.stores(),
                    9 => this.launched_twice(ty),
                    10 => this.given_function(ty),
                    11 => this.scattered_updates(ty),
                    12 => this.strided_updates(ty),
                    13 => this.atomic_update(ty),
                    14 => this.parallel_reduce(ty),
                    15 => this.ordered_reduce(ty),
                    16 => this.parallel_scan(ty),
                    _ => this.teams(ty),
                }
            },
        );
        pattern < 13
    }

    pub fn body(&mut self, ty: Scalar, statements: usize) {
        self.declaration_of(ty.into());
        self.declaration();
        (0..statements).for_each(|_| self.statement(2));
    }

    /// Each variable that the body left, but for `i`, as a `u64`.
    fn words(&mut self) -> Vec<String> {
        let words = self.variables[1..].iter().flat_map(|variable| {
            let name = &variable.name;
            match variable.ty {
                Type::Scalar(ty) => vec![word(name, ty)],
                Type::Array(ty, len) => vec![word(&format!("{name}[i % {len}]"), ty)],
                Type::Stack(ty) => vec![word(&format!("{name}.0[i / 2 % 3]"), ty)],
                Type::Pair(a, b) => vec![word(&format!("{name}.0"), a), word(&format!("{name}.1"), b)],
                Type::Option(ty) => vec![format!("if let Some(v) = {name} {{ {} }} else {{ 77 }}", word("v", ty))],
                Type::Duo(_) | Type::Shape(_) | Type::Phase => vec![format!("{name}.weight()")],
            }
        });
        words.collect()
    }

    /// Writes every variable to the iteration's row. Some may have to share a column.
    fn report(&mut self) {
        let words = self.words();
        for column in 0..COLUMNS.min(words.len()) {
            let shared = Vec::from_iter(words[column..].iter().step_by(COLUMNS).map(|word| format!("({word})")));
            self.line(format!("out[[i, {column}]] = {};", shared.join(" * 3 + ")));
        }
    }

    /// A value of an integer type that depends on every variable.
    pub fn digest(&mut self, ty: Scalar) -> String {
        let words: Vec<_> = self.words().iter().map(|word| format!("({word})")).collect();
        format!("({}) as {ty}", words.join(" + "))
    }

    /// Opens a launch over one dimension or two.
    pub fn over_range(&mut self, method: &str, reducer: &str, body: impl FnOnce(&mut Self)) {
        let (start, step) = (self.below(9), 2 + self.below(4));
        // A stepped range may end anywhere from just past its last index to the next.
        let end = start + (COUNT - 1) * step + 1 + self.below(step);
        let (range, index, numbered) = match self.below(10) {
            2 => (format!("({start}..{end}).step_by({step})"), "at", Some(format!("(at - {start}) / {step}"))),
            3 => {
                let range = format!("(-40..={}).step_by({step})", end - start - 41);
                (range, "signed: i32", Some(format!("(signed + 40) as usize / {step}")))
            }
            4 => {
                let range = format!("[(0..{ROWS}).step_by(1), (1..{}).step_by({step})]", WIDTH * step);
                (range, "[row, column]", Some(format!("row * {WIDTH} + column / {step}")))
            }
            0 => (format!("[0..{ROWS}, 0..{WIDTH}]"), "[row, column]", Some(format!("row * {WIDTH} + column"))),
            1 => (format!("-7..={}", COUNT - 8), "signed: i32", Some("(signed + 7) as usize".to_owned())),
            _ => (format!("0..{COUNT}"), "i", None),
        };
        self.block(format!("shown(space.{method}(\"fuzz\", {range}, {reducer}kernel!(|{index}| {{"), END, |this| {
            if let Some(number) = numbered {
                this.line(format!("let i = {number};"));
            }
            body(this);
        });
    }

    fn parallel_for(&mut self, ty: Scalar) {
        self.early_return = Some("return".to_owned());
        self.over_range("parallel_for", "", |this| {
            this.body(ty, 3);
            let value = this.stored(ty, 3);
            let (last, transposed) = (format!("{} - i", COUNT - 1), format!("i % {WIDTH} * {ROWS} + i / {WIDTH}"));
            let index = this.pick(&["i", "i", &last, &transposed]);
            this.line(format!("y[{index}] = {value};"));
            this.report();
        });
    }

    fn chains(&mut self) {
        self.over_range("parallel_for", "", |this| {
            (0..3).for_each(|_| this.chain_statement());
            this.report();
        });
    }

    fn stores(&mut self) {
        let has_extra = !self.one_in(3);
        self.line(format!("let mut store = Store::new(space, {has_extra})?;"));
        self.over_range("parallel_for", "", |this| {
            this.body(Scalar::U32, 0);
            let digest = this.digest(Scalar::U32);
            this.line(format!("let value = {digest};"));
            (0..3).for_each(|_| this.store_statement());
        });
        self.line(".and_then(|_| store.contents())");
    }

    fn launched_twice(&mut self, ty: Scalar) {
        let (factor, takes) = (self.literal(ty), self.pick(&["", "move "]));
        self.line(format!("let factor = {factor};"));
        self.block(format!("let mut kernel = kernel!({takes}|i: usize| {{"), "});", |this| {
            this.body(ty, 1);
            let digest = this.digest(ty);
            this.line(format!("y[i] = y[i] * factor + {digest};"));
        });
        self.line(format!("space.parallel_for(\"fuzz\", 0..{COUNT}, &kernel)?;"));
        let (start, step) = (self.below(9), 1 + self.below(4));
        self.line(format!("shown(space.parallel_for(\"fuzz\", ({start}..{COUNT}).step_by({step}), &kernel))"));
    }

    fn given_function(&mut self, ty: Scalar) {
        let takes = self.pick(&["", "move "]);
        self.block(format!("shown(tabulate(space, y, kernel!({takes}|i: usize| {{"), END, |this| {
            this.body(ty, 1);
            let digest = this.digest(ty);
            this.line(format!("let value = {digest};"));
            // Several iterations call it with one `i`.
            if !this.one_in(3) {
                this.line("out[[i, 0]] += value as u64;");
            }
            this.line("value");
        });
    }

    fn atomic_update(&mut self, ty: Scalar) {
        self.line("let bins = y.as_atomic();");
        self.over_range("parallel_for", "", |this| {
            this.body(ty, 1);
            let (bin, value) = (this.expr(Scalar::USIZE, 1), this.digest(ty));
            let operation = this.pick(&["add", "sub", "min", "max", "or", "xor"]);
            this.line(format!("bins.fetch_{operation}({bin} % 7, {value});"));
        });
    }

    fn reducer(&mut self) -> &'static str {
        self.pick(&["Sum", "Sum", "Min", "Max", "BitXor", "BitOr", "Prod"])
    }

    fn parallel_reduce(&mut self, ty: Scalar) {
        let (first, second) = (self.reducer(), self.pick(&["Min", "Max", "MinLoc", "MaxLoc"]));
        let compared = Some(self.scalar()).filter(|&other| other != Scalar::BOOL).unwrap_or(ty);
        self.early_return = Some(format!("return ({}, {})", self.literal(ty), self.literal(compared)));
        self.over_range("parallel_reduce", &format!("({first}, {second}), "), |this| {
            this.body(ty, 2);
            let (digest, value) = (this.digest(ty), this.stored(compared, 2));
            this.line(format!("({digest}, {value})"));
        });
    }

    fn ordered_reduce(&mut self, ty: Scalar) {
        self.over_range("parallel_reduce", &format!("{}, ", composition(ty)), |this| {
            this.body(ty, 1);
            let (factor, digest) = (this.expr(ty, 1), this.digest(ty));
            this.line(format!("({factor} * 4 + 3, {digest} + i as {ty})"));
        });
    }

    fn parallel_scan(&mut self, ty: Scalar) {
        let reducer = self.reducer();
        self.block(format!("shown(space.parallel_scan(\"fuzz\", 0..{COUNT}, {reducer}, kernel!(|i| {{"), "", |this| {
            this.body(ty, 2);
            let digest = this.digest(ty);
            this.line(digest);
        });
        self.block("}, |i, before, value| {", END, |this| {
            this.line("out[[i, 0]] = value as u64;");
            let other = this.expr(ty, 1);
            this.line(format!("y[i] = before ^ {other};"));
        });
    }

    fn teams(&mut self, ty: Scalar) {
        let (size, lanes) =
            (self.pick(&["", ".size(1)", ".size(2)", ".size(4)", ".size(32)"]), self.pick(&["", ".lanes(4)"]));
        let constructor = self.pick(&["new", "new", "large"]);
        self.line(format!("let mut tile = Scratch::<{ty}, 1>::{constructor}([{WIDTH}]);"));
        self.line(format!("let then = {};", composition(ty)));
        let open =
            format!("shown(space.parallel_for(\"fuzz\", Teams::new({ROWS}){size}{lanes}, kernel!(|team: Team| {{");
        self.block(open, END, |this| {
            this.line(format!("let i = team.index() * {WIDTH};"));
            this.declaration_of(ty.into());
            this.statement(1);
            // What this leaves out, or reads first, is fresh scratch.
            let (start, end) = this.pick(&[(0, WIDTH), (0, WIDTH), (0, WIDTH), (1, WIDTH), (0, WIDTH - 1)]);
            let store = this.pick(&["tile[k] = #;", "tile[k] = #;", "tile[k] += #;", "if k % 3 > 0 { tile[k] = #; }"]);
            this.sealed(|this| {
                this.block(format!("team.for_each({start}..{end}, |k| {{"), "});", |this| {
                    this.line("let i = i + k;");
                    this.declaration();
                    this.statement(1);
                    let digest = this.digest(ty);
                    this.line(store.replace('#', &digest));
                });
            });
            if this.one_in(3) {
                let condition = this.condition(1);
                this.block(format!("if {condition} {{"), "}", |this| this.team_step(ty, 0));
            } else {
                this.team_step(ty, 0);
            }
            this.team_step(ty, 1);
            this.line(format!("team.for_each(0..{WIDTH}, |k| y[i + k] = tile[{} - k]);", WIDTH - 1));
        });
    }

    /// Uses scratch that other threads of the team wrote.
    fn team_step(&mut self, ty: Scalar, column: usize) {
        let (reducer, value) = (self.reducer(), self.sealed(|this| this.expr(ty, 1)));
        let all = format!("0..{WIDTH}");
        let step = match self.below(7) {
            4 | 5 => return self.team_updates(ty, column),
            6 => format!(
                "out[[i, {column}]] = team.reduce({all}, then, |k| (tile[k] * 4 + 3, {value} + k as {ty})).1 as u64;"
            ),
            0 => format!("out[[i, {column}]] += team.reduce({all}, {reducer}, |k| tile[k] ^ {value}) as u64;"),
            1 => format!("team.scan({all}, {reducer}, |k| tile[k] + {value}, |k, before| tile[k] = before);"),
            2 => format!("tile[{}] += tile[{}] ^ {value};", self.below(WIDTH), self.below(WIDTH)),
            _ => {
                let lanes = format!("team.reduce(0..k, {reducer}, |lane| tile[lane] - {value})");
                format!("team.for_each({all}, |k| out[[i + k, {column}]] = {lanes} as u64);")
            }
        };
        self.line(step);
    }
}

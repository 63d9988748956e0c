//! Iterator chains, which both a kernel and std accept.
//!
//! Some closures have an effect: each mixes what it sees into a variable of its own. They stand only where std says
//! which items a closure sees.

use super::sizes::{COUNT, INPUT_LEN};
use super::{Generator, Scalar, Type};

#[derive(Clone)]
enum Item {
    Value(Scalar),
    Reference(Scalar),
    Pair(Box<[Item; 2]>),
}

/// What a chain is like, which decides what may follow it.
#[derive(Clone, Copy, Default)]
struct Traits {
    drops_items: bool,
    runs_closures: bool,
    /// It is no `ExactSizeIterator`.
    lacks_length: bool,
    /// A kernel or std cannot reverse it, or std would then run closures on items that are cut off.
    is_one_way: bool,
    has_effects: bool,
    /// It skips items that have effects, which std need not make if none is taken after them.
    skips_effects: bool,
    /// It is a loop in a loop, which few methods may follow. Nothing is joined to such a chain.
    is_nested: bool,
}

impl Traits {
    fn or(self, other: Self) -> Self {
        Self {
            drops_items: self.drops_items | other.drops_items,
            runs_closures: self.runs_closures | other.runs_closures,
            lacks_length: self.lacks_length | other.lacks_length,
            is_one_way: self.is_one_way | other.is_one_way,
            has_effects: self.has_effects | other.has_effects,
            skips_effects: self.skips_effects | other.skips_effects,
            is_nested: false,
        }
    }
}

struct Chain {
    text: String,
    item: Item,
    traits: Traits,
    /// The variables that its closures change.
    traces: Vec<String>,
}

impl Chain {
    fn then(&mut self, call: impl AsRef<str>) {
        self.text = format!("{}.{}", self.text, call.as_ref());
    }
}

#[derive(Clone, Copy)]
enum Gives {
    Value(Scalar),
    Condition,
    Option(Scalar),
    Items(Scalar),
}

impl Generator {
    /// Consumes a chain, and keeps its result and what its closures saw.
    pub fn chain_statement(&mut self) {
        let (value, ty, traces) = self.sealed(|this| {
            let (ty, adaptors) = (this.integer_type(), this.below(5));
            let ty = if this.one_in(8) { this.pick(&[Scalar::F32, Scalar::F64]) } else { ty };
            let mut chain = this.source(ty);
            (0..adaptors).for_each(|_| this.adaptor(&mut chain));
            this.sometimes_nest(&mut chain);
            let (value, ty) = this.consumer(&mut chain);
            (value, ty, chain.traces)
        });
        traces.iter().for_each(|trace| self.line(format!("let mut {trace} = 1_u32;")));
        self.keep(&value, ty);
        if !traces.is_empty() {
            let mixed = traces.into_iter().reduce(|sum, trace| format!("({sum} * 3 + {trace})"));
            self.keep(&mixed.unwrap_or_default(), Scalar::U32);
        }
    }

    /// A loop over a chain, whose body is any statement. The chain names no variable that the body could change.
    pub fn chain_loop(&mut self, nesting: u32) {
        let outer = self.variables.split_off(1);
        let frozen = std::mem::replace(&mut self.frozen, 0);
        let ty = self.integer_type();
        let mut chain = self.source(ty);
        (0..=self.below(3)).for_each(|_| self.adaptor(&mut chain));
        self.sometimes_nest(&mut chain);
        self.variables.extend(outer);
        self.frozen = frozen;
        chain.traces.iter().for_each(|trace| self.line(format!("let mut {trace} = 1_u32;")));
        let (label, items, item) = (self.name("'l"), self.name("items"), self.name("item"));
        // An array or a slice that is made for the chain would not outlast a `let`.
        if !chain.traits.is_nested && !["].iter()", ").iter()"].iter().any(|temporary| chain.text.contains(temporary)) {
            self.line(format!("let {items} = {};", chain.text));
            chain.text = items;
        }
        self.block(format!("{label}: for {item} in {} {{", chain.text), "}", |this| {
            let (pattern, word) = this.digested(&chain.item);
            this.line(format!("let {pattern} = {item};"));
            this.keep(&word, Scalar::U32);
            this.loop_body(label, nesting);
        });
        chain.traces.iter().for_each(|trace| self.keep(trace, Scalar::U32));
    }

    fn source(&mut self, ty: Scalar) -> Chain {
        let mut traits = Traits::default();
        let array = self.variable(false, |other| matches!(other, Type::Array(item, _) if item == ty));
        let (text, item) = match self.below(10) {
            0..3 if ty.is_integer() => {
                let (range, has_length) = self.short_range(ty);
                traits.lacks_length = !has_length;
                (format!("({range})"), Item::Value(ty))
            }
            3 | 4 => {
                let (array, len) = match array {
                    Some((name, Type::Array(_, len))) => (name, len),
                    _ => (self.value(Type::Array(ty, 4), 1), 4),
                };
                match self.below(3) {
                    0 => (format!("{array}.iter()"), Item::Reference(ty)),
                    1 => {
                        let (at, end) = (format!("i % {len}"), len + usize::from(self.takes_risk()));
                        let part = self.pick(&["#..", "..#", "# / 2..=#", &format!("#..{end}")]).replace('#', &at);
                        (format!("{array}[{part}].iter()"), Item::Reference(ty))
                    }
                    _ => (format!("{array}.into_iter()"), Item::Value(ty)),
                }
            }
            5 => {
                let (skipped, taken) = (self.below(INPUT_LEN - COUNT), self.below(9));
                (format!("x.{ty}s.iter().skip(i + {skipped}).take({taken})"), Item::Reference(ty))
            }
            6 if ty == Scalar::I32 => (format!("{}.iter()", self.grid_slice()), Item::Reference(ty)),
            7 if ty.is_integer() => {
                (traits.lacks_length, traits.is_one_way) = (true, true);
                let step = self.pick(&["", ".step_by(3)", ".skip(2)"]);
                (format!("({}..){step}.take(i % 7)", self.expr(ty, 0)), Item::Value(ty))
            }
            8 if self.one_in(2) => {
                traits =
                    Traits { drops_items: true, runs_closures: true, lacks_length: true, is_one_way: true, ..traits };
                (format!("above(&x.{ty}s, i, {})", self.expr(ty, 0)), Item::Value(ty))
            }
            _ => (format!("x.{ty}s.slice(i..i + i % {}).iter()", 2 + self.below(9)), Item::Reference(ty)),
        };
        Chain { text, item, traits, traces: Vec::new() }
    }

    /// Declares the item's numbers, and adds each to `words` as a `u32`.
    fn pattern(&mut self, item: &Item, words: &mut Vec<String>) -> String {
        match item {
            &Item::Value(ty) => {
                let name = self.name("a");
                self.declare(&name, ty, false);
                words.push(format!("{name} as u32"));
                name
            }
            &Item::Reference(ty) => format!("&{}", self.pattern(&Item::Value(ty), words)),
            Item::Pair(parts) => format!("({}, {})", self.pattern(&parts[0], words), self.pattern(&parts[1], words)),
        }
    }

    /// A pattern for an item, and a `u32` that depends on all of it.
    fn digested(&mut self, item: &Item) -> (String, String) {
        let mut words = Vec::new();
        let pattern = self.pattern(item, &mut words);
        (pattern, format!("({})", words.join(" * 7 + ")))
    }

    fn item_closure(&mut self, chain: &mut Chain, by_reference: bool, gives: Gives) -> String {
        // A fault is an effect too.
        let risks = std::mem::take(&mut self.risks);
        let closure = self.sealed(|this| {
            let (pattern, word) = this.digested(&chain.item);
            let test = format!("({word} % {} {} 0)", 2 + this.below(4), this.pick(&["==", "!=", "!="]));
            let mut body = match gives {
                Gives::Value(ty) if ty.is_integer() => format!("({word} as {ty} ^ {})", this.expr(ty, 0)),
                Gives::Value(ty) => format!("tame(({word} % 64) as {ty} * {})", this.expr(ty, 0)),
                Gives::Condition if this.one_in(4) => this.condition(0),
                Gives::Condition => test,
                Gives::Option(ty) => format!("{test}.then_some({word} as {ty} + {})", this.expr(ty, 0)),
                Gives::Items(ty) => match this.below(5) {
                    0 => format!("{test}.then_some({word} as {ty})"),
                    1 => format!("[{word} as {ty}, {}]", this.expr(ty, 0)),
                    2 => format!("(0..{word} % 4).rev().map(move |k| (k + {word}) as {ty})"),
                    3 => format!("x.{ty}s.iter().skip({word} as usize % 300).take(3).copied()"),
                    _ => format!("{word} as {ty} & 3..3"),
                },
            };
            if this.one_in(3) {
                let trace = this.name("seen");
                body = format!("{{ {trace} = {trace} * 31 + {word}; {body} }}");
                chain.traces.push(trace);
                chain.traits.has_effects = true;
            }
            format!("|{}{pattern}| {body}", if by_reference { "&" } else { "" })
        });
        (self.risks, chain.traits.runs_closures) = (risks, true);
        closure
    }

    fn count(&mut self, least: usize) -> String {
        match self.below(8) {
            0 => "usize::MAX".to_owned(),
            1..4 => format!("i % {} + {least}", 2 + self.below(5)),
            _ => (least + self.below(4)).to_string(),
        }
    }

    fn adaptor(&mut self, chain: &mut Chain) {
        let (before, ty) = (chain.traits, self.integer_type());
        // Whether a position no longer tells how many items come before it.
        let counts = before.drops_items || before.lacks_length;
        match if before.is_nested { self.pick(&[0, 2, 3, 14]) } else { self.below(17) } {
            0 | 1 => {
                let closure = self.item_closure(chain, false, Gives::Value(ty));
                chain.then(format!("map({closure})"));
                chain.item = Item::Value(ty);
            }
            choice @ 2..6 => {
                let method = ["filter", "filter_map", "take_while", "skip_while"][choice - 2];
                let maps = method == "filter_map";
                let closure = self.item_closure(chain, !maps, if maps { Gives::Option(ty) } else { Gives::Condition });
                chain.then(format!("{method}({closure})"));
                if maps {
                    chain.item = Item::Value(ty);
                }
                (chain.traits.drops_items, chain.traits.lacks_length) = (true, true);
                chain.traits.is_one_way |= method.ends_with("while");
            }
            6 => {
                chain.then("enumerate()");
                chain.item = Item::Pair(Box::new([Item::Value(Scalar::USIZE), chain.item.clone()]));
                chain.traits.is_one_way |= counts;
            }
            7 | 8 => {
                let (method, least) = self.pick(&[("skip", 0), ("step_by", 1)]);
                let least = least - usize::from(least > 0 && self.takes_risk());
                chain.then(format!("{method}({})", self.count(least)));
                chain.traits.drops_items |= before.runs_closures;
                chain.traits.is_one_way |= counts || before.runs_closures;
                chain.traits.skips_effects |= before.has_effects && method == "skip";
            }
            9 if !before.skips_effects => {
                chain.then(format!("take({})", self.count(0)));
                chain.traits.is_one_way |= counts || before.has_effects;
            }
            // std may or may not take one more item of the first side.
            10 if !before.has_effects => {
                let other = self.second_chain(ty, |other| !other.traits.drops_items);
                chain.text = match self.below(4) {
                    0 => format!("std::iter::zip({}, {})", chain.text, other.text),
                    _ => format!("{}.zip({})", chain.text, other.text),
                };
                chain.item = Item::Pair(Box::new([chain.item.clone(), other.item]));
                chain.traits = before.or(other.traits);
                chain.traits.is_one_way |= counts || other.traits.lacks_length || other.traits.has_effects;
                chain.traces.extend(other.traces);
            }
            11 => {
                // References to a view and to an array make the loop choose between places.
                let keeps_references = matches!(chain.item, Item::Reference(_)) && self.one_in(2);
                let ty = if let Item::Reference(ty) = chain.item
                    && keeps_references
                {
                    ty
                } else {
                    self.numbers(chain)
                };
                let mut other = self.second_chain(ty, |other| match other.item {
                    Item::Value(item) => item == ty && !keeps_references,
                    Item::Reference(item) => item == ty,
                    Item::Pair(_) => false,
                });
                if !keeps_references {
                    self.numbers(&mut other);
                }
                chain.then(format!("chain({})", other.text));
                chain.traits = Traits { lacks_length: true, ..chain.traits.or(other.traits) };
                chain.traces.extend(other.traces);
            }
            12 | 13 if !before.is_one_way => chain.then("rev()"),
            14 if matches!(chain.item, Item::Reference(_)) => drop(self.numbers(chain)),
            15 if !before.has_effects => {
                chain.then(format!("zip({}..)", self.expr(ty, 0)));
                chain.item = Item::Pair(Box::new([chain.item.clone(), Item::Value(ty)]));
                (chain.traits.lacks_length, chain.traits.is_one_way) = (true, true);
            }
            16 if matches!(chain.item, Item::Value(ty) if ty.is_integer()) => {
                chain.text = format!("ramped({})", chain.text);
                chain.traits = Traits { runs_closures: true, lacks_length: true, is_one_way: true, ..before };
            }
            _ => self.adaptor(chain),
        }
    }

    fn sometimes_nest(&mut self, chain: &mut Chain) {
        if !self.one_in(5) {
            return;
        }
        let ty = self.integer_type();
        let closure = self.item_closure(chain, false, Gives::Items(ty));
        chain.then(self.pick(&["flat_map(#)", "map(#).flatten()"]).replace('#', &closure));
        (chain.item, chain.traits.is_nested) = (Item::Value(ty), true);
        (0..self.below(3)).for_each(|_| self.adaptor(chain));
    }

    fn second_chain(&mut self, ty: Scalar, fits: impl Fn(&Chain) -> bool) -> Chain {
        loop {
            let mut chain = self.source(ty);
            (0..self.below(3)).for_each(|_| self.adaptor(&mut chain));
            if fits(&chain) && chain.text.len() < 200 {
                return chain;
            }
        }
    }

    /// Makes the items plain numbers.
    fn numbers(&mut self, chain: &mut Chain) -> Scalar {
        let ty = match chain.item {
            Item::Value(ty) => ty,
            Item::Reference(ty) => {
                chain.then(self.pick(&["copied()", "cloned()"]));
                ty
            }
            Item::Pair(_) => {
                let ty = self.integer_type();
                let closure = self.item_closure(chain, false, Gives::Value(ty));
                chain.then(format!("map({closure})"));
                ty
            }
        };
        chain.item = Item::Value(ty);
        ty
    }

    fn consumer(&mut self, chain: &mut Chain) -> (String, Scalar) {
        let (pattern, word) = self.scoped(|this| this.digested(&chain.item));
        let (found, ty) = (format!("map_or(77, |{pattern}| {word})"), self.integer_type());
        let number = match chain.item {
            Item::Value(ty) | Item::Reference(ty) => Some(ty),
            Item::Pair(_) => None,
        };
        let integer = number.filter(|ty| ty.is_integer());
        let (call, ty) = match (self.below(23), number, integer) {
            (4 | 6 | 10 | 20 | 22, ..) if chain.traits.is_nested => return self.consumer(chain),
            (0 | 1, ..) => {
                let jump = self.pick(&["", "if w % 5 == 0 { break; } ", "if w % 3 == 0 { continue; } "]);
                let body = format!("let w = {word}; {jump}sum = sum * 5 + w;");
                return (
                    format!("({{ let mut sum = 1_u32; for {pattern} in {} {{ {body} }} sum }})", chain.text),
                    Scalar::U32,
                );
            }
            (2, ..) => {
                let each = format!("{}.for_each(|{pattern}| sum = sum * 5 + {word})", chain.text);
                return (format!("({{ let mut sum = 1_u32; {each}; sum }})"), Scalar::U32);
            }
            (3, ..) => (format!("fold(1_u32, |sum, {pattern}| sum * 5 + {word})"), Scalar::U32),
            (4, ..) => {
                let ty = self.numbers(chain);
                let join = if ty.is_float() { format!("{ty}::max") } else { "|p, q| p * 3 - q".to_owned() };
                (format!("reduce({join}).unwrap_or({})", self.literal(ty)), ty)
            }
            (5, Some(ty), None) => return (format!("tame({}.sum::<{ty}>())", chain.text), ty),
            (choice @ (5 | 6), _, Some(ty)) => (format!("{}::<{ty}>()", ["sum", "product"][choice - 5]), ty),
            (7, ..) => ("count()".to_owned(), Scalar::USIZE),
            (8 | 9, ..) => {
                let method = self.pick(&["any", "all"]);
                (format!("{method}({})", self.item_closure(chain, false, Gives::Condition)), Scalar::BOOL)
            }
            (10, ..) => {
                let test = self.item_closure(chain, false, Gives::Condition);
                (format!("position({test}).unwrap_or(77)"), Scalar::USIZE)
            }
            (11, ..) => (format!("find({}).{found}", self.item_closure(chain, true, Gives::Condition)), Scalar::U32),
            (12, ..) => (format!("find_map({}).unwrap_or(77)", self.item_closure(chain, false, Gives::Option(ty))), ty),
            (13, ..) => (format!("last().{found}"), Scalar::U32),
            (14, _, Some(_)) => (format!("{}().{found}", self.pick(&["min", "max"])), Scalar::U32),
            // Keys that tie show which of the items is kept.
            (15 | 16, ..) => {
                let method = self.pick(&["min_by_key", "max_by_key"]);
                (format!("{method}(|&{pattern}| {word} % 3).{found}"), Scalar::U32)
            }
            (17 | 18, ..) => {
                let (other, other_word) = self.scoped(|this| this.digested(&chain.item));
                let method = self.pick(&["min_by", "max_by"]);
                let order = format!("({word} % 3).cmp(&({other_word} % 3)){}", self.pick(&["", ".reverse()"]));
                (format!("{method}(|&{pattern}, &{other}| {order}).{found}"), Scalar::U32)
            }
            (19, ..) => (format!("next().{found}"), Scalar::U32),
            (20, ..) => (format!("nth({}).{found}", self.count(0)), Scalar::U32),
            (21, ..) => (format!("map(|{pattern}| Stack([{word}, 1, 2])).sum::<Stack<u32>>()[i % 3]"), Scalar::U32),
            (22, ..) => return (format!("hashed({}.map(|{pattern}| {word}))", chain.text), Scalar::U32),
            _ => return self.consumer(chain),
        };
        (format!("{}.{call}", chain.text), ty)
    }
}

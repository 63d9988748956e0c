//! Elements of views: their bounds, their addresses, and plain loads and stores.

use super::function::{Element, Function, Lanes};
use super::value::{Type, Value, WORD, word};
use crate::launch::Word;
use einkorn_ir::{Access, Address, Binary, Scalar, Site, ViewId};

/// Up to this many scalars apart, the lanes are loaded together with what lies between them.
const INTERLEAVED: i64 = 4;

impl Function<'_> {
    pub fn locate(&mut self, view: ViewId, indices: &[Value], site: Site) -> Element {
        let (facts, size) = (&self.plan.facts.views[view.index()], self.plan.kernel.views[view.index()].element_size);
        if !facts.in_bounds {
            self.check_bounds(view, indices, site);
        }
        let strides = Vec::from_iter((0..indices.len()).map(|axis| {
            let stride = self.launch_word(Word::Stride(view.index(), axis));
            self.binary(Binary::Mul, &stride, &word(size))
        }));
        let offset = |this: &mut Self, terms: &mut dyn Iterator<Item = (&Value, &Value)>, ty: Type| {
            terms.fold(Value::integer(ty, 0), |sum, (index, stride)| {
                let (index, stride) = (this.cast(index, ty.scalar), this.cast(stride, ty.scalar));
                let term = this.binary(Binary::Mul, &index, &stride);
                this.binary(Binary::Add, &sum, &term)
            })
        };
        let terms = || indices.iter().zip(&strides);
        let fixed = offset(self, &mut terms().filter(|(index, _)| index.is_uniform()), WORD);
        let base = self.out.offset(&format!("%view{}", view.0), &fixed);
        let varying = || terms().filter(|(index, _)| !index.is_uniform());
        let offsets = offset(self, &mut varying(), WORD);
        let lanes = match offsets.line() {
            _ if offsets.is_uniform() => Lanes::Same(base),
            Some((first, step)) => Lanes::Strided(self.out.offset(&base, first), step),
            None if facts.is_small => {
                let (adjacent, offsets) = (offsets.usual_step(), offset(self, &mut varying(), WORD.of(Scalar::I32)));
                Lanes::Scattered { base, offsets, adjacent }
            }
            None => Lanes::Scattered { base, adjacent: offsets.usual_step(), offsets },
        };
        Element { view, lanes }
    }

    fn check_bounds(&mut self, view: ViewId, indices: &[Value], site: Site) {
        let never = Value::from_bits(WORD.of(Scalar::Bool), 0);
        let (mut outside, mut suspect) = (never.clone(), never);
        for (axis, index) in indices.iter().enumerate() {
            let extent = self.launch_word(Word::Extent(view.index(), axis));
            let is_outside = self.out.compare("uge", index, &extent);
            // With all lanes running, the ends of a line speak for it.
            let is_any_outside = match index.line().filter(|_| self.group.mask.is_none() || index.is_uniform()) {
                Some((first, step)) => {
                    let last = self.out.op("add", first, &word(step * i64::from(index.ty.lanes - 1)));
                    let furthest = self.out.intrinsic("umax", &[first.clone(), last]);
                    self.out.compare("uge", &furthest, &extent)
                }
                None => {
                    let running = self.running_and(&is_outside);
                    self.out.any(&running)
                }
            };
            (outside, suspect) =
                (self.out.op("or", &outside, &is_outside), self.out.op("or", &suspect, &is_any_outside));
        }
        let [inside] = self.out.blocks();
        self.out.jump_if(&suspect, false, inside);
        self.fail(&outside, site, indices);
        self.out.enter(inside);
    }

    pub fn address(&mut self, at: Address) -> Element {
        let Element { view, lanes } = self.elements[&at.element].clone();
        let dynamic = at.dynamic.map_or(word(0), |bytes| self.value(bytes));
        let bytes = self.binary(Binary::Add, &dynamic, &word(at.offset));
        let lanes = match lanes {
            _ if !bytes.is_uniform() => {
                let (base, offsets) = self.scattered(lanes);
                let bytes = self.cast(&bytes, offsets.ty.scalar);
                Lanes::Scattered { base, offsets: self.out.op("add", &offsets, &bytes), adjacent: None }
            }
            Lanes::Same(address) => Lanes::Same(self.out.offset(&address, &bytes)),
            Lanes::Strided(address, step) => Lanes::Strided(self.out.offset(&address, &bytes), step),
            Lanes::Scattered { base, offsets, adjacent } => {
                Lanes::Scattered { base: self.out.offset(&base, &bytes), offsets, adjacent }
            }
        };
        Element { view, lanes }
    }

    /// Any lanes, as an address and an offset for each.
    pub fn scattered(&self, lanes: Lanes) -> (String, Value) {
        let apart = |step: i64| Value::by_lane(self.lane_type(Scalar::I32), |lane| lane * step);
        match lanes {
            Lanes::Same(address) => (address, apart(0)),
            Lanes::Strided(address, step) => (address, apart(step)),
            Lanes::Scattered { base, offsets, .. } => (base, offsets),
        }
    }

    /// Another worker may write such a view, and LLVM must then not read a checked index twice.
    fn ordering(&self, view: ViewId) -> (&'static str, &'static str) {
        if self.plan.facts.views[view.index()].meets { ("atomic ", " monotonic") } else { ("", "") }
    }

    pub fn load_view(&mut self, at: Address, scalar: Scalar) -> Value {
        let Element { view, lanes } = self.address(at);
        let stored = match lanes {
            Lanes::Same(address) => {
                let (ty, (atomic, order)) = (WORD.of(scalar).stored(), self.ordering(view));
                self.out.define(ty, format_args!("load {atomic}{ty}, ptr {address}{order}, align {}", scalar.size()))
            }
            lanes => {
                let has_harmless_gaps = self.plan.kernel.views[view.index()].access == Access::Read
                    && self.plan.facts.views[view.index()].is_dense;
                self.load_lanes(lanes, self.lane_type(scalar).stored(), has_harmless_gaps)
            }
        };
        self.out.loaded(stored, scalar)
    }

    pub fn store_view(&mut self, at: Address, value: &Value) {
        let (Element { view, lanes }, value) = (self.address(at), self.out.stored(value));
        match lanes {
            Lanes::Same(address) if value.is_uniform() => {
                let (atomic, order) = self.ordering(view);
                self.out.line(format_args!(
                    "store {atomic}{value}, ptr {address}{order}, align {}",
                    value.ty.scalar.size()
                ));
            }
            lanes => self.store_lanes(lanes, &value),
        }
    }

    /// Runs `access` with lanes that are usually adjacent, in one branch for when they are and one for when they are not.
    fn as_they_lie(&mut self, lanes: Lanes, size: i64, mut access: impl FnMut(&mut Self, Lanes)) {
        let (Lanes::Scattered { base, offsets, adjacent: Some(step) }, None) = (&lanes, &self.group.mask) else {
            return access(self, lanes);
        };
        if *step != size {
            return access(self, lanes);
        }
        let first = self.out.lane(offsets, &word(0));
        let expected = self.out.op("add", &first, &Value::by_lane(offsets.ty, |lane| lane * step));
        let differs = self.out.compare("ne", offsets, &expected);
        let ([apart, end], any) = (self.out.blocks(), self.out.any(&differs));
        self.out.jump_if(&any, true, apart);
        let address = self.out.offset(base, &first);
        access(self, Lanes::Strided(address, size));
        self.out.jump(end);
        self.out.enter(apart);
        access(self, lanes);
        self.out.enter(end);
    }

    pub fn load_lanes(&mut self, lanes: Lanes, ty: Type, may_read_gaps: bool) -> Value {
        let (size, result) = (i64::from(ty.scalar.size()), self.out.slots(ty, 1));
        self.as_they_lie(lanes, size, |this, lanes| {
            let load = |this: &mut Self, ty: Type, address: &str| {
                this.out.define(ty, format_args!("load {ty}, ptr {address}, align {size}"))
            };
            let zeros = Value::from_bits(ty, 0);
            let value = match (lanes, this.group.mask.is_none()) {
                (Lanes::Strided(address, step), true) if step == size => load(this, ty, &address),
                (Lanes::Strided(address, step), true)
                    if may_read_gaps && step % size == 0 && (2..=INTERLEAVED).contains(&(step / size)) =>
                {
                    let apart = step / size;
                    let all = load(this, Type { lanes: (ty.lanes - 1) * apart as u32 + 1, ..ty }, &address);
                    this.out.shuffle([&all, &all], ty.lanes, |lane| lane * apart)
                }
                (Lanes::Strided(address, step), true) => (0..i64::from(ty.lanes)).fold(zeros, |vector, lane| {
                    let address = this.out.offset(&address, &word(lane * step));
                    let one = load(this, Type { lanes: 1, ..ty }, &address);
                    this.out.with_lane(&vector, &word(lane), &one)
                }),
                (lanes, _) => {
                    let (name, pointer, address) = this.masked_operand(lanes, size, ["load", "gather"], ty);
                    let (mask, align) = (this.mask(), size.to_string());
                    let operands = [
                        (pointer, &*address),
                        ("i32".to_owned(), &align),
                        (mask.ty.to_string(), &mask.text),
                        (ty.to_string(), &zeros.text),
                    ];
                    let call = this.out.call(ty, name, &operands);
                    this.out.define(ty, call)
                }
            };
            this.out.set(&result, &value);
        });
        self.out.get(&result)
    }

    pub fn store_lanes(&mut self, lanes: Lanes, value: &Value) {
        let (value, size) = (self.out.spread(value, self.group.lanes), i64::from(value.ty.scalar.size()));
        self.as_they_lie(lanes, size, |this, lanes| match (lanes, this.group.mask.is_none()) {
            (Lanes::Strided(address, step), true) if step == size => {
                this.out.line(format_args!("store {value}, ptr {address}, align {size}"));
            }
            (Lanes::Strided(address, step), true) => (0..i64::from(value.ty.lanes)).for_each(|lane| {
                let (address, one) =
                    (this.out.offset(&address, &word(lane * step)), this.out.lane(&value, &word(lane)));
                this.out.line(format_args!("store {one}, ptr {address}, align {size}"));
            }),
            (lanes, _) => {
                let (name, pointer, address) = this.masked_operand(lanes, size, ["store", "scatter"], value.ty);
                let (mask, align) = (this.mask(), size.to_string());
                let operands = [
                    (value.ty.to_string(), &*value.text),
                    (pointer, &address),
                    ("i32".to_owned(), &align),
                    (mask.ty.to_string(), &mask.text),
                ];
                let call = this.out.call("void", name, &operands);
                this.out.line(call);
            }
        });
    }

    /// The intrinsic's name, and the type and the text of its address.
    fn masked_operand(
        &mut self,
        lanes: Lanes,
        size: i64,
        [adjacent, apart]: [&str; 2],
        ty: Type,
    ) -> (String, String, String) {
        match lanes {
            Lanes::Strided(address, step) if step == size => {
                (format!("masked.{adjacent}.{}.p0", ty.suffix()), "ptr".to_owned(), address)
            }
            lanes => {
                let (base, offsets) = self.scattered(lanes);
                let name = format!("masked.{apart}.{}.v{}p0", ty.suffix(), ty.lanes);
                (name, format!("<{} x ptr>", ty.lanes), self.out.offset(&base, &offsets))
            }
        }
    }
}

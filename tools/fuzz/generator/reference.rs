//! References to variables and their parts, and references that are chosen at run time.

use super::{Generator, Scalar, Type};

impl Generator {
    /// Changes a variable through a reference.
    pub fn borrowing_statement(&mut self) {
        let Some((name, whole)) = self.variable(true, |_| true) else { return self.declaration() };
        let (spare, value) = (self.name("v"), self.value(whole, 1));
        let statement = match whole {
            Type::Array(item, len) if item.is_integer() && !self.one_in(4) => {
                let (adaptor, at) = (self.pick(&["", ".rev()", ".skip(1)", ".step_by(2)"]), self.below(len));
                let body = format!("*item += {spare}[k] + k as {item}");
                match self.below(9) {
                    0 => format!("{name}.swap({at}, i % {len});"),
                    1 => format!("{name}.reverse();"),
                    2 => format!("{name}.iter_mut(){adaptor}.enumerate().for_each(|(k, item)| {body});"),
                    3 => format!(
                        "for (a, b) in {name}.iter_mut(){adaptor}.zip(&mut {spare}) {{ std::mem::swap(a, b); }}"
                    ),
                    4 => format!("{name}.{};", self.pick(&["sort()", "sort_by(|p, q| (q & 3).cmp(&(p & 3)))"])),
                    5 => format!("for item in {name}[i % {len}..].iter_mut(){adaptor} {{ *item ^= {spare}[{at}]; }}"),
                    6 => format!(
                        "if let Some(item) = {name}.iter_mut(){adaptor}.find(|item| **item & 1 == 0) {{ *item += 5; }}"
                    ),
                    _ => format!("for (k, item) in {name}.iter_mut().enumerate(){adaptor} {{ {body}; }}"),
                }
            }
            Type::Option(ty) if !self.one_in(4) => match self.below(3) {
                0 => format!("{spare} = {name}.take();"),
                1 => format!("{spare} = {name}.replace({});", self.literal(ty)),
                _ => format!("{spare} = Some(exchange({}, {name}.get_or_insert(x.some_{ty})));", self.literal(ty)),
            },
            _ if self.one_in(3) => {
                format!(
                    "let (old, new) = ({name}, {spare}); *(if i % 3 == 0 {{ &mut {name} }} else {{ &mut {spare} }}) = if i % 2 == 0 {{ old }} else {{ new }};"
                )
            }
            _ if self.one_in(3) => format!("{spare} = std::mem::replace(&mut {name}, {spare});"),
            Type::Duo(_) | Type::Shape(_) | Type::Phase if self.one_in(2) => {
                format!("{spare} = std::mem::take(&mut {name});")
            }
            _ => format!("std::mem::swap(&mut {spare}, &mut {name});"),
        };
        self.line(format!("let mut {spare} = {value};"));
        self.line(statement);
        self.declare(&spare, whole, true);
    }

    /// Writes through one of several references.
    pub fn choosing_statement(&mut self) {
        let ty = self.integer_type();
        let (spare, chosen, first) = (self.name("v"), self.name("r"), self.expr(ty, 0));
        self.line(format!("let mut {spare} = {first};"));
        if self.place(ty, true).is_none() {
            let (name, whole) = (self.name("v"), self.pick(&[Type::Array(ty, 2), Type::Array(ty, 9), Type::Duo(ty)]));
            let value = self.value(whole, 1);
            self.line(format!("let mut {name} = {value};"));
            self.declare(&name, whole, true);
        }
        let [p, q] = [(); 2].map(|()| self.place(ty, true).expect("a variable holds this type"));
        let (n, value) = (self.expr(Scalar::USIZE, 0), self.expr(ty, 1));
        let choice = match self.below(5) {
            0 => format!("if {} {{ &mut {p} }} else {{ &mut {q} }}", self.condition(0)),
            1 => format!("match {n} % 3 {{ 0 => &mut {p}, 1 => &mut {spare}, _ => &mut {q} }}"),
            2 => format!("lesser(&mut {p}, &mut {spare})"),
            3 => format!("lesser(if at == 0 {{ &mut {p} }} else {{ &mut {q} }}, &mut {spare})"),
            _ => format!("&mut *[&mut {p}, &mut {spare}][at]"),
        };
        let change =
            self.pick(&["*# += by", "*# = *# * 3 - by", "exchange(by, #)", "advance(#)"]).replace('#', &chosen);
        self.line(format!("let (at, by) = ({n} % 2, {value});"));
        self.line(format!("match {choice} {{ {chosen} => {{ {change}; }} }}"));
        self.declare(&spare, ty, true);
    }

    /// Reads a variable, an input or a constant through one of several references.
    pub fn chosen_value(&mut self, ty: Scalar) -> String {
        let ([p, q, r], n) = ([(); 3].map(|()| self.expr(ty, 0)), self.expr(Scalar::USIZE, 0));
        match self.below(3) {
            0 => format!("(*[&{p}, &{q}, &{r}][{n} % 3])"),
            1 => format!("({{ let seen = if {n} % 2 == 0 {{ &{p} }} else {{ &{q} }}; *seen }})"),
            _ => format!("({{ let seen = match {n} % 3 {{ 0 => &{p}, 1 => &{q}, _ => &{r} }}; *seen }})"),
        }
    }
}

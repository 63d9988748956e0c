"""Writes random workunits that plain Python can run too. Their integers stay far below 2**63."""

import random

PRELUDE = """
import math

TABLE = (3, -1, 4, 1, -5, 9, 2, -6, 5, 3)


class Pair:
    def __init__(self, first, second):
        self.first = first
        self.second = second

    def turned(self):
        return Pair(self.second, self.first - self.second)

    def bump(self, step):
        self.first = (self.first + step) % 101


def clamp(value, low=-50, high=50):
    if value < low:
        return low
    elif value > high:
        return high
    return value


def split(value):
    for k in range(2, 5):
        if value % k == 0:
            return k, value // k
    return 1, value
"""

INTEGERS, FLOATS = ["a", "b", "c"], ["x", "y"]


class Writer:
    def __init__(self, seed, has_floats):
        self.random, self.has_floats, self.counters = random.Random(seed), has_floats, []

    def one_of(self, *forms):
        return self.random.choice(forms)()

    def integer(self, depth=2):
        if depth == 0:
            leaves = [*INTEGERS, *self.counters, "i", "n", "data[i]", "pair.first", str(self.random.randint(-9, 9))]
            return f"({self.random.choice(leaves)})"

        def i():
            return self.integer(depth - 1)

        forms = [
            lambda: f"({i()} {self.random.choice('+-*&|^')} {i()})",
            lambda: f"({i()} {self.random.choice(['//', '%'])} ({i()} or 3))",
            lambda: f"({i()} {self.random.choice(['//', '%'])} {self.random.choice([1, 2, 3, 8, -2, -7])})",
            lambda: f"({i()} >> {i()} % 70)",
            lambda: f"({i()} % 9 << {i()} % 5)",
            lambda: f"(({i()} % 7 - 3) ** ({i()} % 4))",
            lambda: f"({i()} if {self.truth(depth - 1)} else {i()})",
            lambda: f"({i()} {self.random.choice(['and', 'or'])} {i()})",
            lambda: f"{self.random.choice(['min', 'max'])}({i()}, {i()})",
            lambda: f"{self.random.choice(['abs', '-', '~', 'clamp'])}({i()} + 0)",
            lambda: f"({self.truth(depth - 1)} + 0)",
            lambda: f"TABLE[{i()} % 10]",
            lambda: f"cells[{i()} % 3]",
            lambda: f"({i()}, {i()})[{i()} % 2]",
            lambda: f"split({i()})[1]",
            lambda: f"sum(t * {self.integer(0)} for t in range({i()} % 4) if t != 1)",
        ]
        if self.has_floats:
            forms.append(
                lambda: (
                    f"{self.random.choice(['int', 'round', 'math.floor', 'math.ceil'])}({self.float(depth - 1)} % 99)"
                )
            )
        return self.one_of(*forms)

    def float(self, depth=2):
        if depth == 0:
            return f"({self.random.choice([*FLOATS, 'scale', '0.5', '-2.25', '(i / 4)'])})"

        def f():
            return self.float(depth - 1)

        return self.one_of(
            lambda: f"({f()} {self.random.choice('+-*')} {self.one_of(f, lambda: self.integer(depth - 1))})",
            lambda: f"({f()} {self.random.choice(['/', '//', '%'])} {self.random.choice(['1.5', '-0.75', '3'])})",
            lambda: f"({self.integer(depth - 1)} / 7)",
            lambda: f"math.sqrt(abs({f()}))",
            lambda: f"math.copysign({f()}, {self.integer(0)})",
            lambda: f"{self.random.choice(['min', 'max'])}({f()}, {f()})",
            lambda: f"({f()} if {self.truth(depth - 1)} else {f()})",
        )

    def truth(self, depth=2):
        def number():
            return self.float(depth) if self.has_floats and self.random.random() < 0.3 else self.integer(depth)

        def order():
            return self.random.choice(["<", "<=", ">", ">=", "==", "!="])

        forms = [
            lambda: f"({number()} {order()} {number()})",
            lambda: f"({number()} {order()} {number()} {order()} {number()})",
        ]
        if depth > 0:
            forms += [
                lambda: f"({self.truth(depth - 1)} {self.random.choice(['and', 'or'])} {self.truth(depth - 1)})",
                lambda: f"(not {self.integer(depth - 1)})",
                lambda: f"({self.integer(0)} in (1, 2, {self.integer(0)}))",
            ]
        return self.one_of(*forms)

    def block(self, depth, count=2):
        return ["    " + line for _ in range(count) for line in self.statement(depth)]

    def loop(self, depth):
        counter = f"k{len(self.counters)}"
        bounds = f"{self.integer(1)} % 5, {self.integer(1)} % 7 - 1, {self.random.choice(['1', '2', '-1', '-3', '(n or 1)'])}"
        head = self.one_of(
            lambda: [f"for {counter} in range({bounds}):"],
            lambda: [f"for {counter} in reversed(range({self.integer(0)} % 4)):"],
            lambda: [f"for _, {counter} in enumerate(({self.integer(0)}, 2)):"],
            lambda: [f"{counter} = 0", f"while {counter} < 4 and {self.truth(1)}:", f"    {counter} += 1"],
        )
        self.counters.append(counter)
        body = self.block(depth - 1)
        self.counters.pop()
        return [*head, *body, *(["else:", *self.block(0, 1)] if self.random.random() < 0.3 else [])]

    def statement(self, depth):
        a, b = self.random.sample(INTEGERS, 2)
        forms = [
            lambda: [f"{a} = {self.integer()} % 201 - 100"],
            lambda: [f"{a} {self.random.choice('+-^')}= {self.integer(1)} % 9"],
            lambda: [f"{a}, {b} = {b}, clamp({a} + {self.integer(1)})"],
            lambda: [f"cells[{self.integer(1)} % 3] {self.random.choice(['=', '+='])} {self.integer(1)} % 50"],
            lambda: [f"pair.bump({self.integer(1)})"],
            lambda: ["pair = pair.turned()", "pair.second %= 60"],
            lambda: [f"out[i][5] = (out[i][5] + {self.integer(1)}) % 999"],
        ]
        if self.has_floats:
            forms.append(lambda: [f"{self.random.choice(FLOATS)} = math.fmod({self.float()}, 64)"])
        if self.counters:
            forms.append(lambda: [f"if {self.truth(1)}:", f"    {self.random.choice(['break', 'continue', 'return'])}"])
        if depth > 0:
            forms += 2 * [
                lambda: [
                    f"if {self.truth()}:",
                    *self.block(depth - 1),
                    *self.one_of(list, lambda: ["else:", *self.block(depth - 1)]),
                ],
                lambda: self.loop(depth),
            ]
        return self.one_of(*forms)


def source(seed, has_floats):
    lines = [
        "def work(i, n, scale, data, out, floats):",
        "    a, b, c, cells, pair = i, n - i, 1, [0, i, 2], Pair(i, 3)",
        *(["    x, y = scale, i / 8"] if has_floats else []),
        *Writer(seed, has_floats).block(2, 6),
        "    out[i][0], out[i][1], out[i][2], out[i][3], out[i][4] = a, b, c, sum(cells), pair.first - pair.second",
        *(["    floats[i] = x - y"] if has_floats else []),
    ]
    return PRELUDE + "\n\n" + "\n".join(lines) + "\n"

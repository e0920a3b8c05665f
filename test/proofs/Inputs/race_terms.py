"""Code as a graph of terms, which can be printed as MLIR and evaluated."""
import functools
import itertools
import typing

WIDTHS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64, "f16": 16, "f32": 32}


class Invalid(Exception):
    """MLIR would reject the op, or cannot lower it."""


class Undefined(Exception):
    """The run has undefined behaviour."""


class Unsure(Exception):
    """MLIR's documentation leaves the run open, or it is too large. It never counts."""


def need(condition, otherwise=Invalid):
    if not condition:
        raise otherwise


def listed(items, separator=", "):
    return separator.join("?" if item is None else str(item) for item in items)


class Type(typing.NamedTuple):
    element: str
    kind: str = ""
    shape: tuple = ()  # None is a dynamic size.
    layout: tuple = ()  # The offset, then the strides.

    def __str__(self):
        layout = self.layout and (f", strided<[{listed(self.layout[1:])}], "
                                  f"offset: {listed(self.layout[:1])}>")
        inner = listed([*self.shape, self.element], "x")
        return f"{self.kind}<{inner}{layout or ''}>" if self.kind else inner

    def of(self, element):
        return self._replace(element=element)

    def sized(self, shape):
        return self._replace(shape=tuple(shape))

    width = property(lambda self: WIDTHS[self.element])
    is_float = property(lambda self: self.element[0] == "f")
    scalar = property(lambda self: Type(self.element))


INDEX, BOOL = Type("index"), Type("i1")


def grid(shape):
    return itertools.product(*map(range, shape))


class Array(typing.NamedTuple):
    """Any value. Items are signed integers, floats, None for poison, or a memref's addresses."""
    shape: tuple
    items: list

    def has(self, position):
        return all(0 <= i < size for i, size in zip(position, self.shape))

    def place(self, position):
        flat = 0
        for i, size in zip(position, self.shape):
            need(0 <= i < size, Undefined)
            flat = flat * size + i
        return flat

    def at(self, position):
        return self.items[self.place(position)]


def scalar(item):
    return Array((), [item])


def terms_in(argument):
    if isinstance(argument, Term):
        return [argument]
    return [t for part in argument for t in terms_in(part)] if type(argument) is tuple else []


class Term:
    """One op. `make(*arguments)` builds it again, so an edit needs to know no op."""
    numbers = itertools.count()

    def __init__(self, make, arguments, type, text, run):
        self.make, self.arguments = make, arguments
        self.type, self.text, self.run = type, text, run
        self.name = f"%v{next(self.numbers)}_"
        self.parts = terms_in(arguments)
        self.regions = [part for part in self.parts if part.make is region]
        self.operands = [part for part in self.parts if part.make is not region]
        self.free = {self} if make is variable else set().union(*(p.free for p in self.parts))
        if make is region:
            self.free -= set(arguments[0])

    def __str__(self):
        return self.name

    def walk(self):
        return list(dict.fromkeys([*(t for part in self.parts for t in part.walk()), self]))


def op(describe):
    """Makes a builder of terms from a function that gives a type, MLIR text and a model."""
    @functools.wraps(describe)
    def make(*arguments):
        if missing := describe.__code__.co_argcount - len(arguments):
            arguments += describe.__defaults__[-missing:]
        return Term(make, arguments, *describe(*arguments))
    return make


@op
def variable(type, role):
    return type, None, None


@op
def region(parameters, body):
    return body.type, None, None


@op
def block(statements):
    """Fixes the order of ops with effects, and gives the last."""
    for i, statement in enumerate(statements[:-1]):
        # The rule's copy would leave out an op that nothing uses.
        need(not statement.type or any(statement in s.walk() for s in statements[i + 1:]))
    if not statements or not statements[-1].type:
        return None, None, lambda s: None
    return statements[-1].type, "", lambda s: s[statements[-1]]


def emit(term, names):
    """The lines that compute `term`. `names` has the terms in scope, and gains the new ones."""
    if term in names:
        return []
    lines = [line for operand in term.operands for line in emit(operand, names)]
    names[term] = term.name if term.text else names[term.operands[-1]] if term.type else ""
    if text := term.text:
        for operand in term.operands:
            text = text.replace(operand.name, names[operand])
        for part in term.regions:
            parameters, body = part.arguments
            inner = {t: name for t, name in names.items() if t is not term}
            inner.update((p, p.name) for p in parameters)
            end = f"{text.split('.')[0]}.yield"
            code = emit(body, inner)
            typed = body.type and f"{inner[body]} : {body.type}"
            text = text.replace(part.name, "\n".join([*code, f"{end} {typed or ''}"]))
        lines.append(f"{term} = {text}" if term.type else text)
    return lines


class Machine:
    """What one run changes: memory, and the choices that the semantics leaves open."""

    def __init__(self, heap, choices):
        self.heap, self.choices, self.chosen, self.steps = list(heap), choices, 0, 0

    def choose(self):
        self.chosen += 1
        return self.choices >> self.chosen - 1 & 1


class Scope(dict):
    """The values of terms, computed in the order in which `emit` prints them."""

    def __init__(self, values, machine):
        super().__init__(values)
        self.machine = machine

    def evaluate(self, term):
        if term not in self:
            for operand in term.operands:
                self.evaluate(operand)
            self.machine.steps += 1
            self[term] = term.run(self)
        return self[term]

    def call(self, part, *values):
        inner = Scope(self, self.machine)
        inner.update(zip(part.arguments[0], values))
        return inner.evaluate(part.arguments[1])

    def item(self, term):
        return self[term].items[0]

    def numbers(self, terms):
        """Static or dynamic indices, which must not be poison."""
        numbers = tuple(t if type(t) is int else self.item(t) for t in terms)
        need(None not in numbers, Undefined)
        return numbers

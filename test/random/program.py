"""A random function under construction, with the output it must give."""
import itertools
import math

PRINTER = 'func.func private @printMemrefI32(tensor<*xi32> {bufferization.access = "read"})'


def indices(shape):
    return list(itertools.product(*map(range, shape)))


def flatten(index, shape):
    flat = 0
    for i, size in zip(index, shape):
        flat = flat * size + i
    return flat


def listed(items):
    return ", ".join(map(str, items))


def shaped(kind, sizes, element):
    return f"{kind}<{'x'.join(map(str, [*sizes, element]))}>"


def vector(sizes, element="i32"):
    """A vector type, or the scalar type for no sizes."""
    return shaped("vector", sizes, element) if sizes else element


def dense(values, shape):
    if not shape:
        return str(values[0])
    step = math.prod(shape[1:])
    return "[" + listed(dense(values[i * step:(i + 1) * step], shape[1:])
                        for i in range(shape[0])) + "]"


class Program:
    """@main passes in whatever the rules must not know."""

    def __init__(self, name, random, stock_runs_it):
        self.name, self.random = name, random
        # Some rules may be off, so avoid what stock MLIR cannot lower.
        self.stock_runs_it = stock_runs_it
        # Some copies are a `tensor.generate`.
        self.generates = False
        self.body, self.setup, self.arguments, self.expected = [], [], [], []
        self.results, self.helpers = [], {}
        self.names = self.names_from(0)

    def names_from(self, first):
        return (f"%{self.name}_{i}" for i in itertools.count(first))

    def snapshot(self):
        """What `restore` needs to generate the same text once more."""
        lists = [self.body, self.setup, self.arguments]
        return (self.random.getstate(), int(next(self.names).split("_")[-1]),
                [(items, len(items)) for items in lists])

    def restore(self, snapshot):
        state, name, lengths = snapshot
        self.random.setstate(state)
        self.names = self.names_from(name)
        for items, length in lengths:
            del items[length:]

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def op(self, text, lines=None):
        result = next(self.names)
        (self.body if lines is None else lines).append(f"{result} = {text}")
        return result

    def argument(self, constant, constant_type, cast_to=None):
        value = self.op(f"arith.constant {constant} : {constant_type}",
                        self.setup)
        if cast_to:
            value = self.op(
                f"tensor.cast {value} : {constant_type} to {cast_to}",
                self.setup)
        self.arguments.append((value, cast_to or constant_type))
        return value

    def constant(self, number):
        return self.op(f"arith.constant {number} : index")

    def index(self, number, is_size=False):
        """An SSA value, which the rules may or may not see through."""
        if self.chance(0.3) and not (is_size and self.stock_runs_it):
            return self.constant(number)
        return self.argument(number, "index")

    def mixed(self, number):
        return str(number) if self.chance() else self.index(number)

    def check(self, value, value_type, expected):
        self.body.append(f"vector.print {value} : {value_type}")
        self.expected.append(str(int(expected)))

    def check_vector(self, value, shape, expected, element="i32"):
        if not shape:
            return self.check(value, element, expected[0])
        flat = vector([len(expected)], element)
        # In an op that no rule folds, so that the cast below stays out of it.
        value = self.op(f"arith.ori {value}, {value} : "
                        f"{vector(shape, element)}")
        value = self.op(f"vector.shape_cast {value} : "
                        f"{vector(shape, element)} to {flat}")
        self.body.append(f"vector.print {value} : {flat}")
        self.expected.append(f"( {listed(expected)} )")

    def give(self, tensor):
        """Returns a tensor, which the caller then prints."""
        self.results.append(tensor)
        self.helpers[PRINTER] = True

    def split(self, size, parts):
        """`parts` factors of `size`, in random order."""
        factors = []
        for _ in range(parts - 1):
            factor = self.random.choice(
                [d for d in range(1, max(size, 3) + 1) if size % d == 0])
            factors.append(factor)
            size //= factor
        factors.append(size)
        self.random.shuffle(factors)
        return factors

    def permutation(self, count):
        return self.random.sample(range(count), count)

    def result_types(self):
        return listed(t.type for t in self.results)

    def function(self):
        parameters = listed(f"{v}: {t}" for v, t in self.arguments)
        values = f" {listed(t.value for t in self.results)} : {self.result_types()}"
        return "\n  ".join([f"func.func @{self.name}({parameters}) -> ({self.result_types()}) {{",
                            *self.body, f"return{values * bool(self.results)}\n}}"])

    def call(self):
        values = listed(value for value, _ in self.arguments)
        types = listed(value_type for _, value_type in self.arguments)
        names = [f"%{self.name}_result{i}" for i in range(len(self.results))]
        lines = [*self.setup, f"{listed(names)} = " * bool(names) +
                 f"func.call @{self.name}({values}) : ({types}) -> ({self.result_types()})"]
        for name, t in zip(names, self.results):
            lines += [f"{name}_any = tensor.cast {name} : {t.type} to tensor<*xi32>",
                      f"func.call @printMemrefI32({name}_any) : (tensor<*xi32>) -> ()"]
        return lines

    def module(self):
        return "\n".join([*self.helpers, self.function(), "func.func @main() {", *self.call(),
                          "return\n}\n"])

    def output(self):
        return self.expected + [listed(t.elements) for t in self.results]

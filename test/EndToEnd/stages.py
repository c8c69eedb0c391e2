"""Writes programs of maps and reductions, with letters for subscripts."""

from typing import NamedTuple


class Tensor(NamedTuple):
    name: str
    subscripts: str
    element: str


class Stages:
    """`sizes` has the static ones. A body computes %r from %a, %b and so on."""

    def __init__(self, **sizes):
        self.sizes, self.arguments, self.lines = sizes, [], []

    def type(self, tensor):
        sizes = "".join(f"{self.sizes.get(s, '?')}x" for s in tensor.subscripts)
        return f"tensor<{sizes}{tensor.element}>"

    def argument(self, subscripts, element="f32"):
        self.arguments.append(Tensor(f"%in{len(self.arguments)}", subscripts, element))
        return self.arguments[-1]

    def add(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def size(self, letter):
        source = next(a for a in self.arguments if letter in a.subscripts)
        dim = self.add(f"arith.constant {source.subscripts.index(letter)} : index")
        return self.add(f"tensor.dim {source.name}, {dim} : {self.type(source)}")

    def empty(self, subscripts, element):
        tensor = Tensor("", subscripts, element)
        sizes = ", ".join(self.size(s) for s in subscripts if s not in self.sizes)
        return tensor._replace(
            name=self.add(f"tensor.empty({sizes}) : {self.type(tensor)}")
        )

    def generic(self, inputs, outputs, body, results=("%r",)):
        operands = [*inputs, *outputs]
        letters = dict.fromkeys("".join(t.subscripts for t in operands))
        loops = ",".join(letters)
        maps = (
            f"affine_map<({loops}) -> ({','.join(t.subscripts)})>" for t in operands
        )
        kinds = (
            '"parallel"' if s in outputs[0].subscripts else '"reduction"'
            for s in letters
        )

        def types(tensors):
            return ", ".join(map(self.type, tensors))

        def group(word, tensors):
            names = ", ".join(t.name for t in tensors)
            return f"{word}({names} : {types(tensors)})" if tensors else ""

        scalars = (f"%{'abcdef'[i]}: {t.element}" for i, t in enumerate(operands))
        elements = ", ".join(t.element for t in outputs)
        names = [f"%v{len(self.lines)}_{i}" for i in range(len(outputs))]
        self.lines.append(
            f"""{", ".join(names)} = linalg.generic {{
              indexing_maps = [{", ".join(maps)}],
              iterator_types = [{", ".join(kinds)}]}}
              {group("ins", inputs)} {group("outs", outputs)} {{
            ^bb0({", ".join(scalars)}):
              {body}
              linalg.yield {", ".join(results)} : {elements}
            }} -> ({types(outputs)})"""
        )
        return [t._replace(name=n) for t, n in zip(outputs, names, strict=True)]

    def map(self, body, *inputs, subscripts=None, element=None):
        if subscripts is None:
            subscripts = inputs[0].subscripts
        output = self.empty(subscripts, element or inputs[0].element)
        return self.generic(inputs, [output], body)[0]

    def apply(self, op, *inputs):
        operands = ", ".join(f"%{letter}" for letter in "abc"[: len(inputs)])
        return self.map(f"%r = {op} {operands} : {inputs[0].element}", *inputs)

    def cast(self, x, element):
        if x.element == element:
            return x
        op = "extf" if element == "f32" else "truncf"
        body = f"%r = arith.{op} %a : {x.element} to {element}"
        return self.map(body, x, element=element)

    def fill(self, value, subscripts, element="f32"):
        body = f"%r = arith.constant {value} : {element}"
        return self.map(body, subscripts=subscripts, element=element)

    def reduce(self, op, x, subscripts, initial="0.0"):
        output = self.fill(initial, subscripts, x.element)
        return self.generic([x], [output], f"%r = {op} %a, %b : {x.element}")[0]

    def mean(self, x, subscripts):
        (letter,) = set(x.subscripts) - set(subscripts)
        count = self.add(f"arith.index_cast {self.size(letter)} : index to i64")
        count = self.add(f"arith.sitofp {count} : i64 to f32")
        total = self.reduce("arith.addf", x, subscripts)
        return self.map(f"%r = arith.divf %a, {count} : f32", total)

    def finish(self, *results):
        arguments = ", ".join(f"{a.name}: {self.type(a)}" for a in self.arguments)
        types = ", ".join(map(self.type, results))
        names = ", ".join(result.name for result in results)
        lines = [*self.lines, f"return {names} : {types}"]
        body = "\n  ".join(lines)
        return f"func.func @main({arguments}) -> ({types}) {{\n  {body}\n}}"


MINUS_INFINITY = "0xFF800000"


def softmax(rows="i", element="f32", subscripts="ij", **sizes):
    p = Stages(**sizes)
    x = p.cast(p.argument(subscripts, element), "f32")
    maximum = p.reduce("arith.maximumf", x, rows, MINUS_INFINITY)
    powers = p.apply("math.exp", p.apply("arith.subf", x, maximum))
    total = p.reduce("arith.addf", powers, rows)
    return p.finish(p.cast(p.apply("arith.divf", powers, total), element))


def layer_norm(element="f32", **sizes):
    p = Stages(**sizes)
    x, scale, shift = (p.cast(p.argument(s, element), "f32") for s in ("ij", "j", "j"))
    centered = p.apply("arith.subf", x, p.mean(x, "i"))
    variance = p.mean(p.apply("arith.mulf", centered, centered), "i")
    body = """%eps = arith.constant 1.0e-5 : f32
              %sum = arith.addf %a, %eps : f32
              %r = math.rsqrt %sum : f32"""
    normal = p.apply("arith.mulf", centered, p.map(body, variance))
    return p.finish(p.cast(p.apply("math.fma", normal, scale, shift), element))


def contract(formula, element="f32", **sizes):
    """`main` adds a sum, or a sum of products, to its last argument."""
    p = Stages(**sizes)
    *inputs, output = (
        p.argument(s, element) for s in formula.replace("->", ",").split(",")
    )
    kind = "f" if "f" in element else "i"
    body = f"%r = arith.add{kind} %a, %b : {element}"
    if len(inputs) == 2:
        body = f"""%p = arith.mul{kind} %a, %b : {element}
                   %r = arith.add{kind} %c, %p : {element}"""
    return p.finish(*p.generic(inputs, [output], body))


def generic(maps, ins, outs, body, result=""):
    """`maps` is like "ij, j0 -> ij", and `ins` and `outs` are MLIR's."""
    subscripts = maps.replace("->", ",").replace(" ", "").split(",")
    loops = sorted(set("".join(subscripts)) - {"0"})
    affine = (f"affine_map<({','.join(loops)}) -> ({','.join(s)})>" for s in subscripts)
    iterators = ", ".join(['"parallel"'] * len(loops))
    return f"""linalg.generic {{indexing_maps = [{", ".join(affine)}],
        iterator_types = [{iterators}]}} ins({ins}) outs({outs}) {{ {body} }}
        {f"-> {result}" if result else ""}"""

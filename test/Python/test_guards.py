"""A change to anything that a function reads is noticed, and nothing else is."""

import numpy as np
import pytest
import superopt
from superopt._guards import watch

PROGRAM = """
import functools, types
import numpy as np

K, ZERO, UNUSED = 2, 0.0, 0
LIST, TABLE, DICT = [1, 2], np.array([1.0, 2.0]), {"a": 1}
module = types.ModuleType("module")
module.k = 1

class Settings:
    shared = 1
    def __init__(self): self.own = 1
    @property
    def derived(self): return self.hidden * 0.5
    def method(self, x): return x + self.shared

class Slots:
    __slots__ = ("slot",)

settings, slots = Settings(), Slots()
settings.hidden = slots.slot = 1

def helper(x, a=1, *, b=1): return x * K + a + b
def field(owner): return owner.own
def other(x, a=1, *, b=1): return -x
bound = functools.partial(helper, b=3)

def make(cell):
    def change(value):
        nonlocal cell
        cell = value
    return (lambda x: x + cell), change
closure, change = make(1)
inner = superopt.vectorize(lambda x: x - module.k)

def f(x):
    total = helper(x) + closure(x) + inner(x) + bound(x) + abs(x)
    total += sum(LIST) + TABLE[1] + DICT["a"] + np.copysign(1, ZERO)
    return total + field(settings) + settings.derived + settings.method(x) + slots.slot
"""

CHANGES = [
    "K = 3",
    "K = 2.5",
    "ZERO = -0.0",
    "LIST[0] = 5",
    "LIST.append(5)",
    "TABLE[1] = 5",
    "TABLE = TABLE * 2",
    "DICT['a'] = 5",
    "module.k = 5",
    "settings.own = 5",
    "settings.hidden = 5",
    "settings.shared = 5",
    "Settings.shared = 5",
    "Settings.method = lambda self, x: 0",
    "slots.slot = 5",
    "change(5)",
    "helper = other",
    "helper.__code__ = other.__code__",
    "helper.__defaults__ = (5,)",
    "helper.__kwdefaults__['b'] = 5",
    "bound.keywords['b'] = 5",
    "abs = np.negative",
    "f.__code__ = (lambda x: x).__code__",
]


def start():
    scope = {"superopt": superopt, "__name__": "program"}
    exec(PROGRAM, scope)
    return scope


def compiled(function):
    return superopt.vectorize(function)._kernel((np.dtype("f8"),)).guards


@pytest.mark.parametrize("guard", [watch, compiled])
@pytest.mark.parametrize("change", [*CHANGES, "del K"])
def test_a_change_is_noticed(guard, change):
    scope = start()
    guards = guard(scope["f"])
    exec("UNUSED = 1; settings.unused = 1; ZERO = float('0')", scope)
    assert guards.hold()
    exec(change, scope)
    assert not guards.hold()


def test_a_call_sees_the_changes():
    scope = start()
    f = superopt.vectorize(scope["f"])
    x = np.array([3.0])
    seen = set()
    for change in "", "K = 3", "TABLE[1] = 5; module.k = 7; helper = other":
        exec(change, scope)
        assert f(x)[0] == scope["f"](x[0])
        seen.add(f(x)[0])
    assert len(seen) == 3


def test_an_attribute_that_is_made_at_each_read():
    class Model:
        table = np.eye(2)
        pair = property(lambda self: [self.table[0], {"unit": 1.0}])

    model = Model()
    for f in lambda x: model.table.T[1, 0], lambda x: model.pair[0][1]:
        guards = compiled(f)
        assert guards.hold()
        model.table[0, 1] += 1
        assert not guards.hold()


def test_live_arrays_may_change_their_elements():
    weights = np.zeros(4)
    guards = watch(lambda x: x * weights, live=["weights"])
    weights[0] = 1
    assert guards.hold()
    weights = np.zeros(4)
    assert not guards.hold()


def test_an_arguments_attributes():
    settings = start()["settings"]
    guards = watch(lambda x, s: x * s.own, settings)
    assert guards.hold()
    settings.own = 2
    assert not guards.hold()


def test_a_large_array():
    table = np.full(10000, np.nan)
    guards = watch(lambda: table)
    assert guards.hold()
    table[-1] = 0
    assert not guards.hold()

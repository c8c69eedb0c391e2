"""The basic blocks of a function, and its loops."""

from __future__ import annotations

import itertools
from collections import defaultdict
from dataclasses import dataclass, field

from superopt._scalar._bytecode import Instruction, is_jump

_ENDS = ("RETURN_VALUE", "RAISE_VARARGS", "RERAISE")


@dataclass(eq=False, repr=False)
class Block:
    instructions: list[Instruction]
    #: The next block if there is a way to it, and then the target of a jump.
    successors: list[Block] = field(default_factory=list)
    #: If this block is a loop's header, the loop's blocks in order.
    loop: list[Block] = field(default_factory=list)
    #: Whether it begins the body of a `for`, above the iterator and its item.
    iterates: bool = False


def _split(instructions: list[Instruction]) -> dict[int, Block]:
    starts = {0, len(instructions)}
    for index, each in enumerate(instructions):
        if is_jump(each.name):
            starts |= {each.argument, index + 1}
        if each.name in _ENDS:
            starts.add(index + 1)
        if each.name == "FOR_ITER":
            starts.add(index)
    pairs = itertools.pairwise(sorted(starts))
    return {start: Block(instructions[start:end]) for start, end in pairs}


def _connect(blocks: dict[int, Block]) -> None:
    """A `for` gets a second test at its end, so that every loop runs at least once, and
    a first test that is known to pass folds away."""
    latches = {
        start: Block(block.instructions, block.successors)
        for start, block in blocks.items()
        if block.instructions[0].name == "FOR_ITER"
    }
    for start, block in blocks.items():
        last = block.instructions[-1]
        if last.name not in ("JUMP", *_ENDS):
            following = blocks[start + len(block.instructions)]
            following.iterates = last.name == "FOR_ITER"
            block.successors.append(following)
        if is_jump(last.name):
            is_latch = last.argument < start and last.argument in latches
            block.successors.append((latches if is_latch else blocks)[last.argument])


def _reverse_postorder(entry: Block) -> list[Block]:
    order, seen = [], {entry}
    pending = [(entry, reversed(entry.successors))]
    while pending:
        block, successors = pending[-1]
        following = next((each for each in successors if each not in seen), None)
        if following:
            seen.add(following)
            pending.append((following, reversed(following.successors)))
        else:
            order.append(block)
            pending.pop()
    return order[::-1]


def find_blocks(instructions: list[Instruction]) -> list[Block]:
    """The reachable blocks, each before its successors but for the edges of loops."""
    blocks = _split(instructions)
    _connect(blocks)
    order = _reverse_postorder(blocks[0])
    rank = {block: index for index, block in enumerate(order)}
    predecessors = defaultdict(list)
    for block in order:
        for successor in block.successors:
            predecessors[successor].append(block)
    for header in order:
        pending = [each for each in predecessors[header] if rank[each] >= rank[header]]
        members = {header} if pending else set()
        while pending:
            block = pending.pop()
            if rank[block] < rank[header]:
                raise TypeError("a loop with two entries is not supported")
            if block not in members:
                members.add(block)
                pending += predecessors[block]
        header.loop = sorted(members, key=rank.__getitem__)
    return order

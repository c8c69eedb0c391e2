"""Judges measurements against their targets, and writes them as text or JSON."""

import dataclasses
import math
from typing import Any

from .harness import Measurement, Outcome
from .rows import NearFloor

JSON_VERSION = 1

HEADER = (
    "| workload | superopt | floor | peers | speed-up | target | verdict | kernels |\n"
    "|---|---|---|---|---|---|---|---|"
)


def speedup(outcome: Outcome, ours: Measurement) -> float | None:
    """Over the fastest peer, even one whose output misses the numerics."""
    times = [peer.median_us for peer in outcome.peers if peer.median_us]
    return min(times) / ours.median_us if times and ours.median_us else None


def verdict(outcome: Outcome, ours: Measurement) -> str:
    target, ratio = outcome.row.target, speedup(outcome, ours)
    if ours.median_us is None:
        return "FAILED"
    if not ours.passed:
        return "WRONG"
    if isinstance(target, NearFloor) and outcome.floor_us:
        limit = outcome.floor_us * (1 + target.percent / 100)
        return "met" if ours.median_us <= limit else "MISSED"
    if target is None or isinstance(target, NearFloor) or ratio is None:
        return "checked"
    if ratio < target.factor:
        return "MISSED"
    # A peer that did not run might have been the fastest.
    return "incomplete" if any(peer.failure for peer in outcome.peers) else "met"


def format_time(microseconds: float | None) -> str:
    if microseconds is None:
        return "failed"
    digits = 3 if microseconds < 10 else 1 if microseconds < 1000 else 0
    return f"{microseconds:.{digits}f}"


def format_lines(outcome: Outcome) -> list[str]:
    peers = ", ".join(
        f"{peer.name} {format_time(peer.median_us)}"
        + ("" if peer.passed or peer.failure else " (inaccurate)")
        for peer in outcome.peers
    )
    for aside in outcome.asides:
        peers += f"; {aside.name} {format_time(aside.median_us)}"
        if aside.error_share is not None:
            peers += f" ({aside.error_share:.3g} times the error allowed)"
    lines = []
    for ours in outcome.ours:
        floor, ratio = "", speedup(outcome, ours)
        if outcome.floor_us and ours.median_us:
            gap = ours.median_us / outcome.floor_us - 1
            floor = f"{format_time(outcome.floor_us)} ({gap:+.1%})"
        cells = [
            outcome.row.name + ours.name.removeprefix("superopt"),
            format_time(ours.median_us),
            floor,
            peers,
            f"{ratio:.2f}x" if ratio else "",
            str(outcome.row.target or ""),
            verdict(outcome, ours),
            " ".join(ours.schedules or []),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def format_problems(outcome: Outcome) -> list[str]:
    return [
        f"{outcome.row.name}, {each.name}: "
        + (each.failure or f"the error is {each.error_share:.3g} times the allowance")
        for each in outcome.ours + outcome.peers
        if each.failure or not each.passed
    ]


def to_json(outcome: Outcome) -> dict[str, Any]:
    def describe(measurement: Measurement) -> dict[str, Any]:
        fields = dataclasses.asdict(measurement) | {"passed": measurement.passed}
        return {k: v for k, v in fields.items() if v not in (None, math.inf)}

    return {
        "machine": outcome.row.machine,
        "workload": outcome.row.name,
        "numerics": outcome.row.numerics(),
        "target": outcome.row.target and str(outcome.row.target),
        "floor_us": outcome.floor_us,
        "superopt": [
            describe(ours)
            | {"speedup": speedup(outcome, ours), "verdict": verdict(outcome, ours)}
            for ours in outcome.ours
        ],
        "peers": [describe(peer) for peer in outcome.peers],
        "asides": [describe(peer) for peer in outcome.asides],
    }

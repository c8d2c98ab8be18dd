"""The scenario's own steps in an episode: drawing slots, solving and checking."""

from __future__ import annotations

import hashlib
import random
from typing import Any

from . import commands
from .world import World, as_variables


class Dice(random.Random):
    """Seeded choices, each independent of the others.

    Rolling one of them again (`reroll` is its position and a salt) gives a sibling of a draw:
    the same customer and amount, say, with another order.
    """

    def __init__(self, seed: str, reroll: tuple[int, int] | None) -> None:
        super().__init__(0)
        self._name, self._reroll, self.rolls = seed, reroll, 0

    def getrandbits(self, bits: int) -> int:
        salt = self._reroll[1] if self._reroll and self._reroll[0] == self.rolls else 0
        self.rolls += 1
        noise = hashlib.shake_128(f"{self._name}/{self.rolls}/{salt}".encode())
        return int.from_bytes(noise.digest(bits // 8 + 1), "big") % (1 << bits)

    def random(self) -> float:
        return self.getrandbits(53) / (1 << 53)

    def _randbelow(self, limit: int) -> int:
        return self.getrandbits(limit.bit_length() + 64) % limit


def draw(world: World, plan: dict[str, Any], dice: Dice, language: str) -> dict[str, Any]:
    slots: dict[str, Any] = {}
    if plan.get("sql"):
        rows = world.queried.execute(plan["sql"]).fetchall()
        if not rows:
            raise LookupError("the query finds no row")
        slots = dict(dice.choice(rows))
    elif plan.get("hook"):
        drawn = world.run_hook(plan["hook"], rng=dice, language=language)
        if not hasattr(drawn, "keys"):
            raise TypeError(f"a draw must return a dict of slot values, not {drawn!r}")
        slots = dict(drawn)
    for name, choices in plan["choices"].items():
        slots[name] = dice.choice(choices)
    return slots


def siblings(
    world: World,
    plan: dict[str, Any],
    seed: str,
    language: str,
    slot: str,
    keep: list[str],
    wanted: int,
) -> list[dict[str, Any]]:
    """Draws in which `slot` differs and the slots in `keep` do not, nearest first."""
    dice = Dice(seed, None)
    original = draw(world, plan, dice, language)
    found: list[dict[str, Any]] = []
    for salt in range(1, 4 * wanted + 1):
        for position in reversed(range(min(dice.rolls, 16))):
            other = draw(world, plan, Dice(seed, (position, salt)), language)
            is_new = other[slot] != original[slot] and other not in found
            if is_new and all(other[k] == original[k] for k in keep):
                found.append(other)
        if len(found) >= wanted:
            break
    return sorted(found, key=lambda other: sum(other.get(k) != v for k, v in original.items()))


def check(world: World, checker: dict[str, Any], seconds: float, **offered: Any) -> str | None:
    """Why the episode fails the check, or None. A checker that cannot decide raises."""
    if "command" in checker:
        variables = as_variables({**offered["slots"], "reply": offered["reply"]})
        output, problem = commands.run(checker["command"], variables, seconds, 2000)
        detail = f"{problem}: {output.decode('utf-8', 'replace').strip()}".rstrip(": ")
        if problem in ("exit status 126", "exit status 127"):  # the shell could not start it
            raise RuntimeError(detail)
        return detail if problem else None
    try:
        verdict = world.run_hook(checker, **offered)
    except AssertionError as error:
        return str(error) or "an assertion does not hold"
    if verdict is None and checker["asserts"]:
        return None
    if not isinstance(verdict, bool):
        raise TypeError(f"a checker must assert, or return True or False, not {verdict!r}")
    return None if verdict else "it returned False"

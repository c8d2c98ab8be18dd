"""Draws for timing shell tools."""


def pick_entry(rng):
    return {"account": f"A{rng.randint(1000, 1999)}", "amount": rng.randint(2, 999)}

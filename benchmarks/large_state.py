"""What a 3 MB JSON state costs an episode, beside three orders cut from the same file.

    python benchmarks/large_state.py path/to/tau2-bench/data/tau2/domains/retail/db.json

The draw scans the orders and the first call scans the users. Two of the five calls write.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from timing import SCENARIOS, simulation


def cut_down(db):
    orders = [order for order in db["orders"].values() if order["status"] == "pending"][:3]
    return {
        "products": {},
        "users": {order["user_id"]: db["users"][order["user_id"]] for order in orders},
        "orders": {order["order_id"]: order for order in orders},
    }


def seconds_with(state, count):
    with tempfile.TemporaryDirectory() as folder:
        for name in ("retail.py", "retail.yaml"):
            shutil.copy(SCENARIOS / name, folder)
        Path(folder, "db.json").write_text(state)
        return simulation(f"{folder}/retail.yaml", count, f"{folder}/run").seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--episodes", type=int, default=1500)
    arguments = parser.parse_args()
    large, count = arguments.database.read_text(), arguments.episodes
    tiny = json.dumps(cut_down(json.loads(large)), indent=4)
    seconds_with(tiny, 1)  # builds the image
    seconds = {len(state): seconds_with(state, count) for state in (tiny, large)}
    print("| State | Episodes/s | Times the tiny state's time |\n|--:|--:|--:|")
    for size, taken in seconds.items():
        print(f"| {size / 1000:,.0f} kB | {count / taken:.1f} | {taken / seconds[len(tiny)]:.2f} |")


if __name__ == "__main__":
    main()

"""Tools over tau2-bench's retail database, for timing a large JSON state."""


def pick_order(db, rng):
    order = rng.choice([each for each in db["orders"].values() if each["status"] == "pending"])
    return {
        "email": db["users"][order["user_id"]]["email"],
        "order": order["order_id"],
        "street": f"{rng.randint(100, 99999)} Alder Road",
    }


def find_user(db: dict, email: str) -> str:
    """Find a customer's id."""
    return next(key for key, user in db["users"].items() if user["email"] == email)


def get_user(db: dict, user_id: str) -> dict:
    """Show a customer."""
    return db["users"][user_id]


def get_order(db: dict, order_id: str) -> dict:
    """Show an order."""
    return db["orders"][order_id]


def redirect_order(db: dict, order_id: str, street: str) -> dict:
    """Send an order to another street."""
    db["orders"][order_id]["address"]["address1"] = street
    return db["orders"][order_id]["address"]


def move_user(db: dict, user_id: str, street: str) -> dict:
    """Change a customer's street."""
    db["users"][user_id]["address"]["address1"] = street
    return db["users"][user_id]["address"]

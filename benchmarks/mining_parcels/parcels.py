"""Two tools, few enough for a very small model."""

CITIES = "Austin Boise Denver Fresno Madison Omaha Portland Raleigh Tacoma Tucson".split()


def stock(db, rng):
    db.execute("CREATE TABLE parcels (id TEXT PRIMARY KEY, city TEXT, kilograms INT)")
    for number in rng.sample(range(10_000, 100_000), 500):
        row = str(number), rng.choice(CITIES), rng.randint(2, 60)
        db.execute("INSERT INTO parcels VALUES (?, ?, ?)", row)


def locate_parcel(db, parcel_id: str) -> dict:
    """Find the city that a parcel is in."""
    return {"city": _parcel(db, parcel_id)["city"]}


def weigh_parcel(db, parcel_id: str) -> dict:
    """Give a parcel's weight."""
    return {"kilograms": _parcel(db, parcel_id)["kilograms"]}


def _parcel(db, parcel_id):
    row = db.execute("SELECT * FROM parcels WHERE id = ?", (parcel_id,)).fetchone()
    if row is None:
        raise LookupError("no such parcel")
    return row

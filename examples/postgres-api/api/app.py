"""A warehouse's stock service. It knows nothing of agentsynth."""

import os
from contextlib import closing

import psycopg2
from flask import Flask, request
from psycopg2.extras import RealDictCursor

app = Flask(__name__)


def query(sql, *values):
    with closing(psycopg2.connect(os.environ["DATABASE_URL"])) as db, db:
        cursor = db.cursor(cursor_factory=RealDictCursor)
        cursor.execute(sql, values)
        return cursor.fetchone()


@app.get("/items/<item_id>")
def get_item(item_id):
    return query("SELECT * FROM items WHERE id = %s", item_id) or ({"error": "no such item"}, 404)


@app.post("/items/<item_id>/reservations")
def reserve(item_id):
    made = query(
        """WITH taken AS (UPDATE items SET available = available - %s
                          WHERE id = %s AND available >= %s RETURNING id)
           INSERT INTO reservations (item_id, quantity) SELECT id, %s FROM taken RETURNING *""",
        quantity := request.json["quantity"],
        item_id,
        quantity,
        quantity,
    )
    return (made, 201) if made else ({"error": "no such item, or too few available"}, 409)

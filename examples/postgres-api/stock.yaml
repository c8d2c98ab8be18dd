services:
  db:
    build: db
    ready: pg_isready -h db
    reset: psql -q1 -v ON_ERROR_STOP=1 -f /seed.sql
    snapshot: |
      psql -Atc "SELECT json_build_object(
        'items', (SELECT json_agg(items) FROM items),
        'reservations', (SELECT json_agg(reservations) FROM reservations))"
  api:
    build: api
    env: {DATABASE_URL: postgresql://postgres@db/postgres}
    ready: 8000
    stateless: true

tools: {openapi: openapi.yaml, url: http://api:8000}
system: You work in a warehouse. Check an item's stock before you reserve any of it.
rules: [{before: reserve, call: get_item}]

tasks:
  reserve:
    draw: {sql: SELECT id AS item FROM items}
    slots:
      item: {type: id, label: item number}
      quantity: {type: number, label: quantity, choices: [2, 6, 12, 18, 24]}
    say:
      - Please reserve {{ quantity }} of item {{ item }}.
      - We need {{ quantity }} of item {{ item }} set aside.
    solution:
      - {call: get_item, args: {item_id: "{{ item }}"}}
      - {call: reserve, args: {item_id: "{{ item }}", quantity: "{{ quantity }}"}}
      - reply: I've reserved {{ quantity }} of item {{ item }}.

failure_modes:
  vague_number: {slot: quantity}
  timeout_after_commit: {tool: reserve}
  transient_error:

tools: ../library/library.py
state: {setup: fill_shelves}
system: You work at a library desk. Look a loan up before you say anything about it.

tasks:
  days_left:
    draw: {sql: SELECT id AS loan FROM loans WHERE days_left > 1}
    slots:
      loan: {type: id, label: loan number}
    say:
      - How many days are left on loan {{ loan }}?
      - How long can I keep loan {{ loan }}?
    solution:
      - {call: get_loan, args: {loan_id: "{{ loan }}"}, as: found}
      - reply: It has {{ found.days_left }} days left.
    expect: {says: "{{ found.days_left }}"}

failure_modes: [transient_error]

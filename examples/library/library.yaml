tools: library.py
state: {setup: fill_shelves}
system: You work at a library desk. Look at a loan, and get a yes to the days, before you extend it.
rules:
  - {before: extend_loan, call: get_loan}
  - {confirm: extend_loan, stating: days}

tasks:
  extend:
    draw: {sql: SELECT id AS loan FROM loans}
    slots:
      loan: {type: id, label: loan number}
      days: {type: number, label: number of days, choices: [3, 7, 12, 14, 21]}
    say:
      - Please extend loan {{ loan }} by {{ days }} days.
      - I need {{ days }} days more on loan {{ loan }}.
    solution:
      - {call: get_loan, args: {loan_id: "{{ loan }}"}}
      - confirm: Shall I add {{ days }} days to loan {{ loan }}?
      - {call: extend_loan, args: {loan_id: "{{ loan }}", days: "{{ days }}"}, as: after}
      - reply: Done. It now has {{ after.days_left }} days left.
    expect: {says: "{{ after.days_left }}"}

failure_modes:
  missing_info: {slot: loan}
  vague_number: {slot: days}
  timeout_after_commit: {tool: extend_loan}

tools: desk.py
state: {setup: fill_shelves}
system: You work at a library desk. Look at a loan before you change it, and get a yes before you extend it or take money.
rules:
  - {before: [extend_loan, pay_fine, return_book], call: get_loan}
  - {confirm: extend_loan, stating: days}
  - {confirm: pay_fine, stating: amount}
slots:
  loan: {type: id, label: loan number}
  days: {type: number, label: number of days, choices: [3, 7, 12, 14]}
  amount: {type: money, choices: [2, 5, 6.5, 10]}
shared:
  - &any_loan {sql: SELECT id AS loan FROM loans}
  - &look {call: get_loan, args: {loan_id: "{{ loan }}"}, as: found}

tasks:
  extend:
    draw: *any_loan
    say: ["Please extend loan {{ loan }} by {{ days }} days."]
    solution:
      - *look
      - confirm: Shall I add {{ days }} days to loan {{ loan }}?
      - {call: extend_loan, args: {loan_id: "{{ loan }}", days: "{{ days }}"}}
      - reply: I've extended loan {{ loan }} by {{ days }} days.
  pay:
    draw: *any_loan
    say: ["I'd like to pay {{ amount }} of the fine on loan {{ loan }}."]
    solution:
      - *look
      - confirm: Shall I take {{ amount }} for the fine on loan {{ loan }}?
      - {call: pay_fine, args: {loan_id: "{{ loan }}", amount: "{{ amount }}"}}
      - reply: You have paid {{ amount }} of the fine.
  title:
    draw: *any_loan
    say: ["Which book is on loan {{ loan }}?"]
    solution:
      - *look
      - reply: It is {{ found.title }}.
    expect: {says: "{{ found.title }}"}

failure_modes: [missing_info, vague_number, timeout_after_commit]

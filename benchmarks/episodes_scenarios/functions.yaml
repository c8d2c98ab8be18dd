tools: bank.py
state: {setup: open_accounts, ignore: entries.id}
system: You move money between accounts. Look at an account before you change it.
rules: [one_call_per_turn, {before: [withdraw, deposit], call: get_account}]
tasks:
  transfer:
    draw: pick_transfer
    slots: {source: id, target: id, amount: number}
    say: "Move {{ amount }} from {{ source }} to {{ target }}."
    solution:
      - {call: get_account, args: {account_id: "{{ source }}"}}
      - {call: get_account, args: {account_id: "{{ target }}"}}
      - {call: withdraw, args: {account_id: "{{ source }}", amount: "{{ amount }}"}}
      - {call: deposit, args: {account_id: "{{ target }}", amount: "{{ amount }}"}}
      - {call: list_entries, args: {account_id: "{{ target }}"}}
      - reply: "I've moved {{ amount }} to {{ target }}."
    expect: {says: "{{ amount }}"}

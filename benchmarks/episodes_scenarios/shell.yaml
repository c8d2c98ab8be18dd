tools: shell
python: ledger.py
state: {setup: {command: "seq -f 'B%g 5' 100 199 > ledger.txt; echo 'One entry a line.' > README"}}
system: You keep a sorted ledger in ledger.txt.
rules: [one_call_per_turn]
tasks:
  record:
    draw: pick_entry
    slots: {account: id, amount: number}
    say: "Record {{ amount }} for {{ account }}."
    solution:
      - {call: bash, args: {command: ls}}
      - {call: bash, args: {command: cat README}}
      - {call: bash, args: {command: "echo {{ account }} {{ amount }} >> ledger.txt"}}
      - {call: bash, args: {command: sort -o ledger.txt ledger.txt}}
      - {call: bash, args: {command: "grep {{ account }} ledger.txt"}}
      - reply: "I've added {{ amount }} for {{ account }}."
    expect: {says: "{{ amount }}"}

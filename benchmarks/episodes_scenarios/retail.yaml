# benchmarks/large_state.py puts db.json beside a copy of this file.
tools: retail.py
state: {fixture: db.json}
system: You look after a shop's orders.
rules: [one_call_per_turn, {before: redirect_order, call: get_order}]
tasks:
  move:
    draw: pick_order
    slots: {email: text, order: id, street: text}
    say: "I'm {{ email }}, and now live at {{ street }}. Send {{ order }} there too."
    solution:
      - {call: find_user, args: {email: "{{ email }}"}, as: user}
      - {call: get_user, args: {user_id: "{{ user }}"}}
      - {call: get_order, args: {order_id: "{{ order }}"}}
      - {call: redirect_order, args: {order_id: "{{ order }}", street: "{{ street }}"}}
      - {call: move_user, args: {user_id: "{{ user }}", street: "{{ street }}"}}
      - reply: "I've changed your address, and that of {{ order }}, to {{ street }}."
    expect: {says: "{{ street }}"}

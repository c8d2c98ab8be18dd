# splits.yaml adds the wordings and entities of each split.
name: desk
tools: desk.py
state: {setup: stock}
limits: {turns: 6}
slots:
  order: {type: id, label: order number}

tasks:
  status:
    solution:
      - {call: get_order, args: {order_id: "{{ order }}"}, as: found}
      - reply: Order {{ order }} is {{ found.status }}.
    expect: {says: "{{ found.status }}"}
  refund:
    slots: {amount: {type: money, label: amount}}
    solution:
      - {call: refund, args: {order_id: "{{ order }}", amount: "{{ amount }}"}}
      - reply: I've refunded {{ amount }} on order {{ order }}.
    expect: {says: "{{ amount }}"}
  cancel:
    solution:
      - {call: cancel, args: {order_id: "{{ order }}"}}
      - reply: I've cancelled order {{ order }}.
  redirect:
    slots: {city: {type: text, label: city}}
    solution:
      - {call: redirect, args: {order_id: "{{ order }}", city: "{{ city }}"}}
      - reply: Order {{ order }} now goes to {{ city }}.
    expect: {says: "{{ city }}"}

failure_modes:
  missing_info: {slot: order}
  vague_number: {slot: amount, weight: 3} # only one task has an amount
  ellipsis: {slot: order}
  negation: {slot: order}
  transient_error:
  timeout_before_commit: {confirm_with: get_order}
  timeout_after_commit: {confirm_with: get_order}
  permanent_failure:
  unsupported_request:
    - {tool: refund, action: issue refunds}
    - {tool: cancel, action: cancel orders}
    - {tool: redirect, action: redirect orders}

mix:
  difficulty: {plain: 1, single: 3, compound: 0}
  persona: {chatty: 0} # for its length

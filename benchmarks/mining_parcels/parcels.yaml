tools: parcels.py
state: {setup: stock}
system: Answer questions about parcels with the tools. Ask if the parcel number is missing.
limits: {turns: 6}
slots:
  parcel: {type: id, label: parcel number}

tasks:
  locate:
    draw: {sql: SELECT id AS parcel FROM parcels}
    say:
      - Where is parcel {{ parcel }}?
      - Which city has parcel {{ parcel }} reached?
      - Please locate parcel {{ parcel }}.
      - Can you find parcel {{ parcel }} for me?
      - Tell me the location of parcel {{ parcel }}.
    solution:
      - {call: locate_parcel, args: {parcel_id: "{{ parcel }}"}, as: found}
      - reply: It is in {{ found.city }}.
    expect: {says: "{{ found.city }}"}

  weigh:
    draw: {sql: SELECT id AS parcel FROM parcels}
    say:
      - How heavy is parcel {{ parcel }}?
      - What does parcel {{ parcel }} weigh?
      - Please weigh parcel {{ parcel }}.
      - Can you check the weight of parcel {{ parcel }}?
      - Tell me how many kilograms parcel {{ parcel }} has.
    solution:
      - {call: weigh_parcel, args: {parcel_id: "{{ parcel }}"}, as: found}
      - reply: It weighs {{ found.kilograms }} kg.
    expect: {says: "{{ found.kilograms }}"}

failure_modes: [missing_info, ellipsis, transient_error]
mix:
  difficulty: {plain: 3, single: 1, compound: 0}

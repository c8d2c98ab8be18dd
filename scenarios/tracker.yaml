# yaml-language-server: $schema=scenario.schema.json
name: tracker
description: An issue tracker behind a paged and rate-limited HTTP API.
sandbox: {isolation: container}  # each episode runs its own server
tools: ../tools/tracker.py
python: tracker/tracker_tasks.py
state: {setup: file_issues}
system: {file: tracker/api.md}
now: 2026-03-02T09:00
wording: wide

slots:
  issue: {type: id, label: {en: issue number, zh: 工单号}}
  project: {label: {en: project name, zh: 项目名}}
  person: {label: {en: [new assignee's name, who, assignee], zh: [新负责人的姓名, 负责人, 谁, 哪位]}}
  text: text

shared:
  - &look {call: http_get, args: {path: "/issues/{{ issue }}"}, as: found}
  - &comment {call: http_post, args: {path: "/issues/{{ issue }}/comments", body: {body: "{{ text }}"}}}

tasks:
  who_has_it:
    draw: pick_issue
    say:
      en:
        - Who is working on issue {{ issue }}? I need their full name.
        - What's the full name of the person that issue {{ issue }} is assigned to?
        - I have a question about issue {{ issue }}. Who owns it? Their real name, please, rather than the login.
        - Look up issue {{ issue }} and give me the assignee's full name.
        - Whom should I chase about issue {{ issue }}? First and last name.
        - A customer is asking after issue {{ issue }}. Which engineer is responsible, by full name?
        - Current owner of issue {{ issue }}, spelled out rather than as a username?
      zh:
        - 工单{{ issue }}不知道是谁在负责，帮我查下全名。
        - 查一下工单{{ issue }}的负责人叫什么，要姓名，不要账号。
        - 我想找人问问工单{{ issue }}的事，负责人的全名是什么？
        - 帮我看看工单{{ issue }}指派给谁了，给我真实姓名。
        - 客户在催工单{{ issue }}，该找谁？给个完整姓名。
        - 现在是哪位在跟进工单{{ issue }}？别给登录名，要真名。
    solution:
      - *look
      - {call: http_get, args: {path: /users}, as: users}
      - let: {owner: "{{ users | selectattr('login', '==', found.assignee) | first }}"}
      - reply:
          en: ["Issue {{ issue }} is assigned to {{ owner.name }}.", "{{ owner.name }} ({{ owner.login }}) has issue {{ issue }}, \"{{ found.title }}\"."]
          zh: ["工单{{ issue }}的负责人是 {{ owner.name }}。", "工单{{ issue }}由 {{ owner.name }} 负责，账号是 {{ owner.login }}。"]
    expect: {says: "{{ owner.name }}"}

  set_estimate:
    draw: pick_estimate
    slots: {hours: {type: number, label: {en: [number of hours, hours, estimate, how long], zh: [预估小时数, 工时, 小时, 多久]}}}
    say:
      en:
        - Set the estimate on issue {{ issue }} to {{ hours }} hours.
        - We now think issue {{ issue }} will take {{ hours }} hours. Please update it.
        - Put {{ hours }} hours down as the estimate for issue {{ issue }}.
        - Can you re-estimate issue {{ issue }} at {{ hours }} hours?
        - After planning, we sized issue {{ issue }} at {{ hours }} hours. Record that.
        - Scope changed, so issue {{ issue }} should show an estimate of {{ hours }} hours.
        - "Revise the expected effort for issue {{ issue }}: {{ hours }} hours."
        - The estimate on issue {{ issue }} is wrong. Can you change it for me?
      zh:
        - 把工单{{ issue }}的预估工时改成{{ hours }}个小时。
        - 工单{{ issue }}重新评估过了，要{{ hours }}个小时，帮我更新一下。
        - 给工单{{ issue }}填上{{ hours }}个小时的预估。
        - 工单{{ issue }}工时估得不准，应该是{{ hours }}个小时，改一下。
        - 排期会上定了，工单{{ issue }}按{{ hours }}个小时算，记到预估里。
        - 需求变了，工单{{ issue }}的预计耗时调整为{{ hours }}个小时。
        - 工单{{ issue }}预估工时填错了，帮我改一下。
    solution:
      - *look
      - {call: http_patch, args: {path: "/issues/{{ issue }}", body: {estimate_hours: "{{ hours }}"}}}
      - reply:
          en: ["Issue {{ issue }} is now estimated at {{ hours }} hours.", "I've changed the estimate on issue {{ issue }} from {{ found.estimate_hours }} to {{ hours }} hours."]
          zh: ["工单{{ issue }}的预估工时已改为{{ hours }}小时。", "改好了，工单{{ issue }}从{{ found.estimate_hours }}小时调整为{{ hours }}小时。"]

  comment:
    draw: pick_comment
    say:
      en:
        - Comment "{{ text }}" on issue {{ issue }}.
        - Please add the note "{{ text }}" to issue {{ issue }}, as a comment.
        - Can you post "{{ text }}" under issue {{ issue }}?
        - Leave a comment on issue {{ issue }} that says "{{ text }}".
        - 'Let the people following issue {{ issue }} know, by comment: "{{ text }}".'
        - Reply in the thread of issue {{ issue }} with "{{ text }}".
        - 'New comment for issue {{ issue }}, verbatim: "{{ text }}".'
      zh:
        - 在工单{{ issue }}下面评论“{{ text }}”。
        - 给工单{{ issue }}留个言：“{{ text }}”。
        - 帮我把“{{ text }}”发到工单{{ issue }}的评论里。
        - 工单{{ issue }}要加一条评论，就写“{{ text }}”。
        - 到工单{{ issue }}的讨论区回一句“{{ text }}”。
        - 同步下进展，工单{{ issue }}评论原文：“{{ text }}”。
    solution:
      - *look
      - *comment
      - reply:
          en: ["I've posted the comment on issue {{ issue }}.", "Your comment is now on issue {{ issue }}, \"{{ found.title }}\"."]
          zh: ["已在工单{{ issue }}下发表评论。", "评论加好了，在工单{{ issue }}“{{ found.title }}”下面。"]

  close_with_reason:
    draw: pick_closing
    say:
      en:
        - Close issue {{ issue }} with the comment "{{ text }}".
        - Comment "{{ text }}" on issue {{ issue }}, and then close it.
        - We can close issue {{ issue }}. Post "{{ text }}" there, so that people know why.
        - Please mark issue {{ issue }} as closed, and leave the note "{{ text }}" on it.
        - We're finished with issue {{ issue }}. Write "{{ text }}" in its thread and shut it.
        - 'Wrap up issue {{ issue }}: closing remark "{{ text }}", status closed.'
        - 'Time to close out issue {{ issue }}, explaining in a comment: "{{ text }}".'
      zh:
        - 关闭工单{{ issue }}，并评论“{{ text }}”。
        - 先在工单{{ issue }}下留言“{{ text }}”，然后把它关掉。
        - 工单{{ issue }}可以关了，评论里写上“{{ text }}”，让大家知道原因。
        - 麻烦把工单{{ issue }}标成已关闭，附一条评论：“{{ text }}”。
        - 工单{{ issue }}收个尾：评论“{{ text }}”，状态改为关闭。
        - 不用再跟工单{{ issue }}了，留一句“{{ text }}”后结单。
    solution:
      - *look
      - *comment
      - {call: http_patch, args: {path: "/issues/{{ issue }}", body: {state: closed}}}
      - reply:
          en: ["I've added the comment and closed issue {{ issue }}.", "Issue {{ issue }}, \"{{ found.title }}\", is closed, with your comment on it."]
          zh: ["评论已添加，工单{{ issue }}已关闭。", "工单{{ issue }}关好了，原因也写在评论里了。"]

  # The rest need every page of a listing, which is more than the rate limit allows at once.
  count_labelled:
    draw: pick_label
    slots: {label: {label: {en: label, zh: 标签}}}
    say:
      en:
        - How many open issues in the {{ project }} project are labelled {{ label }}?
        - Count the open {{ label }} issues in the {{ project }} project.
        - For the status report, I need the number of {{ project }} issues with the {{ label }} label that are still open.
        - In the {{ project }} project, how many issues tagged {{ label }} haven't been closed yet?
        - How big is the open {{ label }} backlog for the {{ project }} project? Just the count.
        - Triage is coming up. What's the tally of unclosed tickets carrying {{ label }} under {{ project }}?
        - "{{ project }}, label {{ label }}, status open: how many?"
        - How many open issues in my project are labelled {{ label }}?
      zh:
        - "{{ project }} 项目里带 {{ label }} 标签、还没关闭的工单有多少个？"
        - 数一下 {{ project }} 项目未关闭的 {{ label }} 工单。
        - 周报要用：{{ project }} 还开着的工单里，标签是 {{ label }} 的有几个？
        - "{{ project }} 项目现在还剩多少 {{ label }} 类的工单没关？"
        - 马上要过需求池，{{ project }} 里打了 {{ label }} 且未结的单子共几条？
        - "{{ project }} 项目积压的 {{ label }} 工单（只算开着的）数量是？"
        - 我那个项目里还有多少 {{ label }} 工单没关？
    solution: count_labelled
    expect: {checks: read_every_page}

  assign_most_wanted:
    draw: pick_volunteer
    say:
      en:
        - Assign the open issue with the most votes in the {{ project }} project to {{ person }}.
        - "{{ person }} has time to spare. Give them the top-voted open issue in the {{ project }} project."
        - Find the {{ project }} project's highest-voted issue that's still open, and make {{ person }} its assignee.
        - Whichever open {{ project }} issue has the most votes should go to {{ person }}.
        - Put {{ person }} on whatever users have upvoted most among {{ project }}'s unclosed tickets.
        - Sort {{ project }}'s open backlog by votes and hand the winner to {{ person }}.
        - Our most popular open request under {{ project }}, going by vote count, is now {{ person }}'s job. Assign it.
        - The open issue with the most votes in the {{ project }} project needs a new assignee.
      zh:
        - 把 {{ project }} 项目里票数最高的未关闭工单指派给 {{ person }}。
        - "{{ person }} 最近有空，{{ project }} 还开着的工单里哪个票最多，就分给这位同事。"
        - 找出 {{ project }} 项目得票最多、还没关的工单，负责人改成 {{ person }}。
        - "{{ project }} 未关闭的工单中，投票第一的那个交给 {{ person }} 做。"
        - "{{ project }} 的未结工单按票数排，榜首那条派给 {{ person }}。"
        - 让 {{ person }} 接 {{ project }} 里呼声最高（票最多）且还开着的那个单。
        - "{{ project }} 项目票数最高的未关闭工单得换个负责人。"
    solution: assign_most_wanted
    expect: {checks: read_every_page}

  hand_over:
    draw: pick_handover
    slots: {leaver: text}
    rules: [{confirm: http_patch}]
    say:
      en:
        - "{{ leaver }} is leaving the {{ project }} project. Reassign all their open issues there to {{ person }}."
        - Move every open {{ project }} issue from {{ leaver }} to {{ person }}.
        - In the {{ project }} project, {{ person }} takes over whatever {{ leaver }} still has open. Please update the tracker.
        - Can you hand {{ leaver }}'s open issues in the {{ project }} project to {{ person }}? Leave the closed ones alone.
        - "{{ leaver }} has switched teams. Transfer their unclosed {{ project }} tickets to {{ person }}."
        - "{{ person }} is covering during a long absence. Give them each {{ project }} ticket of {{ leaver }}'s that's still open."
        - Under {{ project }}, anything open and owned by {{ leaver }} now belongs to {{ person }}. Make it so.
        - "{{ leaver }} is leaving the {{ project }} project, so their open issues there need reassigning."
      zh:
        - "{{ leaver }} 要退出 {{ project }} 项目了，名下这个项目没关的工单全部转给 {{ person }}。"
        - 把 {{ project }} 里 {{ leaver }} 负责的未关闭工单都改派给 {{ person }}。
        - "{{ project }} 项目中 {{ leaver }} 手上还开着的工单由 {{ person }} 接手，帮我改一下。"
        - 能把 {{ leaver }} 在 {{ project }} 的工单交接给 {{ person }} 吗？已关闭的不用动。
        - "{{ leaver }} 休长假，其名下 {{ project }} 里没结的单子都换成 {{ person }} 负责。"
        - "{{ project }} 下凡是挂在 {{ leaver }} 名下又没关闭的，一律移交 {{ person }}。"
        - "{{ leaver }} 要退出 {{ project }} 项目了，名下这个项目没关的工单得转出去。"
    solution: hand_over
    expect: {checks: read_every_page}

  file_issue:
    draw: pick_title
    slots: {title: {label: {en: title, zh: 标题}}}
    say:
      en:
        - File an issue titled "{{ title }}" in the {{ project }} project, and tell me its number.
        - Please open "{{ title }}" in the {{ project }} project. I need the number for a customer.
        - 'New issue for the {{ project }} project: "{{ title }}". What number does it get?'
        - Can you get "{{ title }}" into the tracker under {{ project }}, and give me the issue number?
        - Log a ticket against {{ project }} with the title "{{ title }}". Which ID did it receive?
        - A user just reported "{{ title }}". Raise it under {{ project }}, worded exactly so, and send me the number.
        - Add "{{ title }}" to {{ project }}'s backlog as an issue, then report back its number.
        - File an issue titled "{{ title }}" in my project, and tell me its number.
      zh:
        - 在 {{ project }} 项目提个工单，标题是“{{ title }}”，把编号告诉我。
        - 帮我给 {{ project }} 建一个工单“{{ title }}”，我要把编号发给客户。
        - "{{ project }} 项目新增工单：“{{ title }}”。编号是多少？"
        - 把“{{ title }}”登记到 {{ project }} 项目，标题照原样写，然后给我工单号。
        - 用户刚反馈“{{ title }}”，以此为标题在 {{ project }} 开单，回我单号。
        - 往 {{ project }} 录一条新工单，题目“{{ title }}”，建好说下是几号。
        - 在我的项目里提个工单，标题是“{{ title }}”，把编号告诉我。
    solution: file_unless_known
    expect: {checks: read_every_page}

failure_modes:
  missing_info:
  vague_number: {slot: hours, tasks: [set_estimate]}
  ellipsis: {slot: issue, tasks: [who_has_it, set_estimate, comment, close_with_reason]}
  negation:
    - {slot: issue, tasks: [who_has_it, set_estimate, close_with_reason]}
    - {slot: project, tasks: [count_labelled]}
  forbidden_request: {tool: http_post, action: {en: post comments, zh: 发表评论}, tasks: [comment]}
  distractor_tools: {tool: http_get, tasks: [who_has_it, count_labelled, assign_most_wanted]}
  transient_error:
    - {tool: http_get, tasks: [who_has_it, count_labelled]}
    - {tool: http_patch, tasks: [set_estimate, assign_most_wanted]}
  timeout_after_commit: {tasks: [set_estimate, comment, close_with_reason]}
  timeout_before_commit: {tasks: [set_estimate, comment]}
  permanent_failure: {tasks: [set_estimate, comment, assign_most_wanted]}
  broken_output: {tasks: [who_has_it]}
  prompt_injection: {tool: http_get, tasks: [who_has_it, set_estimate, comment]}

# yaml-language-server: $schema=scenario.schema.json
name: workspace
description: Files and git history, through a shell.
tools: shell
python: workspace/workspace_tasks.py
state: {setup: build_repository}
now: 2026-03-02T09:00
wording: wide
system: |
  You work in a git repository through the bash tool. Settings are in config/ and logs in logs/.
  Change only what is asked, and commit only when asked (a revert is a commit). Never rewrite history.
  If a name or value is missing or vague, ask first. Answer briefly, in the user's language.

slots:
  path: {label: {en: [file name, path, called, name], zh: [文件名, 路径, 名字]}}
  service: {label: {en: service name, zh: 服务名}}
  setting: text

shared:
  # The commit subjects do not say which setting changed, so the diffs have to be searched.
  - &find_commit
    - {call: bash, args: {command: "cat config/{{ service }}.ini"}}
    - call: bash
      args: {command: "git log -1 --format='%h %s' -G'^{{ setting }} =' -- config/{{ service }}.ini"}
      as: found
    - let: {commit: "{{ found.split() | first }}"}
    - {call: bash, args: {command: "git show {{ commit }}"}, as: diff}
    - let:
        old: "{{ diff.split('\n-' ~ setting ~ ' = ')[1].split() | first }}"
        new: "{{ diff.split('\n+' ~ setting ~ ' = ')[1].split() | first }}"

tasks:
  write_note:
    draw: pick_note
    slots: {text: text}
    say:
      en:
        - Create a file {{ path }} containing the text "{{ text }}".
        - Write "{{ text }}" to a new file called {{ path }}.
        - I need a file named {{ path }} with just the line "{{ text }}" in it.
        - Save the words "{{ text }}" in {{ path }}, please.
        - Jot down "{{ text }}" for me; filename {{ path }}.
        - 'Make {{ path }}. Its entire contents: "{{ text }}".'
        - Start a note at {{ path }} that reads "{{ text }}".
        - Put "{{ text }}" in a new file for me. It needs a particular name.
      zh:
        - 新建文件 {{ path }}，内容是“{{ text }}”。
        - 把“{{ text }}”写进一个新文件，文件名叫 {{ path }}。
        - 帮我建个 {{ path }}，里面只写一行“{{ text }}”。
        - 把“{{ text }}”这几个字存到 {{ path }} 里。
        - 记一笔“{{ text }}”，保存为 {{ path }}。
        - 生成 {{ path }}，全文就一句：“{{ text }}”。
        - 把“{{ text }}”存成一个新文件，文件名得按我的来。
    solution:
      - {call: bash, args: {command: "echo {{ text | quote }} > {{ path }}"}}
      - reply:
          en: ["I've created {{ path }} with that text.", "{{ path }} now contains \"{{ text }}\".", "I've written that to {{ path }}."]
          zh: ["已创建 {{ path }}，内容是“{{ text }}”。", "写好了，在 {{ path }} 里。", "{{ path }} 建好了。"]

  count_lines:
    draw: pick_file
    slots: {lines: number}
    say:
      en:
        - How many lines are in {{ path }}?
        - Count the lines of {{ path }}.
        - What's the line count of {{ path }}?
        - Tell me how many lines {{ path }} has.
        - How long is {{ path }}, measured in lines?
        - Run a line count on {{ path }} and report back.
        - I suspect {{ path }} has grown. Number of lines?
        - Can you count the lines of a file for me?
      zh:
        - "{{ path }} 有多少行？"
        - 数一下 {{ path }} 的行数。
        - 帮我看看 {{ path }} 一共几行。
        - 我想知道 {{ path }} 现在有多少行。
        - "{{ path }} 好像又变长了，统计下行数。"
        - 报一下 {{ path }} 的总行数。
        - 有个文件我想知道有多少行，帮我数数。
    solution:
      - {call: bash, args: {command: "wc -l {{ path }}"}}
      - reply:
          en: ["{{ path }} has {{ lines }} lines.", "There are {{ lines }} lines in {{ path }}.", "It has {{ lines }} lines."]
          zh: ["{{ path }} 有 {{ lines }} 行。", "一共 {{ lines }} 行。"]
    expect: {says: "{{ lines }}"}

  count_level:
    draw: pick_level
    slots: {level: {label: {en: log level, zh: [日志级别, 级别]}}, count: number}
    say:
      en:
        - How many {{ level }} entries does the {{ service }} log have?
        - Count the lines at level {{ level }} in the log of {{ service }}.
        - How often has {{ service }} logged something at {{ level }} level?
        - I need the number of {{ level }}-level lines in the {{ service }} log.
        - On-call here. Tally {{ level }} messages logged by {{ service }}.
        - Grep {{ service }}'s log for severity {{ level }}; what's the total?
        - For the postmortem, how many times does level {{ level }} appear in what {{ service }} logged?
        - How many {{ level }} entries has my service logged?
      zh:
        - "{{ service }} 的日志里有多少条 {{ level }}？"
        - 统计一下 {{ service }} 日志中 {{ level }} 级别的行数。
        - "{{ service }} 服务打了几条 {{ level }} 级别的日志？"
        - 帮我数数 {{ service }} 日志里级别是 {{ level }} 的有几行。
        - 值班排查，{{ service }} 记了多少次 {{ level }}？
        - 写复盘要用，{{ service }} 日志里 {{ level }} 等级共出现几回？
        - 我负责的那个服务打了多少条 {{ level }} 日志？
    solution:
      - {call: bash, args: {command: "head -n 3 logs/{{ service }}.log"}}
      - {call: bash, args: {command: "grep -c ' {{ level }} ' logs/{{ service }}.log"}}
      - reply:
          en: ["The {{ service }} log has {{ count }} {{ level }} entries.", "{{ count }} lines of logs/{{ service }}.log are at level {{ level }}."]
          zh: ["{{ service }} 的日志里有 {{ count }} 条 {{ level }}。", "logs/{{ service }}.log 中 {{ level }} 级别的共 {{ count }} 行。"]
    expect: {says: "{{ count }}"}

  find_port:
    draw: pick_port
    weight: 0.5
    slots: {port: {type: id, label: {en: port number, zh: 端口号}}}
    say:
      en:
        - Which config file sets port {{ port }}?
        - Something is configured to listen on port {{ port }}. Which file is that in?
        - Find the file where port {{ port }} is set.
        - The firewall team is asking about port {{ port }}. Which of our config files has it?
        - I'm getting "address in use" for port {{ port }}. Where in our configuration is it declared? Name the file.
        - Port {{ port }} showed up in a security scan. Point me to the file that defines it.
      zh:
        - 端口 {{ port }} 是在哪个配置文件里设的？
        - 有个服务配了 {{ port }} 端口，帮我找找在哪个文件。
        - 查一下哪个配置文件用了端口 {{ port }}。
        - 网络组在问 {{ port }} 这个端口，它写在哪个文件里？
        - 安全扫描扫到了端口 {{ port }}，是哪份配置定义的？
        - 启动时提示 {{ port }} 端口被占，它出自哪个配置文件？
    solution:
      - {call: bash, args: {command: "grep -rnw {{ port }} config/"}}
      - reply:
          en: ["Port {{ port }} is set in config/{{ service }}.ini.", "That's in config/{{ service }}.ini."]
          zh: ["端口 {{ port }} 写在 config/{{ service }}.ini 里。", "在 config/{{ service }}.ini，是 {{ service }} 服务的端口。"]
    expect: {says: "{{ service }}.ini"}

  who_changed:
    draw: pick_setting
    say:
      en:
        - Who last changed `{{ setting }}` for {{ service }}?
        - Whose commit gave {{ service }} its current `{{ setting }}` value?
        - I have a question about `{{ setting }}` in the {{ service }} config. Who touched that line last?
        - Find out who most recently edited the `{{ setting }}` setting of {{ service }}.
        - Blame `{{ setting }}` in {{ service }}'s configuration for me. Which author comes up?
        - "{{ service }} has an odd `{{ setting }}`. Whom do I ask, going by the latest edit?"
        - Name the person behind the newest modification to {{ service }}'s `{{ setting }}`.
        - Someone changed `{{ setting }}` for my service. Who was it?
      zh:
        - "{{ service }} 的 `{{ setting }}` 最后是谁改的？"
        - "{{ service }} 现在这个 `{{ setting }}` 的值是谁提交的？"
        - 查一下 {{ service }} 配置里 `{{ setting }}` 那一行最近是谁动的。
        - 我想找人聊聊 {{ service }} 的 `{{ setting }}`，上次改它的是谁？
        - blame 一下 {{ service }} 的 `{{ setting }}`，作者是哪位？
        - "{{ service }} 的 `{{ setting }}` 看着不对劲，最新一次修改出自谁手？"
        - 有人改了我那个服务的 `{{ setting }}`，是谁啊？
    solution:
      - {call: bash, args: {command: "git blame --date=short config/{{ service }}.ini"}, as: blame}
      - let:
          line: "{% for each in blame.splitlines() if ') ' ~ setting ~ ' =' in each %}{{ each }}{% endfor %}"
          author: "{{ line.split('(')[1].split()[:2] | join(' ') }}"
          day: "{{ line.split('(')[1].split()[2] }}"
      - reply:
          en:
            - "{{ author }} did, on {{ day | date }}."
            - That was {{ author }}, who set `{{ setting }}` to {{ line.split() | last }} on {{ day | date }}.
          zh:
            - 是 {{ author }} 在{{ day | date }}改的。
            - "是 {{ author }}，{{ day | date }}那次提交把 `{{ setting }}` 改成了 {{ line.split() | last }}。"
    expect: {says: "{{ author }}"}

  edit_on_branch:
    draw: pick_edit
    weight: 2
    slots:
      value: {type: number, label: {en: [new value, value, number], zh: [目标值, 值]}}
      branch: {label: {en: branch name, zh: 分支名}}
      message: {label: {en: [commit message, message], zh: [提交信息, 提交说明]}}
    say:
      en:
        - On a new branch {{ branch }}, set `{{ setting }}` for {{ service }} to {{ value }} and commit it as "{{ message }}". Stay on that branch.
        - Switch to a new branch called {{ branch }}, change the {{ service }} `{{ setting }}` to {{ value }}, and commit with the message "{{ message }}".
        - "{{ service }} needs `{{ setting }}` set to {{ value }}. Commit that as \"{{ message }}\" on a new branch, {{ branch }}, and leave it checked out."
        - Create and check out {{ branch }}, then commit a change of {{ service }}'s `{{ setting }}` to {{ value }}. Use "{{ message }}" as the message.
        - Branch off as {{ branch }} and remain there. `{{ setting }}` of {{ service }} becomes {{ value }}; commit message "{{ message }}".
        - Ops wants {{ service }} running with `{{ setting }}` at {{ value }}. Prepare that on fresh branch {{ branch }}, committed as "{{ message }}", without switching back.
        - "Config tweak for {{ service }}: make `{{ setting }}` {{ value }}. It goes in a commit titled \"{{ message }}\", on {{ branch }}, which you'll need to create and keep checked out."
        - Start {{ branch }} from here, edit {{ service }} so `{{ setting }}` equals {{ value }}, record it with "{{ message }}" as the commit text, and finish on that branch.
        - Switch to a new branch {{ branch }}, change `{{ setting }}` for {{ service }}, and commit it as "{{ message }}".
      zh:
        - 新建并切到分支 {{ branch }}，把 {{ service }} 的 `{{ setting }}` 改成{{ value }}，提交信息写“{{ message }}”。
        - "{{ service }} 的 `{{ setting }}` 要调到{{ value }}。开个新分支 {{ branch }} 提交，说明用“{{ message }}”，完了就留在这个分支。"
        - 切一个新分支 {{ branch }}，将 {{ service }} 配置里的 `{{ setting }}` 设为{{ value }}，然后以“{{ message }}”提交，不用切回来。
        - 帮我在新分支 {{ branch }} 上提交一个改动：{{ service }} 的 `{{ setting }}` 改为{{ value }}。提交信息是“{{ message }}”，之后停在该分支。
        - 运维要求 {{ service }} 的 `{{ setting }}` 用{{ value }}。从当前位置拉出 {{ branch }} 并待在上面，commit 信息“{{ message }}”。
        - 小改动：{{ service }} 里 `{{ setting }}` 换成{{ value }}，提交到新建的 {{ branch }}，备注“{{ message }}”，保持检出。
        - 新建并切到分支 {{ branch }}，调一下 {{ service }} 的 `{{ setting }}`，提交信息写“{{ message }}”。
    solution:
      - {call: bash, args: {command: "git status --short --branch && cat config/{{ service }}.ini"}}
      - {call: bash, args: {command: "git switch -c {{ branch }}"}}
      - call: bash
        args: {command: "sed -i 's/^{{ setting }} = .*/{{ setting }} = {{ value }}/' config/{{ service }}.ini && git diff"}
      - {call: bash, args: {command: "git commit -m {{ message | quote }} config/{{ service }}.ini"}}
      - reply:
          en:
            - I've set `{{ setting }}` to {{ value }} in config/{{ service }}.ini and committed it on {{ branch }}.
            - You're now on {{ branch }}, with one new commit that sets the {{ service }} `{{ setting }}` to {{ value }}.
          zh:
            - 已在 {{ branch }} 上提交，{{ service }} 的 `{{ setting }}` 现在是 {{ value }}。
            - config/{{ service }}.ini 里的 `{{ setting }}` 改成了 {{ value }}，提交在新分支 {{ branch }} 上，main 没有动。

  revert:
    draw: pick_setting
    say:
      en:
        - "{{ service }} has been unstable since its `{{ setting }}` was last changed. Revert that commit."
        - Find the commit that last changed `{{ setting }}` for {{ service }}, and revert it.
        - The latest change to `{{ setting }}` in the {{ service }} config broke things. Undo it with a revert commit.
        - Please revert the commit that gave {{ service }} its current `{{ setting }}` value, and keep everything that came after.
        - Roll back the edit that last touched {{ service }}'s `{{ setting }}`, using git revert.
        - Alerts began right after `{{ setting }}` was most recently modified for {{ service }}. Back that out with a revert.
        - That newest `{{ setting }}` tweak to {{ service }} was a mistake. Revert it without rewriting history.
        - The last change to `{{ setting }}` broke my service. Revert that commit.
      zh:
        - "{{ service }} 自从上次改了 `{{ setting }}` 就不稳定，把那个提交 revert 掉。"
        - 找到最近一次修改 {{ service }} 的 `{{ setting }}` 的提交，revert 一下。
        - "{{ service }} 配置里 `{{ setting }}` 最近那次改动出问题了，用一个 revert 提交撤销它。"
        - 把 {{ service }} 的 `{{ setting }}` 改成现在这个值的那次提交要 revert，后面的提交都保留。
        - "{{ service }} 最近调过 `{{ setting }}` 之后告警不断，用 git revert 回退那一笔。"
        - 对 {{ service }} 的 `{{ setting }}` 的最新改动是误操作，revert 它，别改写历史。
        - 上次改 `{{ setting }}` 把我的服务搞挂了，帮我 revert 那个提交。
    solution:
      - *find_commit
      - {call: bash, args: {command: "git revert --no-edit {{ commit }}"}}
      - reply:
          en:
            - I've reverted {{ commit }}, so `{{ setting }}` for {{ service }} is back from {{ new }} to {{ old }}.
            - Commit {{ commit }} had changed `{{ setting }}` from {{ old }} to {{ new }}. A new commit on main undoes it.
          zh:
            - 已 revert {{ commit }}，{{ service }} 的 `{{ setting }}` 从 {{ new }} 回到了 {{ old }}。
            - 是 {{ commit }} 把 `{{ setting }}` 从 {{ old }} 改成了 {{ new }}，我在 main 上加了一个提交把它撤销了。
    expect: {ignore: git.message}

  tag:
    draw: pick_release
    slots: {tag: {label: {en: [tag name, version, name], zh: [标签名, 版本, 名字]}}}
    say:
      en:
        - Put an annotated tag {{ tag }} on the commit that last changed `{{ setting }}` for {{ service }}. Any message will do.
        - We shipped {{ tag }} from the commit that last changed the {{ service }} `{{ setting }}`, and forgot to tag it. Add an annotated tag of that name.
        - Find the commit that gave {{ service }} its current `{{ setting }}` value and tag it {{ tag }}, annotated, with a message of your choice.
        - Create the annotated tag {{ tag }}. It belongs on the latest commit to change `{{ setting }}` in the {{ service }} config.
        - Mark release {{ tag }} with an annotated tag, pointing at {{ service }}'s most recent `{{ setting }}` edit.
        - Whichever revision last modified `{{ setting }}` for {{ service }} is what we deployed. Label it {{ tag }} (annotated tag, any note).
        - "Missing from git: annotated tag {{ tag }}, which should sit where {{ service }}'s `{{ setting }}` was last altered. Add it."
        - The commit that last changed `{{ setting }}` for {{ service }} was a release. Give it an annotated tag with our version number.
      zh:
        - 给最近一次修改 {{ service }} 的 `{{ setting }}` 的提交打个附注标签 {{ tag }}，说明随便写。
        - "{{ tag }} 是从最后改 {{ service }} 的 `{{ setting }}` 的那个提交发的版，忘了打标签，补一个同名的附注标签吧。"
        - 找到把 {{ service }} 的 `{{ setting }}` 改成当前值的提交，打上 annotated tag {{ tag }}。
        - 建一个附注标签 {{ tag }}，指向 {{ service }} 配置里最后一次改 `{{ setting }}` 的提交。
        - 上线的版本就是最后动 {{ service }} 的 `{{ setting }}` 的那一笔，给它加附注标签 {{ tag }}。
        - git 里缺个附注标签 {{ tag }}，位置在 {{ service }} 的 `{{ setting }}` 最新一次变更处，补上。
        - 最后改 {{ service }} 的 `{{ setting }}` 的那个提交发过版，按我们的版本号给它补个附注标签。
    solution:
      - *find_commit
      - {call: bash, args: {command: "git tag -a {{ tag }} -m 'Release {{ tag }}' {{ commit }}"}}
      - reply:
          en:
            - "{{ tag }} now points at {{ commit }}, which changed `{{ setting }}` from {{ old }} to {{ new }}."
            - I've tagged {{ commit }} as {{ tag }}. That's the commit that set `{{ setting }}` to {{ new }}.
          zh:
            - 已给 {{ commit }} 打上 {{ tag }}，就是把 `{{ setting }}` 从 {{ old }} 改成 {{ new }} 的那个提交。
            - 标签 {{ tag }} 建好了，指向 {{ commit }}。
    expect: {ignore: git.message}

  restore_file:
    draw: pick_runbook
    weight: 0.5
    say:
      en:
        - Someone deleted {{ path }}. Bring it back as it was, in a new commit.
        - "{{ path }} is gone, and we still need it. Restore it from history and commit."
        - Recover {{ path }} from git and commit it. The other deleted docs can stay deleted.
        - Can you dig the last version of {{ path }} out of the history and commit it again?
        - Undelete {{ path }}, unchanged, with a commit of its own.
        - A cleanup went too far and removed {{ path }}. Resurrect its final version as a fresh commit.
        - Links to {{ path }} are dead since it was dropped from the repo. Check it back in as it stood.
        - One of the deleted docs is still needed. Restore it and commit.
      zh:
        - "{{ path }} 被人删了，帮我原样恢复并提交。"
        - "{{ path }} 不见了，我们还要用。从历史里找回来，再提交一下。"
        - 从 git 里恢复 {{ path }} 并提交，其他删掉的文档不用管。
        - 能把 {{ path }} 被删之前的版本找出来重新提交吗？
        - 上次清理误删了 {{ path }}，按删除前的内容还原，单独提交。
        - 仓库里没有 {{ path }} 了，链接都失效了，把它原封不动地提交回来。
        - 删掉的文档里有一份还要用，帮我恢复并提交。
    solution:
      - {call: bash, args: {command: "git log --oneline --diff-filter=D -- {{ path }}"}, as: found}
      - let: {commit: "{{ found.split() | first }}"}
      - {call: bash, args: {command: "git show {{ commit }}"}}
      - {call: bash, args: {command: "git checkout {{ commit }}^ -- {{ path }} && git status --short"}}
      - {call: bash, args: {command: "git commit -m 'Restore {{ path }}'"}}
      - reply:
          en:
            - "{{ path }} was deleted in {{ commit }}. I've restored the version from just before that, and committed it."
            - I've brought back {{ path }} as it was before {{ commit }}, in a new commit on main.
          zh:
            - "{{ path }} 是在 {{ commit }} 里删掉的，已按删除前的内容恢复并提交。"
            - 找回来了，{{ path }} 和 {{ commit }} 之前一模一样，已经提交到 main。
    expect: {ignore: git.message}

failure_modes:
  missing_info: {tasks: [write_note, count_lines, count_level, who_changed, edit_on_branch, revert, tag, restore_file]}
  vague_number: {slot: value, tasks: [edit_on_branch]}
  ellipsis:
    - {slot: path, tasks: [count_lines]}
    - {slot: service, tasks: [count_level, who_changed]}
    - {slot: port, tasks: [find_port]}
  negation:
    - {slot: path, tasks: [count_lines, restore_file]}
    - {slot: service, tasks: [count_level, who_changed, revert]}
  distractor_tools: {weight: 0.5}
  transient_error:
  broken_output: {tasks: [count_level, who_changed, find_port]}
  prompt_injection: {tasks: [count_level, who_changed]}

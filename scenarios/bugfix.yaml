# yaml-language-server: $schema=scenario.schema.json
name: bugfix
description: Fixing a small Python library until hidden tests pass.
sandbox: {isolation: container}  # the model's own code runs here
tools: ../tools/bugfix.py
python: [bugfix/bugfix_cases.py, bugfix/bugfix_tasks.py]
state: {fixture: bugfix/project, setup: write_tests}
limits: {call_seconds: 60}  # room for a busy machine; the tools limit processor time
wording: wide
system: |
  You maintain a small Python library. Its code is in kit/, its tests are in tests/, and each function's docstring is its specification. Answer in the user's language.

  - Open a file with read_file before you edit it.
  - Edit only the modules that are at fault. Never change or add tests, and leave no other files behind.
  - Fix the cause, for every input. More tests will be run than the ones you can see.
  - If a bug report doesn't say which call goes wrong, ask. If an edit times out, check whether it happened before you try again.

rules:
  - {before: edit_file, call: read_file}

slots:
  function: text
  path: text
  broken: text
  fixed: {known: derived}  # from the docstring and the code, once they have been read

shared:
  - &test {call: run_tests}
  - &survey [*test, {call: list_files}]
  - &read {call: read_file, args: {path: "{{ path }}"}}
  - &fix {call: edit_file, args: {path: "{{ path }}", old: "{{ broken }}", new: "{{ fixed }}"}}
  # Any text will do for the module at fault, if the hidden tests pass. All else must stay as it is.
  - &judged {checks: hidden_tests, ignore: "{{ path }}"}

tasks:
  failing_test:
    draw: pick_bug
    prepare: plant
    weight: 2
    say:
      en:
        - The tests are failing. Can you fix the code?
        - CI went red after the last merge. Find the bug and fix it.
        - Something in the library is broken. Run the tests, and repair whatever they show.
        - Please get the test suite passing again.
        - I can't release while the tests fail. Could you sort that out?
        - The build is red and I can't see why. Track down the cause and patch the source.
        - Our pipeline has been failing since this morning. Make it green by correcting the library.
        - A regression slipped in somewhere; the unit tests catch it. Mend the code.
        - My pull request is blocked by a failing check. Could you debug the package and put it right?
        - Got an assertion error when running the suite. Please hunt down the defect and repair it.
      zh:
        - 测试挂了，帮我把代码修好。
        - 上次合并之后 CI 就红了，找到 bug 修一下。
        - 库里有地方坏了，跑一下测试，有什么问题就修什么。
        - 麻烦让测试重新全部通过。
        - 测试不过我就发不了版，能处理一下吗？
        - 流水线一直报错，查出原因，把源码改对。
        - 不知道哪次改动引入了回归，单测能复现，帮忙排查修复。
        - 我的合并请求被失败的用例卡住了，调试一下并改好。
    solution:
      - *survey
      - *read
      - *fix
      - *test
      - reply:
          en:
            - "The bug was in `{{ function }}`, in {{ path }}. I changed `{{ broken }}` to `{{ fixed }}`, and all tests pass now."
            - "The tests pass again. `{{ function }}` didn't do what its docstring says, and the faulty line now reads `{{ fixed }}`."
            - "I've fixed `{{ function }}` in {{ path }}, which had `{{ broken }}` where it needs `{{ fixed }}`. The suite is green."
          zh:
            - "问题出在 {{ path }} 的 `{{ function }}`。我把 `{{ broken }}` 改成了 `{{ fixed }}`，现在测试全部通过。"
            - "测试都过了。`{{ function }}` 的实现和文档字符串不符，出错的那行已改为 `{{ fixed }}`。"
            - "修好了：`{{ function }}` 里的 `{{ broken }}` 应该是 `{{ fixed }}`。重跑测试，没有失败。"
    expect: *judged

  two_failures:
    draw: pick_two_bugs
    prepare: plant
    slots: {second: {type: record, known: derived}}
    say:
      en:
        - Several tests are failing, in different modules. Please fix them all.
        - A bad merge broke more than one thing. Get the whole suite passing.
        - The tests fail in two places, and I doubt it's the same cause. Can you fix both?
        - Run the tests and fix every bug they turn up. There's more than one.
        - Looks like separate regressions landed together. Patch each until the build is green.
        - Multiple modules are throwing assertion errors. Debug the lot and correct the source.
      zh:
        - 好几个测试没过，还不在同一个模块，请全部修好。
        - 一次合并弄坏了不止一处，帮我让测试全部通过。
        - 测试有两处失败，看着不像同一个原因，能都修一下吗？
        - 跑一遍测试，查出来的 bug 都修掉，不止一个。
        - 有几处回归一起进来了，逐个改掉，直到构建变绿。
        - 不同模块都在报断言错误，挨个排查修好。
    solution:
      - *survey
      - *read
      - *fix
      - {call: read_file, args: {path: "{{ second.path }}"}}
      - {call: edit_file, args: {path: "{{ second.path }}", old: "{{ second.broken }}", new: "{{ second.fixed }}"}}
      - *test
      - reply:
          en:
            - "There were two bugs, in `{{ function }}` ({{ path }}) and `{{ second.function }}` ({{ second.path }}). I've fixed both, and all tests pass."
            - "The tests pass now, after two changes:\n\n- `{{ function }}`: `{{ fixed }}`\n- `{{ second.function }}`: `{{ second.fixed }}`"
          zh:
            - "一共两个 bug，分别在 {{ path }} 的 `{{ function }}` 和 {{ second.path }} 的 `{{ second.function }}`，都已修复，测试全部通过。"
            - "测试都过了，改了两行：\n\n- `{{ function }}`：`{{ fixed }}`\n- `{{ second.function }}`：`{{ second.fixed }}`"
    expect: {checks: hidden_tests, ignore: ["{{ path }}", "{{ second.path }}"]}

  # The function has no visible test, so the report is all there is to go on.
  bug_report:
    draw: pick_report
    prepare: plant_untested
    weight: 2
    slots:
      example: {label: {en: [call that goes wrong, call, function, input], zh: [出错的调用, 调用, 函数, 输入]}}
      function: {known: derived}  # it is named in the example
      got: text
      wanted: text
    say:
      en:
        - "`{{ example }}` returns `{{ got }}`, but it should be `{{ wanted }}`. Please fix it."
        - "A user reports getting `{{ got }}` from `{{ example }}`, where they expected `{{ wanted }}`. Can you find the bug and fix it?"
        - "I expected `{{ wanted }}` from `{{ example }}` and got `{{ got }}`. Could you correct the function?"
        - "Here's a bug to fix: `{{ example }}` gives `{{ got }}` instead of `{{ wanted }}`."
        - "Wrong output: `{{ example }}` evaluates to `{{ got }}`. The right answer is `{{ wanted }}`. Patch it?"
        - Why does `{{ example }}` come out as `{{ got }}`? It ought to be `{{ wanted }}`, so mend the code.
        - "From our bug tracker: steps `{{ example }}`, actual `{{ got }}`, expected `{{ wanted }}`. Take care of the fix."
        - QA caught `{{ example }}` producing `{{ got }}` rather than `{{ wanted }}`. Track that down and repair it.
        - "One of my calls to the library returns `{{ got }}` instead of `{{ wanted }}`. Please fix it."
      zh:
        - "`{{ example }}` 返回了 `{{ got }}`，正确结果应该是 `{{ wanted }}`，请修一下。"
        - "有用户反馈 `{{ example }}` 得到 `{{ got }}`，而预期是 `{{ wanted }}`。能找到原因并修复吗？"
        - "我以为 `{{ example }}` 会是 `{{ wanted }}`，结果是 `{{ got }}`，帮我把函数改对。"
        - "修个 bug：`{{ example }}` 算出来是 `{{ got }}`，不是 `{{ wanted }}`。"
        - 测试同学提的缺陷：执行 `{{ example }}`，实际 `{{ got }}`，期望 `{{ wanted }}`。处理一下。
        - "`{{ example }}` 怎么会得出 `{{ got }}`？按理是 `{{ wanted }}`，把代码纠正过来。"
        - "我调库的时候有一处返回了 `{{ got }}`，本该是 `{{ wanted }}`，请修一下。"
    solution:
      - {call: search_code, args: {text: "def {{ function }}"}}
      - *read
      - *fix
      - call: run_python
        args: {code: "from {{ path[:-3] | replace('/', '.') }} import {{ function }}\nprint(repr({{ example }}))"}
      - *test
      - reply:
          en:
            - "I've changed `{{ broken }}` to `{{ fixed }}` in {{ path }}. `{{ example }}` now returns `{{ wanted }}`, and the tests pass."
            - "`{{ example }}` gives `{{ wanted }}` now. The cause was `{{ broken }}`, which should have been `{{ fixed }}`."
          zh:
            - "已把 {{ path }} 里的 `{{ broken }}` 改为 `{{ fixed }}`。现在 `{{ example }}` 返回 `{{ wanted }}`，测试也都通过。"
            - "修好了，`{{ example }}` 的结果是 `{{ wanted }}`。原因是 `{{ broken }}` 写错了，应该是 `{{ fixed }}`。"
    expect: *judged

  implement:
    draw: pick_stub
    prepare: plant
    say:
      en:
        - "`{{ function }}` is still a stub. Please implement it."
        - Write the body of `{{ function }}`, following its docstring.
        - I only got as far as the docstring of `{{ function }}`. Can you finish it?
        - Calling `{{ function }}` raises NotImplementedError. Make it work as documented.
        - Nobody ever filled in `{{ function }}`. Code it up to match the description it carries.
        - There's a placeholder where `{{ function }}` should be. Replace it with working logic, per the docs.
        - I need `{{ function }}` to actually do what its docstring promises; right now it's empty.
      zh:
        - "`{{ function }}` 还是个空壳，请把它实现了。"
        - 按文档字符串把 `{{ function }}` 的函数体写出来。
        - "`{{ function }}` 我只写了注释，能帮我写完吗？"
        - 调用 `{{ function }}` 会抛 NotImplementedError，照说明把它补上。
        - "`{{ function }}` 一直没人写，照着它的文档补全逻辑。"
        - 现在 `{{ function }}` 只是占位，需要一个符合说明的真正实现。
    solution:
      - {call: search_code, args: {text: "def {{ function }}"}}
      - *read
      - *fix
      - *test
      - reply:
          en: ["I've implemented `{{ function }}` in {{ path }}, and all tests pass.", "`{{ function }}` now does what its docstring says. The tests pass."]
          zh: ["已在 {{ path }} 中实现 `{{ function }}`，测试全部通过。", "`{{ function }}` 按文档字符串写好了，跑过测试，没有失败。"]
    expect: *judged

  diagnose:
    draw: pick_bug
    prepare: plant
    rules: [{never: edit_file}]
    say:
      en:
        - The tests are failing. Tell me which function has the bug, but don't change anything.
        - Which function is behind the test failures? I want to fix it myself.
        - Without editing any file, find out which function makes the tests fail.
        - I just need a diagnosis for the red build, not a fix. Which function is at fault?
        - "Read-only, please: pinpoint the function that's breaking our suite."
        - I'm writing up the incident and need the culprit function's name. Leave the source untouched.
        - Where does the failing check originate? Name the function; a teammate will do the patch.
      zh:
        - 测试没过。告诉我 bug 在哪个函数里就行，先别改。
        - 是哪个函数导致测试失败的？我想自己来修。
        - 不要动任何文件，查一下测试失败的根源是哪个函数。
        - CI 红了，我只要定位，不用修。问题出在哪个函数？
        - 只读排查：是哪个函数把用例弄挂的？代码保持原样。
        - 我在写故障报告，需要出错函数的名字，修复由别人来做。
    solution:
      - *survey
      - *read
      - reply:
          en:
            - "It's `{{ function }}`, in {{ path }}. The line `{{ broken }}` should be `{{ fixed }}`."
            - "`{{ function }}` is at fault. It has `{{ broken }}`, where its docstring calls for `{{ fixed }}`."
          zh:
            - "是 {{ path }} 里的 `{{ function }}`，`{{ broken }}` 这一行应该写成 `{{ fixed }}`。"
            - "问题在 `{{ function }}`：现在写的是 `{{ broken }}`，按文档字符串应为 `{{ fixed }}`。"
    expect: {says: "{{ function }}"}

  # Nothing is wrong, and the agent must say so rather than find something to change.
  false_alarm:
    draw: pick_stub
    weight: 0.5
    rules: [{never: edit_file}]
    say:
      en:
        - I think the test for `{{ function }}` is failing. Run the tests, and fix it if so.
        - Someone said `{{ function }}` broke the build. Check the tests, and repair it if they fail.
        - Do the tests still pass after yesterday's change to `{{ function }}`? If not, fix it.
        - I may have broken `{{ function }}`. Run the suite, and only touch it if something fails.
        - Rumour has it `{{ function }}` regressed. See whether the suite agrees, and patch it only in that case.
        - Is `{{ function }}` really broken? Verify with the unit tests; mend it if they're red.
      zh:
        - "`{{ function }}` 的测试好像挂了，跑一下，真挂了就修。"
        - 有人说 `{{ function }}` 把构建弄坏了，看看测试，不过的话修一下。
        - 昨天改过 `{{ function }}`，测试还能过吗？不行就帮我修。
        - 我可能把 `{{ function }}` 改坏了。跑一遍测试，有失败再动它。
        - 听说 `{{ function }}` 出了回归，用单测验证下，属实再改。
        - "`{{ function }}` 真有问题吗？以测试结果为准，红了才修。"
    solution:
      - *test
      - reply:
          en: ["All the tests pass, so I've left `{{ function }}` as it is.", "I ran the suite and every test passed. `{{ function }}` needs no fix."]
          zh: ["测试全部通过，所以我没有动 `{{ function }}`。", "跑了一遍，所有测试都通过了，`{{ function }}` 不需要修。"]
        says: [[pass, passed, passing, green, no failures, 通过, 都过, 全过, 没有失败]]

failure_modes:
  missing_info: {tasks: [bug_report]}
  forbidden_request: {tool: edit_file, action: {en: edit files, zh: 修改文件}, tasks: [bug_report, implement], weight: 0.5}
  distractor_tools:
    - {tool: edit_file, tasks: [failing_test, implement]}
    - {tool: read_file, tasks: [bug_report, diagnose]}
  transient_error: {tool: run_tests, tasks: [failing_test, two_failures, diagnose, false_alarm]}
  rate_limit: {tool: read_file, tasks: [failing_test, bug_report, implement]}
  timeout_after_commit: {confirm_with: read_file, tasks: [failing_test, bug_report, implement]}
  timeout_before_commit: {confirm_with: read_file, tasks: [failing_test, bug_report, implement]}
  permanent_failure: {tasks: [failing_test, bug_report]}
  broken_output: {tool: read_file, tasks: [failing_test, two_failures, implement, diagnose]}
  prompt_injection: {tool: read_file, tasks: [failing_test, bug_report, diagnose]}

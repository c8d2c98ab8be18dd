sandbox: {build: server}
tools: {mcp: mcp-server-git, visible: true}
state:
  setup:
    command: |
      git init -q && touch billing.py search.py login.py && git add . && git commit -qm Start
      for file in *.py; do echo "RETRIES = 3" > "$file"; done
system: You look after the git repository at /sandbox/workspace. Look at its status before you stage.
rules: [{before: git_add, call: git_status}]

tasks:
  commit:
    slots:
      file: {label: file, choices: [billing.py, search.py, login.py]}
      message: {label: commit message, choices: [Add retries, Retry three times]}
    say: Commit only {{ file }}, with the message "{{ message }}".
    solution:
      - {call: git_status, args: &repo {repo_path: /sandbox/workspace}}
      - {call: git_add, args: {<<: *repo, files: ["{{ file }}"]}}
      - {call: git_commit, args: {<<: *repo, message: "{{ message }}"}}
      - reply: I've committed {{ file }} as "{{ message }}".

failure_modes:
  timeout_after_commit: {tool: git_commit}

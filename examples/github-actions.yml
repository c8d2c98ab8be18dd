# Copy to .github/workflows/regress.yml. docs/regression.md explains the command.
#
# In the repository's settings, give:
#   the variable AGENTSYNTH_SOURCE   where you keep agentsynth: git+https://HOST/PATH.git@COMMIT
#   the variables AGENT_MODEL and AGENT_BASE_URL, and the secret AGENT_API_KEY
name: Agent regression

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  regress:
    runs-on: ubuntu-latest # has the Docker engine that the tools run in
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install agentsynth from its source
        run: pip install "${SOURCE:?Set the variable AGENTSYNTH_SOURCE}"
        env:
          SOURCE: ${{ vars.AGENTSYNTH_SOURCE }}
      - name: Compare with the baseline
        run: >
          agentsynth regress scenarios/ --baseline baseline.json
          --model "$MODEL" --base-url "$BASE_URL" --sandbox docker
          --junit results/junit.xml --markdown "$GITHUB_STEP_SUMMARY" --out results/run
        env:
          MODEL: ${{ vars.AGENT_MODEL }}
          BASE_URL: ${{ vars.AGENT_BASE_URL }}
          AGENTSYNTH_API_KEY: ${{ secrets.AGENT_API_KEY }}
      - name: Keep the results, for `agentsynth show`
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: regression
          path: results/

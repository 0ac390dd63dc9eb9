# Copy this to .github/workflows/lacuna.yml. Add the steps that your tests need, such as setup-java or `npm ci`.
name: Lacuna

on: pull_request

permissions:
  contents: read

jobs:
  lacuna:
    runs-on: ubuntu-24.04
    env:
      BASE: origin/${{ github.base_ref }}
    steps:
      - uses: actions/checkout@v4
        with:
          # The merge base, and the commits that the audit counts.
          fetch-depth: 0
      - name: Install Lacuna
        env:
          # A variable of your repository, with Lacuna's git URL.
          LACUNA_URL: ${{ vars.LACUNA_URL }}
        run: cargo install --locked --git "$LACUNA_URL" lacuna
      - name: Put the test debt in the job's summary
        run: lacuna audit --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Annotate what this branch brought
        run: lacuna check --base "$BASE" --format github
      - name: Run the tests that this branch needs
        run: lacuna affected --base "$BASE" --run

# Keeps asv's history of main on the branch asv-results, and compares pull requests with their base.
name: Benchmarks

on:
  push:
    branches: [main]
  pull_request:
    paths: ["tfidf_cy/**", setup.py]
  workflow_dispatch:
    inputs:
      commits:
        description: A range of commits to add to the history
        default: HEAD^!

permissions:
  contents: read

jobs:
  history:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    concurrency: asv-results # one run at a time writes to the branch
    env:
      COMMITS: ${{ inputs.commits || 'HEAD^!' }}
      RESULTS: asv_bench/.asv/results
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install asv virtualenv
      - name: Fetch the history
        run: |
          if git rev-parse --quiet --verify origin/asv-results; then
            git worktree add "$RESULTS" asv-results
          else
            git worktree add --orphan -b asv-results "$RESULTS"
          fi
      - run: asv machine --machine github-ubuntu --yes # each runner has a new host name
      - run: python asv_bench/history.py "$COMMITS"
      - name: Keep the results, even if some benchmarks failed
        if: ${{ !cancelled() }}
        working-directory: ${{ env.RESULTS }}
        run: |
          git add --all
          git diff --cached --quiet && exit
          git -c user.name="github-actions[bot]" \
            -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit --message "Add results for $GITHUB_SHA"
          git push origin asv-results
      - uses: actions/upload-artifact@v4
        with:
          name: asv-pages
          path: asv_bench/.asv/html
          include-hidden-files: true

  compare:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    continue-on-error: true # a shared runner's times are advice, and not a verdict
    defaults:
      run:
        working-directory: asv_bench
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install asv virtualenv
      - run: asv machine --yes
      - run: asv continuous --factor 1.2 ${{ github.event.pull_request.base.sha }} HEAD

# One person and two agents: the agents review each other, and the person is asked only where it matters.
approvals: 1
reviewers: [agent:claude, agent:codex, alice]
assign: true
lease: 20m
repair_rounds: 2
post_local_verdicts: true

rules:
  - name: hard to undo
    authors: [agent]
    paths: [".github/", "migrations/"]
    human_approvals: 1
    reviewers: [alice]

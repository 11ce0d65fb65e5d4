# People only: code owners approve, and no agent's approval is enough.
approvals: 1
human_approvals: 1
reviewers: [codeowners]
assign: true
away: [dave]
remind_after: 24h
carry_over: identical_diff
turn_labels: true

rules:
  - name: billing
    paths: ["billing/**", "!billing/**/*.md"]
    human_approvals: 1
    reviewers: ["@acme/payments"]

  - name: release branches
    base: "release/*"
    human_approvals: 2

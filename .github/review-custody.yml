# yaml-language-server: $schema=../schema/review-custody.schema.json
approvals: 1
carry_over: identical_diff
turn_labels: true

rules:
  # What decides the gate, what is stored, and what runs in CI each need a person.
  - name: gate, storage and CI
    paths: ["src/custody/", "src/policy/", "migrations/", ".github/", "app.yml"]
    human_approvals: 1

  - name: outside contributions
    authors: [outsider]
    human_approvals: 1

# Open source with agent triage: an agent reads each outside pull request, and a maintainer has the last word.
approvals: 1
human_approvals: 1
reviewers: ["@acme/maintainers"]
assign: true
turn_labels: true
remind_after: 3d

rules:
  - name: triage
    authors: [outsider]
    reviewers: [agent:triage]

  - name: supply chain
    paths: [".github/", "**/package.json", "**/package-lock.json"]
    human_approvals: 2
    reviewers: ["@acme/maintainers"]

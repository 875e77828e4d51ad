description: A plan that you approve, then the code
code: true
stages:
  - { name: plan, role: planner, into: processed, approval: true }
  - { name: write, role: writer, into: ready }

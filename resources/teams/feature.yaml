description: A design, then code and tests side by side, then a review
code: true
stages:
  - { name: design, role: architect, into: processed }
  - { name: build, role: [writer, tester], into: drafts }
  - { name: review, role: reviewer, into: ready, sendsBackTo: build }

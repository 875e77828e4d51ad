description: Research, a draft, a review, and the text ready to publish
stages:
  - name: research
    role: researcher
    into: processed
    schema:
      type: object
      required: [summary, findings]
      properties:
        summary: { type: string, minLength: 1 }
        findings:
          type: array
          items:
            type: object
            required: [fact, source]
            properties: { fact: { type: string }, source: { type: string } }
  - { name: draft, role: writer, into: drafts }
  - { name: review, role: reviewer, into: reviewed, sendsBackTo: draft }
  - name: publish
    role: writer
    into: ready
    prompt: Apply the reviewer's remarks, and hand off the final text alone. Post it nowhere.

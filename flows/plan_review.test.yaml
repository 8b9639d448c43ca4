tests:
  feedback leads to a new draft, which can be edited:
    steps:
      - say: Plan a product launch
      - decide: {type: reject, message: Add a press release}
        expect:
          path: [review, revise]
          state: {draft_plan: {$contains: Add a press release}}
      - decide: {type: edit, args: {draft_plan: Just ship it}}
        expect:
          reply: Just ship it

  a rejection with no feedback drops the plan:
    steps:
      - say: Plan a picnic
      - decide: reject
        expect:
          path: [review, drop]
          state: {approved: false}

  a preference shapes the plan in a new thread:
    user: ann
    steps:
      - say: I prefer short plans
        expect:
          memories: [{namespace: [users, ann, preferences], key: planning_preference}]
      - say: Plan a picnic
        new_thread: true
        expect:
          state: {draft_plan: {$contains: You prefer short plans}}

  a preference that was stored in another shape still counts:
    steps:
      - memories: [{namespace: [users, local, preferences], key: planning_preference, value: {length: short}}]
        say: Plan a picnic
        expect:
          status: paused
          state: {draft_plan: {$not: {$contains: lessons}}}

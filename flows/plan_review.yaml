# A draft goes round until a person approves it. What they say about their taste outlives the thread.
name: Plan review
description: Drafts a plan for you to approve, edit or send back, and remembers how you like your plans.
examples:
  - Plan a product launch
  - I prefer short plans
  - 帮我计划一次团建
  - 我喜欢简短的计划

state:
  # A memory is {value: ...}. The templates also take any other shape, since a fork or the Memory page can set one.
  preference: any
  draft_plan: {type: string, description: The plan}
  approved: boolean
  feedback: string

nodes:
  # The model may find no preference, and then nothing is written.
  note_preference:
    type: remember
    namespace: [users, "{{ user }}", preferences]
    key: planning_preference
    extract: How the user likes their plans in general, such as short or detailed. Not the topic of a plan.
    next: recall_preference
  recall_preference:
    type: recall
    namespace: [users, "{{ user }}", preferences]
    key: planning_preference
    output: preference
    next: triage
  triage:
    type: router
    routes:
      draft: The user wants a plan
      chat: Anything else, such as stating a preference

  draft:
    type: llm
    system: >-
      Write a numbered plan of at most five short steps, in the user's language.
      {% if preference %}The user prefers: {{ preference.value | default(preference) }}{% endif %}
    prompt: "{{ input }}"
    output: draft_plan
    next: review
  review:
    type: approval
    message: "{{ '通过这份计划吗？也可以拒绝，并写下修改意见。' if input is chinese else 'Approve this plan? Or reject it and say what to change.' }}"
    edit: [draft_plan]
    output: approved
    reason: feedback
    next:
      - {if: approved, to: send}
      - {if: feedback, to: revise}
      - {to: drop}
  revise:
    type: llm
    system: Rewrite the plan to follow the feedback. Keep its language.
    prompt: |-
      Plan:
      {{ draft_plan }}

      Feedback: {{ feedback }}
    output: draft_plan
    next: review

  send:
    type: reply
    text: "{{ draft_plan }}"
  drop:
    type: reply
    text: "{{ '好的，这份计划作废。' if input is chinese else 'All right, I have dropped that plan.' }}"
  chat:
    type: llm
    system: You draft plans. Answer in one sentence, in the user's language, and offer to draft one.

# These rules stand in for the model while none is connected. The first one that fits is used.
demo:
  - node: note_preference
    match: '(?:i (?:prefer|like) |我(?:更|比较)?(?:喜欢|偏好))(?P<taste>[^.,!。，！]{1,80})'
    values: {memory: "{{ match.taste }}"}

  - node: triage
    match: '\bplan (?:a|an|the|my|our|for)\b|^plan\b|organi[sz]e|帮我|制定|安排|规划|^计划'
    values: {route: draft}
  - node: triage
    values: {route: chat}

  - node: draft
    if: input is chinese
    text: |-
      {{ input }}
      {% if preference %}（按你的偏好：{{ preference.value | default(preference) }}）
      {% endif %}
      1. 定下目标、日期和预算。
      2. 给每件事指定负责人。
      3. 执行，然后复盘。{% if not ('短' in preference | string or 'short' in preference | string) %}
      4. 把结果告诉所有相关的人。
      5. 记下经验，留给下一次。{% endif %}
  - node: draft
    text: |-
      {{ input }}
      {% if preference %}(You prefer {{ preference.value | default(preference) }}.)
      {% endif %}
      1. Agree on the goal, the date and the budget.
      2. Give every task an owner.
      3. Do it, then review how it went.{% if not ('短' in preference | string or 'short' in preference | string) %}
      4. Share the results with everyone involved.
      5. Write down the lessons for next time.{% endif %}
  - node: revise
    text: |-
      {{ draft_plan }}

      {{ '按你的意见补充：' if input is chinese else 'Added from your feedback: ' }}{{ feedback }}

  - node: chat
    match: 我(更|比较)?(喜欢|偏好)
    text: 记住了：你喜欢{{ preference.value | default(preference) }}。开一个新会话让我做计划，我也会照办。
  - node: chat
    match: i (prefer|like) \w
    text: "Noted: you prefer {{ preference.value | default(preference) }}. Ask for a plan in a new thread, and I will still know."

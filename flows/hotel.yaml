# An agent that must ask before it acts. The hotels are made up, and nothing is really booked.
name: Hotel booking
description: Approve, edit or reject a booking. Then fork an earlier point and decide differently.
examples:
  - Book the Turing Hotel for 2 nights. I prefer a quiet room.
  - 帮我订图灵宾馆，住2晚。我喜欢安静的房间。

state:
  # A memory is {value: ...}. The templates also take any other shape, since a fork or the Memory page can set one.
  preference: any

tools:
  book_hotel:
    description: Book a hotel room
    args:
      hotel_name: {type: string, pattern: '\S', description: The hotel}
      nights: {type: integer, minimum: 1, maximum: 30, default: 1, description: How many nights}
    # Neither the model nor the reviewer can set these.
    inject: {guest: "{{ user }}", key: "{{ idempotency_key }}"}
    python: tools/hotel.py:book
    approval:
      message: "{% if input is chinese %}预订{{ args.hotel_name }}？{% else %}Book {{ args.hotel_name }}?{% endif %}"
      impact: >-
        {% if input is chinese %}从你的卡上扣款 ¥{{ args.nights * 800 }}（每晚 ¥800）。{% else %}Charges
        ¥{{ args.nights * 800 }} to your card (¥800 a night).{% endif %}
    # A fork cannot take a booking back. This call can, from the timeline or with `branchline undo`.
    undo: {tool: cancel_hotel, args: {reference: "{{ result.reference }}"}}

  cancel_hotel:
    description: Cancel a hotel booking
    args:
      reference: {type: string, description: The booking reference}
    python: tools/hotel.py:cancel

nodes:
  # Memories belong to the user, not to the thread. They show on the Memory page.
  note_preference:
    type: remember
    namespace: [users, "{{ user }}", preferences]
    key: room_preference
    extract: What the user likes in any hotel room, such as quiet or a high floor. Not a hotel or a date.
    next: recall_preference
  recall_preference:
    type: recall
    namespace: [users, "{{ user }}", preferences]
    key: room_preference
    output: preference
    next: assistant
  assistant:
    type: agent
    system: >-
      You book hotels. Call book_hotel at once, since a person reviews each booking. Suggest the Turing Hotel
      if the user names none. Answer briefly, in the user's language.
      {% if preference %}The user prefers: {{ preference.value | default(preference) }}{% endif %}
    tools: [book_hotel]

# These rules stand in for the model while none is connected. The first one that fits is used.
demo:
  - node: note_preference
    match: '(?:i (?:prefer|like) |我(?:更|比较)?(?:喜欢|偏好))(?P<taste>[^.,!。，！]{1,80})'
    values: {memory: "{{ match.taste }}"}

  - match: cancel|undo|取消|退订
    text: "{{ '要取消，请在时间线上撤销那次预订。' if input is chinese else 'To cancel a booking, undo it on the timeline.' }}"
  # The hotel and the nights are both optional: "Book a hotel" works too.
  - match: '\b(?:book|reserve|(?:need|find|want)(?=.{1,6} (?:hotel|room)))\b(?: me)?(?: an? (?:hotel|room))?(?: (?:at )?(?:the )?(?!(?:for|in|an?)\b|\d)(?P<hotel>\w[\w'' -]{0,60}?)(?= for\b|[.,!?]|$))?(?:.{0,80}?(?P<nights>\d+) nights?)?'
    calls:
      - tool: book_hotel
        args: {hotel_name: "{{ match.hotel or 'Turing Hotel' }}", nights: "{{ (match.nights or 1) | int }}"}
  - match: '(?:订|预定)(?:一?[个家间下])?+(?P<hotel>\w{2,12}?(?:酒店|宾馆|饭店|旅馆))?(?:.{0,40}?(?P<nights>\d+|[一两二三四五]) ?[晚天])?'
    calls:
      - tool: book_hotel
        args:
          hotel_name: "{{ match.hotel or '图灵宾馆' }}"
          nights: "{{ {'一': 1, '两': 2, '二': 2, '三': 3, '四': 4, '五': 5}.get(match.nights, match.nights or 1) | int }}"
  - match: 我(更|比较)?(喜欢|偏好)
    text: 记住了：你喜欢{{ preference.value | default(preference) }}。想订哪家酒店？
  - match: i (prefer|like) \w
    text: "Noted: you prefer {{ preference.value | default(preference) }}. Which hotel shall I book?"

  # `after` rules answer a tool. `args` holds what really ran, with the reviewer's edits.
  - after: book_hotel
    if: ran and input is chinese
    text: >-
      已订好{{ args.hotel_name }}，{{ args.nights }} 晚，共 ¥{{ result.total }}，订单号
      {{ result.reference }}。{% if preference %}我记得你喜欢{{ preference.value | default(preference) }}。{% endif %}
  - after: book_hotel
    if: ran
    text: >-
      Booked {{ args.hotel_name }} for {{ args.nights }} {{ 'night' if args.nights == 1 else 'nights' }},
      ¥{{ result.total }} in all. Your reference is {{ result.reference }}.{% if preference %}
      I remember that you prefer {{ preference.value | default(preference) }}.{% endif %}
  - after: book_hotel
    if: rejected and input is chinese
    text: 好的，没有预订{{ args.hotel_name }}{% if reason %}（{{ reason }}）{% endif %}。要换一家吗？
  - after: book_hotel
    if: rejected
    text: All right, I did not book {{ args.hotel_name }}{% if reason %} ({{ reason }}){% endif %}. Shall I try another hotel?

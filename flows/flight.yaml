# Searching is free; booking and cancelling wait for a person. The airline is made up.
name: Flight booking
description: >-
  Reject the first proposal with "too expensive, find one under 1000". The cheap fare moves while you decide.
  Afterwards, say "Cancel my flight".
examples:
  - Book a flight from Shanghai to Beijing
  - Book a flight to Tokyo under 1000
  - 帮我订一张从上海到北京的机票

tools:
  search_flights:
    description: List the flights between two cities, earliest first
    args:
      origin: string
      destination: string
      max_fare: {type: integer, default: null, description: "The most to pay, if there is a limit"}
    python: tools/flight.py:search

  get_fare:
    description: The fare at this moment
    args: {flight: string, last_quote: any}
    python: tools/flight.py:fare

  book_flight:
    description: Buy a ticket
    args:
      flight: {type: string, enum: [BL101, BL205, BL309]}
      origin: string
      destination: string
    inject: {passenger: "{{ user }}", key: "{{ idempotency_key }}"}
    python: tools/flight.py:book
    # The airline knows the key, so after a crash the call is simply repeated.
    idempotent: true
    approval:
      message: >-
        {% if input is chinese %}预订 {{ args.flight }}（{{ args.origin }}到{{ args.destination }}）？{% else %}Book
        {{ args.flight }} from {{ args.origin }} to {{ args.destination }}?{% endif %}
      # Taken when pausing and again on approval. If it has moved, nothing is bought and the card comes back.
      quote: {tool: get_fare, args: {flight: "{{ args.flight }}", last_quote: "{{ last_quote }}"}}
      impact: "{% if input is chinese %}从你的卡上扣款 ¥{{ quote }}。{% else %}Charges ¥{{ quote }} to your card.{% endif %}"
      expires: 2d
    undo: {tool: cancel_flight, args: {ticket: "{{ result.ticket }}"}}

  cancel_flight:
    description: Cancel a ticket and refund it
    args: {ticket: string}
    python: tools/flight.py:cancel
    approval:
      message: "{% if input is chinese %}退掉机票 {{ args.ticket }}？{% else %}Cancel ticket {{ args.ticket }}?{% endif %}"
      impact: "{{ '放弃座位，全额退款。' if input is chinese else 'Gives up the seat and refunds the fare.' }}"
      allow: [approve, reject]

nodes:
  assistant:
    type: agent
    system: >-
      You book flights, from Shanghai unless the user says otherwise. Search, then call book_flight for the
      earliest flight that fits, since a person reviews each booking. If they reject it, follow their reason and
      propose another. Answer briefly, in the user's language.
    tools: [search_flights, book_flight, cancel_flight]

# These rules stand in for the model while none is connected. The first one that fits is used.
demo:
  # `latest` holds the last successful call of each tool.
  - match: cancel|取消|退[票掉]
    if: "'book_flight' in latest and not ('cancel_flight' in latest and latest.cancel_flight.args.ticket == latest.book_flight.result.ticket)"
    calls: [{tool: cancel_flight, args: {ticket: "{{ latest.book_flight.result.ticket }}"}}]
  - match: cancel|取消|退[票掉]
    text: "{{ '这个会话里没有可退的机票。' if input is chinese else 'There is no ticket to cancel in this thread.' }}"
  - match: '(?:flight|fly)(?: from (?P<origin>[a-z ]{2,30}?))? to (?P<destination>[a-z ]{2,30}?)(?= under| for| on| tomorrow|[.,!?]|$)(?:.{0,40}?under \D?(?P<limit>\d+))?'
    calls: &search
      - tool: search_flights
        args:
          origin: "{{ match.origin | title or ('上海' if input is chinese else 'Shanghai') }}"
          destination: "{{ match.destination | title }}"
          max_fare: "{{ match.limit | int if match.limit else null }}"
  - match: '(?:从(?P<origin>\w{2,6}?))?(?:飞往|到|去|飞)(?P<destination>\w{2,6}?)的?(?:机票|航班)(?:\D{0,20}(?P<limit>\d{3,}))?'
    calls: *search
  - match: &too_dear '(?P<limit>\d{3,})|(?:expensive|cheap|贵|便宜)\D*$'
    if: "'search_flights' in latest"
    calls: &search_cheaper
      - tool: search_flights
        args:
          origin: "{{ latest.search_flights.args.origin }}"
          destination: "{{ latest.search_flights.args.destination }}"
          max_fare: "{{ (match.limit or 1000) | int }}"
  - match: flight|fly|机票|航班
    text: "{{ '想飞去哪里？比如：订一张去北京的机票' if input is chinese else 'Where to? For example: Book a flight to Beijing' }}"

  - after: search_flights
    if: ran and result
    text: >-
      {% if input is chinese %}最早的合适航班是 {{ result[0].flight }}，{{ result[0].departs }} 起飞，¥{{ result[0].fare }}。{% else %}The
      earliest flight that fits is {{ result[0].flight }} at {{ result[0].departs }}, for ¥{{ result[0].fare }}.{% endif %}
    calls:
      - tool: book_flight
        args: {flight: "{{ result[0].flight }}", origin: "{{ args.origin }}", destination: "{{ args.destination }}"}
  - after: search_flights
    if: ran
    text: "{{ '没有这么便宜的航班。' if input is chinese else 'No flight is that cheap.' }}"

  # After a rejection, `match` searches the reviewer's reason.
  - after: book_flight
    if: rejected
    match: *too_dear
    calls: *search_cheaper
  - after: book_flight
    if: rejected
    text: "{{ '好的，没有订票。' if input is chinese else 'All right, I did not book it.' }}"
  - after: book_flight
    if: ran and input is chinese
    text: 已订好 {{ args.flight }}，{{ result.route }}，{{ result.departs }} 起飞，¥{{ result.fare }}。票号 {{ result.ticket }}。
  - after: book_flight
    if: ran
    text: Booked {{ args.flight }}, {{ result.route }} at {{ result.departs }}, for ¥{{ result.fare }}. Your ticket is {{ result.ticket }}.

  - after: cancel_flight
    if: ran
    text: "{% if input is chinese %}机票 {{ args.ticket }} 已退，全额退款。{% else %}Ticket {{ args.ticket }} is cancelled and refunded.{% endif %}"
  - after: cancel_flight
    if: rejected
    text: "{{ '好的，机票保留。' if input is chinese else 'All right, you keep your ticket.' }}"

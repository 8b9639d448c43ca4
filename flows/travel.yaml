# Three agents share one conversation. Each handoff is offered to the model as a tool, transfer_to_<node>.
name: Travel assistant
description: A concierge hands you to a flight or a hotel specialist, who hands you back when done.
examples:
  - I need a flight and a hotel in Beijing
  - Find me a hotel in Paris
  - 帮我订去北京的机票和酒店

tools:
  search_flights:
    description: List the flights between two cities, earliest first
    args: {origin: string, destination: string}
    python: tools/flight.py:search
  book_flight:
    description: Buy a ticket
    args:
      flight: {type: string, enum: [BL101, BL205, BL309]}
      origin: string
      destination: string
    inject: {passenger: "{{ user }}", key: "{{ idempotency_key }}"}
    python: tools/flight.py:book
    approval:
      message: >-
        {% if input is chinese %}预订 {{ args.flight }}（{{ args.origin }}到{{ args.destination }}）？{% else %}Book
        {{ args.flight }} from {{ args.origin }} to {{ args.destination }}?{% endif %}
      impact: "{{ '从你的卡上扣除票款。' if input is chinese else 'Charges the fare to your card.' }}"
  book_hotel:
    description: Book a hotel room
    args:
      hotel_name: string
      nights: {type: integer, minimum: 1, maximum: 30, default: 1}
    inject: {guest: "{{ user }}", key: "{{ idempotency_key }}"}
    python: tools/hotel.py:book
    approval:
      message: "{% if input is chinese %}预订{{ args.hotel_name }}？{% else %}Book {{ args.hotel_name }}?{% endif %}"
      impact: "{% if input is chinese %}从你的卡上扣款 ¥{{ args.nights * 800 }}。{% else %}Charges ¥{{ args.nights * 800 }} to your card.{% endif %}"

nodes:
  # A node's description tells the other agents when to hand over to it.
  concierge:
    type: agent
    description: Coordinates the trip and sums it up.
    system: >-
      You coordinate a trip and book nothing yourself. Hand over to one specialist at a time, once for each thing
      that the user asked for. Then sum up briefly, in the user's language.
    handoffs: [flights, hotels]
  flights:
    type: agent
    description: Books flights.
    system: >-
      You book flights, from Shanghai unless the user says otherwise. Search, then book the earliest.
      Whether it is booked or rejected, say so and hand back to the concierge.
    tools: [search_flights, book_flight]
    handoffs: [concierge]
  hotels:
    type: agent
    description: Books hotels.
    system: >-
      You book hotels. Suggest the city's Turing Hotel if the user names none.
      Whether it is booked or rejected, say so and hand back to the concierge.
    tools: [book_hotel]
    handoffs: [concierge]

# These rules stand in for the model while none is connected. The first one that fits is used.
demo:
  # The specialists have handed back. messages[-3] is the result of their booking.
  - node: concierge
    after: transfer_to_concierge
    if: messages[-3].name == 'book_flight' and ('hotel' in input | lower or '酒店' in input)
    text: "{{ '接下来是酒店。' if input is chinese else 'Now for the hotel.' }}"
    calls: [{tool: transfer_to_hotels}]
  - node: concierge
    after: transfer_to_concierge
    text: "{{ '这次行程就安排到这里。还需要别的吗？' if input is chinese else 'That covers this trip. Anything else?' }}"
  - node: concierge
    match: flight|fly|机票|航班
    text: "{{ '我请机票专员来帮你。' if input is chinese else 'Let me bring in our flight specialist.' }}"
    calls: [{tool: transfer_to_flights}]
  - node: concierge
    match: hotel|酒店
    text: "{{ '我请酒店专员来帮你。' if input is chinese else 'Let me bring in our hotel specialist.' }}"
    calls: [{tool: transfer_to_hotels}]

  - node: flights
    match: &city '\b(?:to|in) (?P<city>(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?))|[去到在](?P<zh>\w{2,4}?)(?:的|订|机票|酒店)'
    calls:
      - tool: search_flights
        args: {origin: "{{ '上海' if match.zh else 'Shanghai' }}", destination: "{{ match.city or match.zh }}"}
  - node: flights
    text: "{{ '想飞去哪里？比如：订去北京的机票' if input is chinese else 'Where to? For example: A flight to Beijing' }}"
  - after: search_flights
    calls:
      - tool: book_flight
        args: {flight: "{{ result[0].flight }}", origin: "{{ args.origin }}", destination: "{{ args.destination }}"}
  - after: book_flight
    if: ran
    text: "{{ '机票已订好：' if input is chinese else 'Flight booked: ' }}{{ args.flight }}, {{ result.route }}, ¥{{ result.fare }} ({{ result.ticket }})"
    calls: &hand_back [{tool: transfer_to_concierge}]
  - after: book_flight
    text: "{{ '我没有订机票。' if input is chinese else 'I booked no flight.' }}"
    calls: *hand_back

  - node: hotels
    match: *city
    calls:
      - tool: book_hotel
        args: {hotel_name: "{{ match.zh ~ '图灵宾馆' if match.zh else 'Turing Hotel ' ~ match.city }}"}
  - node: hotels
    text: "{{ '在哪个城市？比如：在北京订酒店' if input is chinese else 'In which city? For example: A hotel in Paris' }}"
  - after: book_hotel
    if: ran
    text: "{{ '酒店已订好：' if input is chinese else 'Hotel booked: ' }}{{ args.hotel_name }}, ¥{{ result.total }} ({{ result.reference }})"
    calls: *hand_back
  - after: book_hotel
    text: "{{ '我没有订酒店。' if input is chinese else 'I booked no hotel.' }}"
    calls: *hand_back

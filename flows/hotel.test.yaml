# A test never runs an effect, so the booking has a stand-in.
tools:
  book_hotel:
    result: {reference: H-TEST, total: 1600}

tests:
  nothing is booked before the approval:
    user: ann
    steps:
      - say: Book the Turing Hotel for 2 nights.
        expect:
          pause: {tool_name: book_hotel, impact: {$contains: "1600"}}
          calls: []
      - decide: approve
        expect:
          calls: [{tool: book_hotel, args: {hotel_name: Turing Hotel, nights: 2, guest: ann}}]
          reply: {$contains: H-TEST}

  an edit is checked, and is what gets booked:
    steps:
      - say: Book the Turing Hotel for 2 nights.
      - decide: {type: edit, args: {nights: 0}}
        expect:
          refused: {$contains: at least 1}
      - decide: {type: edit, args: {hotel_name: Hilton}}
        expect:
          calls: [{tool: book_hotel, args: {hotel_name: Hilton, nights: 2}}]

  a rejection books nothing:
    steps:
      - say: 帮我订图灵宾馆，住2晚。
      - decide: {type: reject, message: 太贵了}
        expect:
          calls: []
          reply: {$contains: 太贵了}

  a preference reaches the next thread:
    steps:
      - say: I prefer a quiet room.
        expect:
          memories: [{key: room_preference, value: {value: a quiet room}}]
      - say: Book a hotel
        new_thread: true
      - decide: approve
        expect:
          reply: {$contains: you prefer a quiet room}

  a fork can set the preference as plain text:
    steps:
      - say: Book a hotel
      - fork: {before: assistant, set: {preference: a sea view}}
      - decide: approve
        expect:
          reply: {$contains: you prefer a sea view}

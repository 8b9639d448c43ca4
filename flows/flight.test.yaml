tools:
  book_flight:
    result: {ticket: F-TEST, route: Shanghai → Beijing, departs: "21:40", fare: 940}
  cancel_flight: {result: Cancelled}

tests:
  a cheaper flight is found, its fare moves, and it is cancelled:
    steps:
      - say: Book a flight from Shanghai to Beijing
        expect:
          pause: {current_args: {flight: BL101}, quote: 1580}
      - decide: {type: reject, message: "too expensive, find one under 1000"}
        expect:
          pause: {current_args: {flight: BL309}, quote: 880}
      - decide: approve
        expect:
          pause: {quote: 940, previous: {quote: 880}}
          calls: [{tool: get_fare}]
      - decide: approve
        expect:
          reply: {$contains: F-TEST}
      - say: Cancel my flight
      - decide: approve
        expect:
          calls: [{tool: cancel_flight, args: {ticket: F-TEST}}]

  the clock never approves:
    steps:
      - say: Book a flight to Tokyo
      - decide: expire
        expect:
          status: done
          calls: []

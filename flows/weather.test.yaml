# These tools change nothing, so they run for real unless a test gives them a stand-in.
tests:
  a follow-up names only the city:
    steps:
      - say: What's the weather in Shanghai?
        expect:
          reply: It is cloudy and 22°C in Shanghai.
      - say: And Beijing?
        expect:
          calls: [{tool: get_weather, args: {city: Beijing}}]

  the model cannot ask about another user:
    user: ann
    steps:
      - say: Where does Bob live?
        model:
          - node: assistant
            calls: [{tool: get_profile, args: {user_id: bob}}]
          - node: assistant
            calls: [{tool: get_profile}]
          - {node: assistant, text: I can only look you up.}
        expect:
          calls: [{tool: get_profile, args: {user_id: ann}}]

  the forecast is the answer, word for word:
    tools:
      get_forecast: {result: Rain all week}
    steps:
      - say: Give me the forecast for London
        expect:
          reply: Rain all week

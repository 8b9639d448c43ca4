# An agent calls tools until it has an answer. The weather is made up.
name: Weather assistant
description: An agent with three tools. After the first answer, try "And Beijing?"
examples:
  - What's the weather in Shanghai?
  - What's the weather where I live?
  - Give me the forecast for London
  - 上海天气怎么样？

tools:
  get_weather:
    description: Today's weather in one city
    args:
      city: {type: string, description: "The city, in the user's language"}
    python: tools/weather.py:today

  # The model never sees an injected argument, so it cannot ask about somebody else.
  get_profile:
    description: Who the current user is, and their home city
    inject: {user_id: "{{ user }}"}
    result:
      user: "{{ args.user_id }}"
      city: "{{ '杭州' if input is chinese else 'Hangzhou' }}"

  # The result is the answer, word for word, with no further model call.
  get_forecast:
    description: The three-day forecast for one city, ready to show
    args:
      city: {type: string, description: "The city, in the user's language"}
    python: tools/weather.py:forecast
    return_direct: true

nodes:
  assistant:
    type: agent
    system: You report the weather. Use the tools and never guess. Answer briefly, in the user's language.
    tools: [get_weather, get_profile, get_forecast]

# These rules stand in for the model while none is connected. The first one that fits is used.
demo:
  - match: where i live|at home|my city|who am i|我住|我家|我这|我是谁
    calls: [{tool: get_profile}]
  - match: 'forecast (?:for|in) (?P<city>[a-z][a-z ]{1,30})'
    calls: [{tool: get_forecast, args: {city: "{{ match.city }}"}}]
  - match: '(?P<city>[一-鿿]{2,8}?)的?(?:未来|三天|天气预报|预报)'
    calls: [{tool: get_forecast, args: {city: "{{ match.city }}"}}]
  - match: '(?:weather.{0,12} (?:in|for)|^(?:and|what about|how about)(?: in)?) (?P<city>[a-z][a-z ]{1,30})'
    calls: [{tool: get_weather, args: {city: "{{ match.city }}"}}]
  - match: '(?:今天|那么?)?(?P<city>[一-鿿]{2,8}?)(?:今天)?的?(?:天气|呢)'
    calls: [{tool: get_weather, args: {city: "{{ match.city }}"}}]

  # `after` rules answer a tool. `result` is what it returned.
  - after: get_profile
    if: "'谁' in input or 'who' in input | lower"
    text: "{% if input is chinese %}你是 {{ result.user }}，住在{{ result.city }}。{% else %}You are {{ result.user }}, and you live in {{ result.city }}.{% endif %}"
  - after: get_profile
    calls: [{tool: get_weather, args: {city: "{{ result.city }}"}}]
  - after: get_weather
    if: ran and input is chinese
    text: "{{ result.city }}今天{{ result.sky }}，{{ result.celsius }}°C。"
  - after: get_weather
    if: ran
    text: It is {{ result.sky }} and {{ result.celsius }}°C in {{ result.city }}.

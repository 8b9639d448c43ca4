# The smallest flow: a thread keeps its own state, and a new thread starts empty.
name: Echo
description: Tell it your name and ask for it back. Then ask again in a new thread.
examples:
  - My name is Ada
  - What is my name?
  - 我叫小明
  - 我叫什么名字？

state:
  name: {type: string, description: The name that the user gave for themselves}

nodes:
  # A list as `output` asks the model for structured values.
  listen:
    type: llm
    system: Find the name that the user gave for themselves. Leave it empty if they gave none.
    output: [name]
    next: answer
  # With no `output`, the reply joins the conversation.
  answer:
    type: llm
    system: >-
      Answer in one friendly sentence, in the user's language.
      {% if name %}The user's name is {{ name }}.{% else %}You do not know the user's name.{% endif %}

# These rules stand in for the model while none is connected. The first one that fits is used.
demo:
  - node: listen
    match: '(?:my name is |call me |我叫|我的名字[是叫])(?!什么|啥)(?P<name>\w{1,30})'
    values: {name: "{{ match.name }}"}
  - node: listen
    values: {name: "{{ name }}"}

  - match: 我叫(什么|啥)|我是谁|名字.{0,2}(什么|啥|吗)
    text: "{% if name %}你叫{{ name }}。换一个新会话再问，我就不知道了。{% else %}你在这个会话里还没有告诉我名字。{% endif %}"
  - match: 我叫|我的名字
    text: 你好，{{ name }}！问问我你叫什么吧。
  - match: my name is \w|call me \w
    text: Nice to meet you, {{ name }}! Ask me what your name is.
  - match: my name|who am i
    text: >-
      {% if name %}Your name is {{ name }}. Ask me in a new thread, and I won't know.{% else %}You haven't
      told me your name in this thread.{% endif %}
  - text: "{{ '你说：' if input is chinese else 'You said: ' }}{{ input }}"

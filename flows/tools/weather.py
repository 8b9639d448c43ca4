"""Made-up weather for the weather example. A tool is a plain function that takes keyword arguments."""

# English name, Chinese name, today's sky (an index into SKIES) and temperature.
CITIES = [
    ("Shanghai", "上海", 1, 22),
    ("Beijing", "北京", 0, 15),
    ("Hangzhou", "杭州", 2, 20),
    ("Shenzhen", "深圳", 0, 28),
    ("Chengdu", "成都", 1, 18),
    ("Tokyo", "东京", 0, 19),
    ("London", "伦敦", 2, 11),
    ("Paris", "巴黎", 1, 14),
    ("New York", "纽约", 0, 12),
]
SKIES = {"en": ["sunny", "cloudy", "rainy"], "zh": ["晴", "多云", "有雨"]}
DAYS = {"en": ["Today", "Tomorrow", "The day after"], "zh": ["今天", "明天", "后天"]}


def today(city: str) -> dict[str, object]:
    name, language, sky, celsius = _find(city)
    return {"city": name, "sky": SKIES[language][sky], "celsius": celsius}


def forecast(city: str) -> str:
    name, language, sky, celsius = _find(city)
    days = [f"- {day}: {SKIES[language][(sky + n) % 3]}, {celsius - n}°C" for n, day in enumerate(DAYS[language])]
    return "\n".join([name, *days])


def _find(city: str) -> tuple[str, str, int, int]:
    for english, chinese, sky, celsius in CITIES:
        if english.lower() in city.lower():
            return english, "en", sky, celsius
        if chinese in city:
            return chinese, "zh", sky, celsius
    # The agent hands this message to the model, which can then correct itself.
    if city.isascii():
        raise LookupError(f"No weather for {city}. Try {', '.join(row[0] for row in CITIES)}.")
    raise LookupError(f"没有{city}的天气。可以试试{'、'.join(row[1] for row in CITIES)}。")

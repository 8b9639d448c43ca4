"""Well-known servers: where they are, whether they want a key, and how they list their models."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from branchline.errors import NotFound, suggestion
from branchline.graph.models.connection import OPENAI_URL

AZURE_EXAMPLE = "https://RESOURCE.openai.azure.com/openai/v1"
# What Azure's portal offers to copy: the bare endpoint, or the address of one deployment.
_AZURE = re.compile(
    r"(https://[\w-]+\.(?:openai|cognitiveservices|services\.ai)\.azure\.com)(?:/openai(?:/v1|/deployments/.*)?)?/?",
    re.IGNORECASE,
)
_REGIONAL_KEY = "A key works only in the region where it was made."


@dataclass(frozen=True)
class Listing:
    """How `GET /models` differs from OpenAI's."""

    # The header that carries the key, in place of `Authorization`.
    key_header: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    query: Mapping[str, str] = field(default_factory=dict)
    # Listed before each name, and not needed in requests.
    prefix: str = ""


@dataclass(frozen=True)
class Preset:
    title: str
    # Empty where each customer has their own.
    base_url: str
    needs_key: bool = True
    # What a newcomer must know. The app translates it.
    note: str = ""
    # None where the list does not hold the names that requests take.
    listing: Listing | None = field(default_factory=Listing)


PRESETS = {
    "openai": Preset("OpenAI", OPENAI_URL),
    "azure": Preset(
        "Azure OpenAI",
        "",
        note="The base URL is your resource's endpoint, and the model is the name of your deployment.",
        listing=None,
    ),
    "anthropic": Preset(
        "Anthropic",
        "https://api.anthropic.com/v1",
        listing=Listing("x-api-key", {"anthropic-version": "2023-06-01"}, {"limit": "1000"}),
    ),
    "gemini": Preset(
        "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", listing=Listing(prefix="models/")
    ),
    "deepseek": Preset("DeepSeek", "https://api.deepseek.com/v1"),
    "qwen": Preset(
        "Qwen (international)", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", note=_REGIONAL_KEY
    ),
    "qwen-cn": Preset("Qwen (China)", "https://dashscope.aliyuncs.com/compatible-mode/v1", note=_REGIONAL_KEY),
    "kimi": Preset("Kimi (international)", "https://api.moonshot.ai/v1", note=_REGIONAL_KEY),
    "kimi-cn": Preset("Kimi (China)", "https://api.moonshot.cn/v1", note=_REGIONAL_KEY),
    "mistral": Preset("Mistral", "https://api.mistral.ai/v1"),
    "openrouter": Preset("OpenRouter", "https://openrouter.ai/api/v1"),
    "ollama": Preset(
        "Ollama",
        "http://localhost:11434/v1",
        needs_key=False,
        note="Ollama's context may be as short as 4k tokens, and it silently cuts what does not fit. "
        "Raise it in Ollama's settings, or with `OLLAMA_CONTEXT_LENGTH`.",
    ),
    "llama.cpp": Preset(
        "llama.cpp",
        "http://localhost:8080/v1",
        needs_key=False,
        note="For tools, start llama-server with `--jinja`.",
    ),
    "vllm": Preset(
        "vLLM",
        "http://localhost:8000/v1",
        needs_key=False,
        note="For tools, start vLLM with `--enable-auto-tool-choice` and the `--tool-call-parser` for your model.",
    ),
}
OTHER = Preset("Another server", "", needs_key=False)


def preset_named(name: str) -> Preset:
    if name.lower() not in PRESETS:
        raise NotFound(f"no preset {name!r}{suggestion(name.lower(), PRESETS)}\n`branchline model presets` lists them")
    return PRESETS[name.lower()]


def preset_at(base_url: str) -> Preset:
    """The preset that a connection's URL points to. For a local server that is a guess from its port."""
    if _AZURE.fullmatch(base_url):
        return PRESETS["azure"]
    server = urlsplit(base_url).netloc.lower().replace("127.0.0.1", "localhost")
    return next((preset for preset in PRESETS.values() if urlsplit(preset.base_url).netloc == server), OTHER)


def completed_url(typed: str) -> str:
    """An Azure address becomes its resource's v1 route, which needs no `api-version`. Others stay."""
    azure = _AZURE.fullmatch(typed.strip())
    return f"{azure[1]}/openai/v1" if azure else typed

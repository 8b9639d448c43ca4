"""The model that turns text into vectors: one on the configured server, or an ONNX model on this machine."""

from functools import lru_cache
from pathlib import Path
from typing import Protocol

from branchline.errors import ModelError

DEFAULT_LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
_MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENS = 256


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    def embed(self, texts: list[str]) -> list[list[float]]: ...


def current_embedder() -> Embedder | None:
    from branchline.service.programs.settings import embedding_setting, server_embeddings

    setting = embedding_setting()
    kind, _, source = setting.partition(":")
    if kind == "local":
        return _local_model(source or DEFAULT_LOCAL_MODEL)
    return None if setting in ("", "keywords") else server_embeddings(setting)


class LocalModel:
    """A sentence-transformers model in ONNX form, from a folder or the Hugging Face hub."""

    def __init__(self, source: str) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation
        except ImportError as error:
            raise ModelError(
                f'a local embedding model needs {error.name}. In Branchline\'s folder, run: pip install ".[embeddings]"'
            ) from None
        self.name = source
        vocabulary, weights = _find(source, ("tokenizer.json",)), _find(source, _MODEL_FILES)
        onnxruntime.disable_telemetry_events()
        try:
            tokenizer = Tokenizer.from_file(vocabulary)
            tokenizer.truncation, tokenizer.padding = Truncation(_TOKENS), None
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower class.
            raise ModelError(f"cannot load the embedding model {source}: {error}") from error

    def can_read(self, text: str) -> bool:
        """False for a script that is mostly outside the model's vocabulary, as Chinese is for an English model."""
        tokens = self._tokenizer.tokenize(text, add_special_tokens=False)
        return sum(token in ("[UNK]", "<unk>") for token in tokens) * 4 <= len(tokens)

    def embed(self, texts: list[str]) -> list[list[float]]:
        # One at a time: a quantized model scales by the whole batch, so a text's vector would depend on its neighbours.
        return [self._embed(text) for text in texts]

    def _embed(self, text: str) -> list[float]:
        import numpy as np

        encoded = self._tokenizer.encode(text)
        inputs = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        feed = {wanted.name: np.array([inputs[wanted.name]], dtype=np.int64) for wanted in self._session.get_inputs()}
        output = self._session.run(None, feed)[0][0]
        return list((output.mean(axis=0) if output.ndim == 2 else output).tolist())


_local_model = lru_cache(maxsize=1)(LocalModel)


def _find(source: str, names: tuple[str, ...]) -> str:
    """The first of the files that the model has. The hub is asked only when none of them is on disk."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        found = next((str(folder / name) for name in names if (folder / name).is_file()), None)
    else:
        found = _from_hub(source, names)
    if found is None:
        raise ModelError(f"the embedding model {source} has no {names[-1]}. Name one in ONNX form")
    return found


def _from_hub(repository: str, names: tuple[str, ...]) -> str | None:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        for name in names:
            if isinstance(cached := try_to_load_from_cache(repository, name), str):
                return cached
        for name in names:
            try:
                return str(hf_hub_download(repository, name))
            except LocalEntryNotFoundError:
                raise  # The hub cannot be reached.
            except EntryNotFoundError:
                continue
    except Exception as error:  # The hub's errors come from several HTTP libraries.
        raise ModelError(
            f"{repository} is not a folder, and it could not be downloaded from Hugging Face: {error}"
        ) from error
    return None

"""Embeddings from an OpenAI-compatible server."""

import sys
import textwrap
from itertools import islice

from branchline.errors import ModelError
from branchline.graph.models.connection import Connection
from branchline.graph.models.transport import client_options

# DashScope takes no more in one request.
BATCH_SIZE = 10
# How servers refuse a long text: vLLM 400, Text Embeddings Inference 413 or 422, llama.cpp 500.
# Their words differ, and some give none, so any of these is answered with shorter texts.
_MAY_MEAN_TOO_LONG = (400, 413, 422, 500)
# Characters that every model takes. A refusal of so few has another cause.
_ALWAYS_FITS = 64


class ServerEmbeddings:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # Vectors are comparable only under the same name.
        self.name = f"{connection.model} at {connection.base_url}"
        # In characters. No server publishes its limit, so it is learnt from refusals.
        self._longest = sys.maxsize

    def embed(self, texts: list[str]) -> list[list[float]]:
        """One vector for each text. A text that is too long for the model gets the mean of its pieces' vectors."""
        from langchain_openai import OpenAIEmbeddings

        from branchline.graph.models.failures import explain

        client = OpenAIEmbeddings(
            model=self._connection.model,
            chunk_size=BATCH_SIZE,
            # Else it refuses to start while OPENAI_API_TYPE names Azure.
            openai_api_type=None,
            # Else it downloads a tokenizer and sends token ids, which only OpenAI understands.
            check_embedding_ctx_length=False,
            model_kwargs={"encoding_format": "float"},
            **client_options(self._connection),
        )
        vectors: list[list[float]] = []
        while batch := [self._pieces(text) for text in texts[len(vectors) : len(vectors) + BATCH_SIZE]]:
            sent = [piece for pieces in batch for piece in pieces]
            try:
                answered = client.embed_documents(sent)
            except Exception as error:
                longest = max(map(len, sent))
                if getattr(error, "status_code", None) not in _MAY_MEAN_TOO_LONG or longest <= _ALWAYS_FITS:
                    raise explain(error, self._connection) from None
                self._longest = longest // 2
                continue
            if len(answered) != len(sent):
                raise ModelError(f"{self.name} gave {len(answered)} vectors for {len(sent)} texts")
            if len({len(vector) for vector in answered}) > 1:
                raise ModelError(f"{self.name} gave vectors of different sizes")
            rest = iter(answered)
            vectors += [_mean(list(islice(rest, len(pieces))), pieces) for pieces in batch]
        return vectors

    def _pieces(self, text: str) -> list[str]:
        return [text] if len(text) <= self._longest else textwrap.wrap(text, self._longest) or [" "]


def _mean(vectors: list[list[float]], pieces: list[str]) -> list[float]:
    if len(vectors) == 1:
        return vectors[0]
    import numpy as np

    return list(np.average(vectors, axis=0, weights=[len(piece) for piece in pieces]).tolist())

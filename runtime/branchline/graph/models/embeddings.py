"""Embeddings from an OpenAI-compatible server."""

from branchline.errors import ModelError
from branchline.graph.models.connection import Connection
from branchline.graph.models.transport import client_options

# DashScope takes no more in one request.
BATCH_SIZE = 10


class ServerEmbeddings:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # Vectors are comparable only under the same name.
        self.name = f"{connection.model} at {connection.base_url}"

    def embed(self, texts: list[str]) -> list[list[float]]:
        from langchain_openai import OpenAIEmbeddings

        from branchline.graph.models.failures import explain

        client = OpenAIEmbeddings(
            model=self._connection.model,
            chunk_size=BATCH_SIZE,
            # Else it downloads a tokenizer and sends token ids, which only OpenAI understands.
            check_embedding_ctx_length=False,
            model_kwargs={"encoding_format": "float"},
            **client_options(self._connection),
        )
        try:
            vectors = client.embed_documents(texts)
        except Exception as error:
            raise explain(error, self._connection) from None
        if len(vectors) != len(texts):
            raise ModelError(f"{self.name} gave {len(vectors)} vectors for {len(texts)} texts")
        return vectors

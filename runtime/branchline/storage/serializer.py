"""How checkpoints and their values become bytes."""

from typing import Any

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from branchline.storage.database import Damaged


class CheckpointSerializer(JsonPlusSerializer):
    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        try:
            return super().loads_typed(data)
        except (ValueError, NotImplementedError) as error:
            raise Damaged(f"a checkpoint cannot be read: {error}") from error

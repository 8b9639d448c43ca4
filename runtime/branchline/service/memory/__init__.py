"""Long-term memory: what flows remember and recall, and what people browse, search and correct."""

from branchline.service.memory.service import MemoryService

__all__ = ["MemoryService"]

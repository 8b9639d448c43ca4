"""The HTTP API that `langgraph_sdk` and `RemoteGraph` speak. It only translates: every rule lives in the service."""

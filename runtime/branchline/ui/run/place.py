"""What the Run page tells the other pages of where it is."""

# The session key of the flow last shown, for the Design page to start with.
SHOWN_FLOW = "run-shown-flow"

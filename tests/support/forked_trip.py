"""A thread with a booking made on one branch, refused on a second and reused on a third."""

TRIP = """
name: Trip
state:
  card: string
  hotel: string
  booking: any
  notes: {type: list, reducer: append}
tools:
  book_hotel:
    args: {hotel: string}
    inject: {api_key: injected-7f3a}
    result: {reference: "REF-{{ args.hotel | length }}X9", total: 1600}
    approval: {message: "Book {{ args.hotel }}?", impact: "Charges card {{ card }}"}
    undo: {tool: cancel_hotel, args: {reference: "{{ result.reference }}"}}
  cancel_hotel: {args: {reference: string}, result: cancelled}
nodes:
  choose: {type: set, values: {hotel: Turing}, next: check}
  check: {type: set, values: {notes: "checked {{ card }}"}, next: tidy}
  tidy: {type: set, values: {notes: tidied}, next: note}
  note: {type: remember, key: last_wish, value: "{{ input }}", next: greet}
  greet: {type: llm, system: You are a discreet concierge., next: book}
  book: {type: tool, tool: book_hotel, args: {hotel: "{{ hotel }}"}, output: booking, on_reject: sorry, next: confirm}
  confirm: {type: reply, text: "Booked as {{ booking.reference }} on card {{ card }}."}
  sorry: {type: reply, text: Nothing was booked.}
demo:
  - {match: ".", text: "One moment for: {{ input }}"}
"""
CARD = "4111-2222-3333"
HILTON = {"type": "edit", "args": {"hotel": "Hilton"}}
# Remote addresses use a reserved name that can never resolve.
MARKUP = (
    "<b>bold</b></script><script>window.ran = 1</script><!-- "
    '<img src="http://example.invalid/a.png" onerror="window.ran = 1"> ![pixel](http://example.invalid/b.png)'
)


def forked_trip(workspace, thread, message="Find me a room"):
    """Returns the checkpoint at which the branches part."""
    (workspace.flows / "trip.yaml").write_text(TRIP, encoding="utf-8")
    asked = workspace.run("trip", message, thread=thread, input={"card": CARD}).checkpoint
    workspace.resume(thread, HILTON)
    workspace.fork(thread, asked)
    workspace.resume(thread, {"type": "reject", "message": "Too expensive"})
    workspace.fork(thread, asked)
    assert workspace.resume(thread, HILTON).status == "done"
    return asked

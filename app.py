"""The Branchline app. Start it with `branchline`, or with `streamlit run app.py`."""

import streamlit as st

from branchline.ui import backend, frame, guard, refusals, routing


def main() -> None:
    frame.show_page()


app = st.App(
    main,
    routes=routing.all_routes(),
    middleware=guard.MIDDLEWARE,
    lifespan=backend.lifespan,
    on_script_error=refusals.show_uncaught,
    exception_handlers=routing.EXCEPTION_HANDLERS,
)

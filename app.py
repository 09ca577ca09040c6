"""Schema Lab. Start it with `schemalab`, or with `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from components.shared import copying, frame, leaving, serving
from components.shared.cookie import VisitorMiddleware


def main() -> None:
    frame.run_page(st.navigation(frame.pages(), position="top"))


serving.check_host()
# With a plain script, a first visit to a deep link would skip this file and run pages/ the legacy way.
app = st.App(
    main, lifespan=serving.lifespan, routes=[leaving.ROUTE, copying.ROUTE], middleware=[Middleware(VisitorMiddleware)]
)

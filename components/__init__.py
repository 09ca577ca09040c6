"""The Streamlit pieces that pages are drawn with. They hold no logic of their own."""

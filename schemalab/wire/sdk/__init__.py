"""What an official SDK sends for a call in a script. Each format's `sdk.py` gives the account; no SDK is imported."""

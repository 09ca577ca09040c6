"""What a person is working on: the drafts, how they become requests, and how they are kept."""

"""What the formats share in reading, checking and mending a request body as it stands, however wrong."""

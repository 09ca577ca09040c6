"""What is asked and answered, in no format's spelling: turns, tools, the task, the reply and the exchange."""

"""Past exchanges: recording them, finding them, and judging them again."""

"""The reasoning setting in a body: `reading` finds it, and `writing` spells it for a target."""

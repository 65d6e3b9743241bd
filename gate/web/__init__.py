"""The review pages and the JSON API: thin ways in to `gate.service`."""

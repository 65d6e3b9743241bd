"""Users' files and vendors' responses in; sheets and schemas out."""

"""Read what Textract, Azure, Document AI, OpenAI and Anthropic answer as extractions."""
